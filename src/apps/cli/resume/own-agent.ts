import { createInterface } from "node:readline";
import { locate, NotResumable, type Resumption, resumptionOf, stateIfRunning } from "../../../history/resumable.js";
import { type MissingFile, putBack } from "../../../sessions/archive/put-back.js";
import { causeOf, isSystemError } from "../../../sources/errors.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { oneLine, sanitize } from "../../../text/sanitize.js";
import type { HandOver } from "../front-ends.js";
import { isatty, note, print, writeToStderr } from "../output.js";
import { sessionSource } from "../session-source.js";
import { commandLine } from "../sessions/next-steps.js";
import type { ResumeFlags } from "./flags.js";
import { folderFor, launch, programFor } from "./launch.js";

const FROM_BRIEF = "To go on from a brief: toolreel resume SESSION --in AGENT";
const LISTED_FILES = 8;

export async function resume(session: string | undefined, flags: ResumeFlags): Promise<void> {
  const log = String(await sessionSource(session, flags.root));
  if (flags.print || flags.json) await printPlan(await planFor(log, flags), flags);
  else await (await prepareResume(log, flags))();
}

/** Finds all that stands in the way, and prints and changes nothing, so that a screen can stay open if something does. */
export async function prepareResume(log: string, flags: ResumeFlags): Promise<HandOver> {
  const plan = await planFor(log, flags);
  const { session, agent, missing } = plan;
  const [name = "", ...args] = plan.words;
  const folder = folderFor(session, flags.cwd);
  const program = programFor(name, agent.name);
  return async () => {
    noteSubagent(plan);
    if (missing.length > 0) await offerToPutBack(missing, agent.name);
    else await confirmIfRunning(plan);
    note(`resuming ${session.id} in ${agent.name}, in ${oneLine(folder)}`);
    await launch([program, ...args], folder);
  };
}

type Plan = Resumption & { wasSubagent: boolean };

async function planFor(log: string, { root }: ResumeFlags): Promise<Plan> {
  const given = await locate(log);
  try {
    return { ...(await resumptionOf(given, root)), wasSubagent: given.subagent !== undefined };
  } catch (error) {
    throw error instanceof NotResumable ? new ExplainedError(`${error.message} ${FROM_BRIEF}`) : error;
  }
}

function noteSubagent({ wasSubagent, session }: Plan): void {
  if (wasSubagent) note(`that is a subagent's log, and the session that started it is ${session.id}`);
}

async function printPlan(plan: Plan, flags: ResumeFlags): Promise<void> {
  const { session, agent, words, missing } = plan;
  const cwd = folderFor(session, flags.cwd);
  const state = missing.length > 0 ? undefined : await stateIfRunning(session);
  noteSubagent(plan);
  if (missing.length > 0)
    note(`${agent.name} has deleted this log. Without --print, toolreel offers to put it back from the archive.`);
  if (state) note(runningSentence(state, agent.name));
  const { id, path } = session;
  const facts = { isRunning: state !== undefined, missingFiles: missing.map(({ target }) => target) };
  print(
    flags.json
      ? jsonLine({ id, agent: agent.id, path, cwd, command: words, ...facts })
      : `${sanitize(commandLine(words, cwd))}\n`,
  );
}

const runningSentence = (state: string, agentName: string) =>
  state === "open"
    ? `this session is still open in ${agentName}.`
    : `this session seems to be ${state} still, in ${agentName}.`;

async function confirmIfRunning({ session, agent }: Plan): Promise<void> {
  const state = await stateIfRunning(session);
  if (!state) return;
  note(`${runningSentence(state, agent.name)} A second one would write to the same log.`);
  if (!canAsk()) throw new ExplainedError("nothing was started. Run this on a terminal to be asked, or add --print.");
  if (!(await confirm("Resume it here as well?"))) throw new ExplainedError("nothing was started.");
}

async function offerToPutBack(files: MissingFile[], agentName: string): Promise<void> {
  const listed = files
    .toReversed()
    .slice(0, LISTED_FILES)
    .map(({ target }) => `\n  ${oneLine(target)}`);
  const rest = files.length > LISTED_FILES ? `\n  and ${files.length - LISTED_FILES} more` : "";
  note(
    `${agentName} has deleted this session. The archive has ${plural(files.length, "file")} of it:${listed.join("")}${rest}`,
  );
  if (!canAsk()) throw new ExplainedError(`putting a session back needs a yes on a terminal. ${FROM_BRIEF}`);
  if (!(await confirm(`Put ${files.length > 1 ? "them" : "it"} back? Nothing is overwritten.`)))
    throw new ExplainedError(`nothing was put back. ${FROM_BRIEF}`);
  try {
    await putBack(files, note);
  } catch (error) {
    throw isSystemError(error) ? new ExplainedError(`cannot put the session back: ${causeOf(error)}`) : error;
  }
}

const canAsk = () => isatty(0) && isatty(2);

async function confirm(question: string): Promise<boolean> {
  writeToStderr(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  try {
    for await (const line of lines) return /^y(es)?$/i.test(line.trim());
    writeToStderr("\n");
    return false;
  } finally {
    lines.close();
  }
}
