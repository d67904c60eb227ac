import { type Command, InvalidArgumentError, Option } from "commander";
import { FINDING_KINDS } from "../../../insights/findings/kinds.js";
import { rootOption } from "../arguments.js";
import { addRedactionFlags } from "../redaction-flags.js";
import { BLAME_FORMATS, type BlameFlags, CHECK_GATES, type Gate, REVIEW_FORMATS, type ReviewFlags } from "./flags.js";

const GATES = [...FINDING_KINDS, ...CHECK_GATES];

export function defineBlame(program: Command): void {
  program
    .command("blame")
    .summary("find the session and the prompt behind each line of a file")
    .description(
      "Print the agent, model, session and turn that wrote each line of a file. For a line or a range, tell how it came about.",
    )
    .argument("<file>", "a file in a git repository, with :LINE or :LINE-LINE for only those")
    .option("--rev <rev>", "the file as it was in this commit (default: the working tree)")
    .option("--json", "print JSON Lines: {line, commit, sessionId, blockId, turn, source}")
    .addOption(new Option("--format <name>", "how to print it").choices(BLAME_FORMATS).conflicts("json"))
    .addOption(rootOption())
    .addHelpText(
      "after",
      `
Examples:
  toolreel blame src/app.ts                       who wrote each line
  toolreel blame src/app.ts:40-52                 the prompts and edits behind those lines
  toolreel blame src/app.ts --rev v1.2 --json
  toolreel blame src/app.ts --format agent-trace  an Agent Trace record`,
    )
    .action(async (file: string, flags: BlameFlags) =>
      (await import("./blame.js")).blame(file, flags, program.version() ?? ""),
    );
}

export function defineReview(program: Command): void {
  const command = program
    .command("review")
    .summary("show the sessions, checks and risks behind a change")
    .description(
      "Show the sessions and prompts behind a commit, a range or this branch, their checks, and what to look at twice.",
    )
    .argument("[range]", "a commit, or a range such as main..HEAD (default: this branch, with uncommitted work)")
    .option("--base <rev>", "compare with this (default: the main branch)")
    .option("--all", "every session, file and check, and not just what fits the screen")
    .option("--json", "print {sessions, files, checks, findings} as JSON")
    .addOption(
      new Option("--format <name>", "how to print it (default: by the file's extension)")
        .choices(REVIEW_FORMATS)
        .conflicts("json"),
    )
    .option("-o, --out <file>", "write it to this file")
    .option(
      "--fail-on <kind>",
      "exit with 1 on a finding of this kind, or on any (repeatable, or with commas)",
      addGates,
    );
  addRedactionFlags(command)
    .addOption(rootOption())
    .addHelpText(
      "after",
      `
Kinds:
  ${GATES.map((gate, at) => (at > 0 && at % 4 === 0 ? `\n  ${gate}` : gate))
    .join(", ")
    .replaceAll(" \n", "\n")}

Examples:
  toolreel review                                  this branch against the main one
  toolreel review HEAD                             the last commit
  toolreel review main..feature -o review.html     one page, without secrets
  toolreel review --format markdown | gh pr comment -F -
  toolreel review --fail-on false_claim,no_verify  a gate for a hook or CI`,
    )
    .action(async (range: string | undefined, flags: ReviewFlags) => {
      if (range?.includes("..") && flags.base) command.error("a range has its own base, so leave out --base");
      await (await import("./review.js")).review(range, flags);
    });
}

function addGates(text: string, earlier: Gate[] = []): Gate[] {
  const gates = text.split(",").flatMap((word) => {
    const name = word.trim().replaceAll("-", "_");
    const named = GATES.filter((gate) => gate === name || name === "any");
    if (named.length === 0) throw new InvalidArgumentError(`Choose from any, ${GATES.join(", ")}.`);
    return named;
  });
  return [...earlier, ...gates];
}
