import { type Command, Option } from "commander";
import { parseCount } from "../arguments.js";
import { addPolicyFlags } from "../policy-flags.js";
import { addFilterFlags } from "../sessions/flags.js";
import type { AuditOptions, CheckOptions, TrustOptions } from "./flags.js";

export function definePermissions(program: Command): void {
  const permissions = program
    .command("permissions")
    .summary("see what your rules allow, and trust a project's")
    .description("See what your permission rules allow, and trust a project's own.")
    .addHelpText(
      "after",
      `
Examples:
  toolreel permissions check 'Bash(git status && rm -r build)'
  toolreel permissions audit --suggest
  toolreel permissions trust`,
    );

  const check = permissions
    .command("check")
    .summary("print the decision on a call, and why")
    .description("Print whether a call would pass, ask or be denied, part by part. It runs nothing, not even hooks.")
    .argument(
      "<call>",
      "Bash(command), Read(path), Edit(path), Write(path), WebFetch(url), Agent(name) or a tool's name",
    );
  addPolicyFlags(check)
    .option("--json", "print {decision, reasons} as JSON")
    .addHelpText(
      "after",
      `
Examples:
  toolreel permissions check 'Bash(git status && rm -r build)'
  toolreel permissions check 'Read(.env)' --deny 'Read(.env)'
  toolreel permissions check 'Edit(src/a.ts)' --mode acceptEdits
  toolreel permissions check mcp__github__create_issue --json`,
    )
    .action(async (call: string, options: CheckOptions, command: Command) => {
      const { parseCall } = await import("./call.js");
      const parsed = parseCall(call);
      if (typeof parsed === "string") return command.error(parsed);
      await (await import("./check.js")).check(parsed, options);
    });

  const audit = permissions
    .command("audit")
    .summary("judge your recorded calls by your rules")
    .description(
      "Count the recorded calls that would pass, ask or be denied. It runs nothing, and changes no settings.",
    );
  addFilterFlags(addPolicyFlags(audit))
    .option("-n, --limit <n>", "how many of the latest calls to judge", parseCount, 10_000)
    .option("--against <file>", "list what would change with this settings.json in place of your own")
    .option("--suggest", "print narrow allow rules that would have saved questions")
    .option("--json", "print the whole audit as JSON")
    .addHelpText(
      "after",
      `
Examples:
  toolreel permissions audit                        your settings, on your latest calls
  toolreel permissions audit --project . --suggest  rules for this project
  toolreel permissions audit --against new.json     try a change before you make it
  toolreel permissions audit --since 7d --mode acceptEdits --allow 'Bash(npm test *)'`,
    )
    .action(async (options: AuditOptions) => (await import("./audit.js")).auditHistory(options));

  permissions
    .command("trust")
    .summary("let this project's allow rules and hooks count")
    .description(
      "Let the allow rules, folders, mode and hooks that this project's Claude Code settings hold now count. " +
        "What is added later needs trust again.",
    )
    .option("--cwd <dir>", "a folder of the project (default: the current one)")
    .addOption(new Option("--dry-run", "only list what would be trusted").conflicts("revoke"))
    .option("--revoke", "take the trust back")
    .option("--json", "print {project, trusted, grants} as JSON")
    .addHelpText(
      "after",
      `
Examples:
  toolreel permissions trust --dry-run  see what the project asks for
  toolreel permissions trust            grant it
  toolreel permissions trust --revoke   take it back`,
    )
    .action(async (options: TrustOptions) => (await import("./trust.js")).trust(options));
}
