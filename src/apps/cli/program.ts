import { Command, CommanderError, Option } from "commander";
import { ExplainedError } from "../../text/explained-error.js";
import { defineCompletions } from "./completions/command.js";
import { defineDoctor } from "./doctor/command.js";
import { defineExport } from "./export/command.js";
import type { FrontEnds } from "./front-ends.js";
import { defineDiff, defineExplain, defineRestore } from "./insights/command.js";
import { hasScreen, note, OutputClosed, print } from "./output.js";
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

const JOBS: Record<string, ((program: Command, frontEnds: FrontEnds) => void)[]> = {
  Read: [defineShow, defineView, defineServe, defineWatch],
  Find: [defineList, defineSearch, defineResume, defineArchive],
  Review: [defineExplain, defineReview, defineBlame, defineDiff, defineRestore],
  Improve: [defineStats, defineAdvise, defineSql],
  Share: [defineExport, definePush],
  "Record and run": [defineProxy, defineRun, defineExec, defineMcp, definePermissions],
  "Set up": [defineDoctor, defineCompletions],
};

/** Those that only read sessions. */
const WITH_EXAMPLE = new Set(
  "show view serve watch list search explain review blame diff restore stats advise sql export doctor".split(" "),
);

export async function runCommand(frontEnds: FrontEnds): Promise<void> {
  const { modules, others } = splitPluginFlags(process.argv.slice(2));
  // First, because the flags' help and their checks list the agents.
  const afterCommand = await startPlugins(modules);
  const isBare = others.length === 0;
  const implied = !isBare ? [] : hasScreen() ? ["view", "--pick"] : ["--help"];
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
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText(
      "after",
      `
Examples:
  toolreel                                 pick a session, and browse it
  toolreel explain                         what the newest session here did
  toolreel explain --example               the same, on made-up sessions
  toolreel blame src/total.js:4 --example  the prompt behind a line
  toolreel stats --since 7d                what the week cost
  toolreel show --help                     all that one command can do`,
    );
  for (const [job, definitions] of Object.entries(JOBS)) {
    program.commandsGroup(`${job}:`);
    for (const define of definitions) define(program, frontEnds);
  }
  program.helpCommand("help [command]", "show a command's flags and examples");
  for (const command of program.commands) if (WITH_EXAMPLE.has(command.name())) addExampleFlag(command);
  return program;
}

function addExampleFlag(command: Command): void {
  command
    .addOption(new Option("--example", "try it on a made-up week of sessions").conflicts(["root", "from"]))
    .hook("preAction", async () => {
      if (command.opts().example) await (await import("./example.js")).enterExample(command);
    });
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  if (error instanceof OutputClosed) return 0;
  if (error instanceof ExplainedError) note(error.message);
  else if (process.env.TOOLREEL_DEBUG) throw error;
  else note(`${error}\nThis is a fault in toolreel. Set TOOLREEL_DEBUG=1 to see where.`);
  return EXIT_FAILURE;
}
