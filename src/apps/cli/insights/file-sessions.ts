import type { LogSource } from "../../../agents/reading/read-log.js";
import { fileHistoryOf } from "../../../history/examine.js";
import type { Timeline } from "../../../insights/files/timeline.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { resolveIn } from "../../../text/paths.js";
import { oneLine } from "../../../text/sanitize.js";
import { nameOf, sessionSource } from "../session-source.js";
import { askHistory, whyNoSessions } from "../sessions/open.js";
import { withProgress } from "../with-progress.js";
import type { RestoreOptions } from "./flags.js";

/** One file in one session. */
export interface FileInSession {
  /** As `--session` takes it. */
  session: string;
  /** Resolved. */
  path: string;
  timeline: Timeline;
  prompts: ReadonlyMap<number, string>;
}

interface Candidate {
  session: string;
  source: LogSource;
  cwd?: string;
}

/** The sessions that changed a file, the latest first. Each is read only when it is asked for. */
export async function* sessionsWith(path: string, { session, root }: RestoreOptions): AsyncGenerator<FileInSession> {
  const candidates = session === undefined ? await searched(path, root) : [await named(session, root)];
  const [here, tail] = [resolveIn(process.cwd(), path), `/${resolveIn(undefined, path)}`];
  let settled: string | undefined;
  for (const candidate of candidates) {
    const { history, loadBackup } = await withProgress(fileHistoryOf, candidate.source, candidate.cwd);
    const folder = history.sessionFolder();
    const wanted = [here, resolveIn(folder, path)];
    const found = history
      .timelines(loadBackup, (each) => wanted.includes(each) || each.endsWith(tail))
      .map((timeline) => ({ timeline, path: resolveIn(folder, timeline.path) }));
    const best = wanted.map((each) => found.find(({ path }) => path === each)).find(Boolean);
    if (!best && found.length > 1)
      throw ambiguous(
        path,
        found.map((each) => each.path),
      );
    const file = best ?? found[0];
    // A search also finds a session whose only edit failed.
    if (!file || (session === undefined && file.timeline.steps.length === 0)) continue;
    settled ??= file.path;
    if (file.path === settled) yield { ...file, session: candidate.session, prompts: history.prompts };
  }
}

async function named(session: string, roots: string[] | undefined): Promise<Candidate> {
  const source = await sessionSource(session, roots);
  return { session: session === "latest" ? nameOf(source) : session, source };
}

/** The file of that name here comes first. A bare name that only other projects have must be of one project. */
async function searched(path: string, roots: string[] | undefined): Promise<Candidate[]> {
  const answer = await askHistory(roots, async (history) => {
    const here = await history.changing(resolveIn(process.cwd(), path));
    return here.sessions.length > 0 ? { ...here, isHere: true } : { ...(await history.changing(path)), isHere: false };
  });
  if (answer.total === 0) throw new ExplainedError(whyNoSessions(answer));
  const projects = [...new Set(answer.sessions.map(({ project }) => `in ${project ?? "an unknown folder"}`))];
  if (!answer.isHere && projects.length > 1) throw ambiguous(path, projects);
  answer.printWarnings();
  return answer.sessions.map(({ shortId, path, cwd }) => ({ session: shortId, source: path, cwd }));
}

function ambiguous(path: string, choices: string[]): ExplainedError {
  const list = choices.map((choice) => `\n  ${oneLine(choice)}`).join("");
  return new ExplainedError(`${path} could be several files. Give more of its path, or --session:${list}`);
}
