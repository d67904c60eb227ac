import { type Command, Option } from "commander";
import { collect } from "../arguments.js";
import type { FrontEnds } from "../front-ends.js";
import { addPolicyFlags } from "../policy-flags.js";
import { addPattern } from "../redaction-flags.js";
import type { ExecFlags, McpFlags } from "./flags.js";

export const SANDBOX_HELP = "run Bash without network, and with no writes outside the working folders";

function addRuntimeFlags(command: Command): Command {
  return addPolicyFlags(command)
    .option("--sandbox", SANDBOX_HELP)
    .option("-v, --verbose", "print the calls on standard error, as show does");
}

export function defineExec(program: Command): void {
  addRuntimeFlags(program.command("exec"))
    .summary("run tool calls from standard input under your rules")
    .description(
      "Read tool_use blocks as JSON Lines, run them under your rules, and write one tool_result block a line, in order.\n" +
        "Calls in the shape of OpenAI's chat completions or Responses API are answered in that shape.\n" +
        "With --tags, read a model's reply, run its tags and its first <run> block, and print the results for the model.\n" +
        "A call that needs approval is denied, with the rule that would allow it. Failed calls do not change the exit code.",
    )
    .addOption(new Option("--tags", "read a reply with tags such as <R:path>, in place of JSON").conflicts("list"))
    .option("--dry-run", "with --tags: print the calls as code, and run nothing")
    .option("--json", "with --tags: write blocks as JSON Lines, as exec otherwise always does")
    .option("--list", "print the tools' names, descriptions and input schemas, and run nothing")
    .addHelpText(
      "after",
      `
Examples:
  echo '{"type":"tool_use","id":"1","name":"Read","input":{"file_path":"README.md"}}' | toolreel exec
  toolreel exec --mode acceptEdits --allow 'Bash(npm test)' < calls.jsonl
  echo '<R:README.md:1-20>' | toolreel exec --tags
  toolreel exec --tags --dry-run < reply.txt
  toolreel exec --list`,
    )
    .action(async (flags: ExecFlags, command: Command) => {
      if (flags.dryRun && !flags.tags) command.error("--dry-run works only with --tags");
      // Each write reports its own failure.
      process.stdout.on("error", () => {});
      if (flags.tags) await (await import("./exec-tags.js")).execTags(flags);
      else await (await import("./exec.js")).exec(flags);
    });
}

export function defineMcp(program: Command, frontEnds: FrontEnds): void {
  addRuntimeFlags(program.command("mcp"))
    .summary("serve the tools, or your history, to an MCP client")
    .description(
      "Serve the tools over standard input and output to an MCP client, under your rules.\n" +
        "With --history, serve read-only tools that answer from this project's earlier sessions, with secrets redacted.",
    )
    .addOption(
      new Option("--history", "serve the history, and no tool that runs or writes").conflicts([
        ...["allow", "ask", "deny", "mode", "settings", "addDir", "sandbox", "verbose"],
      ]),
    )
    .option("--all-projects", "with --history: the sessions of every project")
    .option("--root <dir>", "with --history: look for sessions here, not in the agents' folders (repeatable)", collect)
    .option(
      "--redact <pattern>",
      "with --history: also redact what matches this regular expression (repeatable)",
      addPattern,
    )
    .addHelpText(
      "after",
      `
Examples:
  toolreel mcp --mode plan
  toolreel mcp --sandbox --allow Bash --cwd ~/project
  claude mcp add toolreel -- toolreel mcp --mode acceptEdits
  claude mcp add toolreel -- toolreel mcp --history
  codex mcp add toolreel -- toolreel mcp --history --all-projects`,
    )
    .action(async (flags: McpFlags, command: Command) => {
      const version = program.version() ?? "";
      if (flags.history) return (await import("./mcp-history.js")).mcpHistory(flags, version, frontEnds);
      if (flags.allProjects || flags.root || flags.redact)
        command.error("--all-projects, --root and --redact work only with --history");
      return (await import("./mcp.js")).mcp(flags, version, frontEnds);
    });
}
