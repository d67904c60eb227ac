import { statSync } from "node:fs";
import { logAt } from "../../agents/reading/address.js";
import type { LogSource } from "../../agents/reading/read-log.js";
import { LogError } from "../../sources/errors.js";
import { isatty, note } from "./output.js";

/** The logs that were found among the sessions, with the roots that were searched. An id finds those again. */
export const lookedUp = new Map<string, string[] | undefined>();

/** Under `--example`, paths are gone when the command ends, so only ids are worth printing. */
export const example = { isOn: false };

/** The log that a command's `SESSION` argument stands for. */
export async function sessionSource(session: string | undefined, roots?: string[]): Promise<LogSource> {
  if (session === "-") {
    if (isatty(0)) note("reading a log from the keyboard; end it with Ctrl-D");
    return process.stdin;
  }
  if (session !== undefined && isPath(session)) return session;

  const path = await logOf(session, roots);
  lookedUp.set(path, roots);
  if (example.isOn) return path;
  if (session === undefined) note(`the newest session of this project is ${path}`);
  if (session === "latest") note(`the newest session is ${path}`);
  return path;
}

export async function logOf(session: string | undefined, roots: string[] | undefined): Promise<string> {
  const { resolveSession } = await import("../../history/resolve.js");
  return resolveSession(session, process.cwd(), roots, { ofCommit: (commit) => logBehind(commit, roots) });
}

async function logBehind(commit: string, roots: string[] | undefined): Promise<string | undefined> {
  const { askHistory } = await import("./sessions/open.js");
  const [first, ...others] = (await askHistory(roots, (history) => history.behind(commit))).sessions;
  const rest = others.length > 0 ? `, with ${others.length} more: toolreel review ${commit}` : "";
  if (first) note(`the session behind ${commit} is ${first.shortId}${rest}`);
  return first?.path;
}

/** What messages call it. */
export const nameOf = (source: LogSource) => (typeof source === "string" ? source : "standard input");

export function isPath(session: string): boolean {
  const looksLikePath = /[/\\#]|^\.|\.jsonl?(\.\w+)?$/.test(session);
  let isFolder: boolean;
  try {
    isFolder = statSync(session).isDirectory();
  } catch {
    return looksLikePath;
  }
  if (isFolder && looksLikePath && logAt(session)) return true;
  // An agent may keep a folder named by the session's id beside its log.
  if (isFolder && looksLikePath) {
    throw new LogError(`${session} is a folder. For the newest session in it: toolreel show latest --root ${session}`);
  }
  return !isFolder;
}
