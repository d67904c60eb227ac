import { Command, CommanderError } from "commander";
import { ExplainedError } from "../../text/explained-error.js";
import { defineCompletions } from "./completions/command.js";
import { defineDoctor } from "./doctor/command.js";
import { defineExport } from "./export/command.js";
import type { FrontEnds } from "./front-ends.js";
import { defineDiff, defineExplain, defineRestore } from "./insights/command.js";
import { isatty, note, Output, OutputClosed } from "./output.js";
import { definePermissions } from "./permissions/command.js";
import { splitPluginFlags, startPlugins } from "./plugins.js";
import { defineProxy } from "./proxy/command.js";
import { defineResume } from "./resume/command.js";
import { defineBlame, defineReview } from "./review/command.js";
import { defineRun } from "./run/command.js";
import { defineServe } from "./serve/command.js";
import { defineAdvise, defineArchive, defineList, defineSearch, defineStats } from "./sessions/command.js";
import { defineShow } from "./show/command.js";
import { definePush, defineSql } from "./tables/command.js";
import { defineExec, defineMcp } from "./tools/command.js";
import { defineView } from "./view/command.js";
import { defineWatch } from "./watch/command.js";

/** Filled in by the build. */
declare const PACKAGE_VERSION: string;

const EXIT_FAILURE = 1;
const EXIT_USAGE = 2;

export async function runCommand(frontEnds: FrontEnds): Promise<void> {
  const { modules, others } = splitPluginFlags(process.argv.slice(2));
  // First, because the flags' help and their checks list the agents.
  const afterCommand = await startPlugins(modules);
  const isBare = others.length === 0;
  const canPick = () => isatty(0) && isatty(1) && process.env.TERM !== "dumb";
  const implied = !isBare ? [] : canPick() ? ["view", "--pick"] : ["--help"];
  await createProgram(frontEnds)
    .parseAsync([...process.argv, ...implied])
    .catch((error) => {
      process.exitCode = exitCodeFor(error);
    });
  afterCommand?.();
}

function createProgram(frontEnds: FrontEnds): Command {
  const program = new Command("toolreel")
    .description("The flight recorder for coding agents: every tool call that they made, and what it did and cost.")
    .version(PACKAGE_VERSION)
    .option("--plugin <module>", "with any command: load agents and presenters from this module (repeatable)")
    .showHelpAfterError("Add --help for usage and examples.")
    .configureOutput({ writeOut: print, outputError: (message) => note(message.replace(/^error: /, "").trimEnd()) })
    .exitOverride()
    .addHelpText(
      "after",
      `
Examples:
  toolreel                       pick a recent session, and browse it
  toolreel show                  the newest session of this project
  toolreel show latest --follow  watch the newest session of any project
  toolreel watch                 which agent needs you
  toolreel serve --open          all sessions, in a browser
  toolreel search flaky test     find it in any session
  toolreel resume --in codex     go on with a session in another agent
  toolreel stats --since 7d      what the week cost
  toolreel advise                what to change, and what it would save
  toolreel sql                   the tables, and questions to ask of them
  toolreel explain               what broke, and what it cost
  toolreel diff --stat           what the newest session changed
  toolreel blame src/app.ts:40   the prompt behind a line
  toolreel review                the evidence behind this branch
  toolreel proxy -- claude       record what the model is really sent
  toolreel run "fix the tests"   let a model work under your rules
  toolreel exec < calls.jsonl    run tool calls under your rules
  toolreel doctor                check that the logs are understood
  toolreel show --help           all that show can do`,
    );
  defineShow(program);
  defineView(program, frontEnds);
  defineServe(program, frontEnds);
  defineWatch(program, frontEnds);
  defineList(program);
  defineSearch(program);
  defineResume(program);
  defineStats(program);
  defineAdvise(program);
  defineSql(program);
  defineArchive(program);
  defineExplain(program);
  defineDiff(program);
  defineRestore(program);
  defineBlame(program);
  defineReview(program);
  defineExport(program);
  definePush(program);
  defineProxy(program, frontEnds);
  defineRun(program);
  defineExec(program);
  defineMcp(program, frontEnds);
  definePermissions(program);
  defineDoctor(program);
  defineCompletions(program);
  return program;
}

function print(text: string): void {
  const output = new Output();
  output.write(text);
  output.flush();
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  if (error instanceof OutputClosed) return 0;
  if (error instanceof ExplainedError) note(error.message);
  else if (process.env.TOOLREEL_DEBUG) throw error;
  else note(`${error}\nThis is a fault in toolreel. Set TOOLREEL_DEBUG=1 to see where.`);
  return EXIT_FAILURE;
}
