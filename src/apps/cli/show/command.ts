import { type Command, Option } from "commander";
import { TOOL_LEVELS } from "../../../render/options.js";
import { collect, parseCount, parseTurns, rootOption, SESSION_HELP } from "../arguments.js";
import type { ShowOptions } from "./flags.js";

export function defineShow(program: Command): void {
  program
    .command("show")
    .summary("print a session as a readable transcript")
    .description("Print a session of any agent as a readable transcript.")
    .argument("[session]", SESSION_HELP)
    .addOption(new Option("--tools <level>", "how much of each call to show").choices(TOOL_LEVELS).default("compact"))
    .option("--thinking", "show the text of the model's thinking")
    .option("--turns <range>", "only these turns, such as 4, 3-7, 3- or 1,5-6", parseTurns)
    .option("--last <n>", "only the last n turns", parseCount)
    .addOption(
      new Option("--outline", "a line for each turn, with its time, cost, checks and files").conflicts([
        "follow",
        "tool",
        "errors",
      ]),
    )
    .option("--tool <name>", "only calls of this tool (repeatable)", collect)
    .option("--errors", "only failures, failed checks among them")
    .option("-f, --follow", "keep printing as the log grows")
    .option("--json", "print JSON Lines, one block a line")
    .addOption(rootOption())
    .option("-v, --verbose", "report the format, the tokens and unknown record types")
    .addHelpText(
      "after",
      `
Examples:
  toolreel show                          the newest session of this project
  toolreel show 5c0375b4 --tools full    whole inputs, results and diffs
  toolreel show latest --errors          what went wrong
  toolreel show --outline                the turns at a glance
  toolreel show --last 2                 how it ended
  toolreel show latest --follow          watch an agent at work
  toolreel show log.jsonl --json | jq .  the same blocks as data`,
    )
    .action(async (session: string | undefined, options: ShowOptions) => {
      const { show } = await import("./show.js");
      await show(session, options);
    });
}
