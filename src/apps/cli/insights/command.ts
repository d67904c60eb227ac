import { type Command, InvalidArgumentError, Option } from "commander";
import { collect, parseCount, parseTurns, rootOption, SESSION_HELP, type TurnRange } from "../arguments.js";
import type { DiffOptions, ExplainOptions, RestoreOptions } from "./flags.js";

export function defineExplain(program: Command): void {
  program
    .command("explain")
    .summary("sum up a session: what broke, and what it cost")
    .description(
      "Sum up a session, and find its failed checks, the causes of its cost, and its waste. No model is called.",
    )
    .argument("[session]", SESSION_HELP)
    .option("--all", "every finding in full, with its block's id")
    .option("--json", "print {summary, findings, checks, breakages, cost, context, cacheMisses, waste, time} as JSON")
    .addOption(rootOption())
    .addHelpText(
      "after",
      `
Examples:
  toolreel explain                 the newest session of this project
  toolreel explain 5c0375b4 --all  every finding, with the edits behind each breakage
  toolreel explain latest --json | jq .cacheMisses`,
    )
    .action(async (session: string | undefined, options: ExplainOptions) =>
      (await import("./explain.js")).explain(session, options),
    );
}

export function defineDiff(program: Command): void {
  program
    .command("diff")
    .summary("print a session's net changes as a patch")
    .description("Print what a session changed, on balance, as a patch for git apply. It reads only the log.")
    .argument("[session]", SESSION_HELP)
    .argument("[paths...]", "only these files, folders or globs; after --, the session can be left out")
    .option("--turns <range>", "only the changes of these turns, such as 4, 3-7 or 3-", parseRange)
    .option("--stat", "list the files, their line counts and how well they are known")
    .option("--path <path>", "as a path argument (repeatable)", collect)
    .option("--json", "print {cwd, files, shellCommands} as JSON")
    .addOption(rootOption())
    .addHelpText(
      "after",
      `
Examples:
  toolreel diff --stat                     what the newest session changed
  toolreel diff 5c0375b4 --turns 3-7 src   those turns, in that folder
  toolreel diff -- '*.md'                  only these files
  toolreel diff | git apply --reverse      undo it`,
    )
    .action(async (first: string | undefined, rest: string[], options: DiffOptions) => {
      const dashes = process.argv.indexOf("--");
      const isPath = first !== undefined && dashes >= 0 && process.argv.length - dashes - 1 > rest.length;
      const paths = [...(isPath ? [first] : []), ...rest, ...(options.path ?? [])];
      await (await import("./diff.js")).diff(isPath ? undefined : first, paths, options);
    });
}

export function defineRestore(program: Command): void {
  program
    .command("restore")
    .summary("print a file as it was in a session")
    .description("Print a file as a session left it, as it was after a turn, or as it was before.")
    .argument("<path>", "the file, from here or from the session's folder")
    .option(
      "--session <session>",
      "a path, an id or its prefix, a commit, or latest (default: the newest that changed the file)",
    )
    .addOption(new Option("--turn <n>", "as it was at the end of this turn").argParser(parseCount))
    .addOption(new Option("--original", "as it was before the session changed it").conflicts("turn"))
    .addOption(
      new Option("--list", "list its versions over all sessions").conflicts(["turn", "original", "out", "partial"]),
    )
    .option("-o, --out <file>", "write it to this file")
    .option("--force", "let -o replace a file")
    .option("--partial", "accept a file that the log holds only in part, with its gaps marked")
    .option("--json", "print JSON; with --list, JSON Lines, one version a line")
    .addOption(rootOption())
    .addHelpText(
      "after",
      `
Examples:
  toolreel restore src/app.ts --list                       its versions, and the prompts behind them
  toolreel restore src/app.ts --session 5c0375b4 --turn 3  one of them
  toolreel restore src/app.ts --original -o src/app.ts --force`,
    )
    .action(async (path: string, options: RestoreOptions) => (await import("./restore.js")).restore(path, options));
}

function parseRange(text: string): TurnRange | undefined {
  if (text.includes(",")) throw new InvalidArgumentError("A patch needs one unbroken range: 4, 3-7 or 3-.");
  return parseTurns(text)[0];
}
