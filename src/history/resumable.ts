// What it takes for an agent to go on with a session. It needs no index.
import { existsSync } from "node:fs";
import { resolve, sep } from "node:path";
import { logAt, refuseWholeStore } from "../agents/reading/address.js";
import { readLog } from "../agents/reading/read-log.js";
import { agentOf } from "../agents/registry.js";
import type { AgentAdapter } from "../agents/shared/adapter.js";
import { type Archived, archivedAt, type MissingFile, missingFiles } from "../sessions/archive/put-back.js";
import { isCheckpoint } from "../sessions/checkpoints.js";
import type { Roots } from "../sessions/discovery.js";
import { idInName, sessionIdOf } from "../sessions/ids.js";
import { parentPlaceOf } from "../sessions/layouts.js";
import { Signs } from "../sessions/signs.js";
import { LogError } from "../sources/errors.js";
import { statOf } from "../sources/stat.js";
import { ExplainedError } from "../text/explained-error.js";
import { Assembler } from "../transcript/assembler.js";
import type { State } from "../transcript/state.js";
import { findHashedFolder } from "./hashed-folder.js";
import { MAX_START_BLOCKS, readStart } from "./peek.js";
import { resolveSession } from "./resolve.js";
import { Survey } from "./watch/survey.js";

/** It cannot be read as a flag, a path or a shell's syntax. */
const PLAIN_ID = /^\w[\w-]{0,199}$/;
const MAX_PATHS = 200;

export interface Located {
  /** The address that it is read at. */
  path: string;
  id: string;
  agent?: AgentAdapter;
  /** As the log names it. It may be another machine's. */
  folder?: string;
  /** The log has a hash of its folder, and nothing that we know of fits that. */
  isFolderHidden: boolean;
  archived?: Archived;
  /** For a subagent's log: the id of its session, where that is known. */
  subagent?: { of: string | undefined };
  isPrinted?: true;
}

export interface Resumption {
  session: Located;
  agent: AgentAdapter;
  words: string[];
  /** What must first come back from the archive. */
  missing: MissingFile[];
}

/** The session's own agent cannot go on with it, though another could from a brief. */
export class NotResumable extends ExplainedError {}

export async function locate(address: string): Promise<Located> {
  const path = resolve(address);
  refuseWholeStore(path);
  if (statOf(path)?.isFIFO())
    throw new LogError(`${address} can be read only once. Give the log's own path, or pipe it to -.`);
  const { session, blocks, isPrinted } = await readStart(
    path,
    ({ session, blocks }) =>
      Boolean(session.id && (session.cwd ?? session.cwdHash)) || blocks.length >= MAX_START_BLOCKS,
  );
  const archived = archivedAt(path);
  const original = archived?.original ?? path;
  const place = parentPlaceOf(original);
  const isSubagent = place !== undefined || session.parentId !== undefined;
  if (blocks.length === 0 && !isSubagent)
    throw new LogError(`${address} has no messages, so there is nothing to go on with.`);
  const parent =
    place && (("stem" in place ? idInName({ path: `${place.stem}.jsonl` }) : place.sessionId) ?? session.id);
  const folder = session.cwd ?? (session.cwdHash && (await folderBehind(session.cwdHash, path)));
  return {
    path,
    id: sessionIdOf({ path: original }, session.id, false),
    agent: agentOf(session.agent),
    folder,
    isFolderHidden: !folder && session.cwdHash !== undefined,
    archived,
    subagent: isSubagent ? { of: parent ?? session.parentId } : undefined,
    isPrinted,
  };
}

/** For a subagent's log, it is that of the session which started it. */
export async function resumptionOf(given: Located, roots: Roots): Promise<Resumption> {
  const session = await topmostSession(given, roots);
  const { agent, id } = session;
  if (!agent?.resume) throw new NotResumable(`${agent?.name ?? "its agent"} has no command that resumes a session.`);
  if (!PLAIN_ID.test(id)) throw new NotResumable(`the session's id is not one to give to ${agent.name}.`);

  const own = await ownLogOf(session, agent);
  const { archived } = own;
  const isGone = archived !== undefined && !logAt(archived.original)?.state();
  if (isGone && archived.file.revision !== undefined) {
    throw new NotResumable(
      `${agent.name} has deleted this session from its database. The archive has it, but toolreel writes to no agent's database.`,
    );
  }
  const words = agent.resume(id);
  if (words.length === 0) throw new NotResumable(`${agent.name} gave no command that resumes this session.`);
  return { session: own, agent, words, missing: isGone ? missingFiles(archived, id) : [] };
}

/** Nothing unless an agent has the session open, or its log ends amid recent work. */
export async function stateIfRunning({ path, id, agent }: Located): Promise<State | "open" | undefined> {
  const log = logAt(path)?.state();
  const signs = await Signs.under(undefined);
  const [surveyed] = log ? await new Survey(signs).of([log], Date.now()) : [];
  const state = surveyed?.state.state;
  if (state === "working" || state === "waiting") return state;
  return signs.bySession.get(id)?.isAlive || agent?.isRunning?.(path) ? "open" : undefined;
}

/** A file beside the log may name it, which a peek leaves out. Or else the paths in its calls may lead to it. */
async function folderBehind(hash: string, log: string): Promise<string | undefined> {
  const stop = new AbortController();
  const paths = new Set<string>();
  const assembler = new Assembler({
    described: ({ cwd }) => cwd && stop.abort(),
    updated({ actions = [] }) {
      for (const action of actions) if ("path" in action && paths.size < MAX_PATHS) paths.add(action.path);
    },
  });
  await readLog(log, { emit: assembler.push, signal: stop.signal, needs: "facts" });
  assembler.end();
  return assembler.session.cwd ?? findHashedFolder(hash, paths);
}

async function topmostSession(session: Located, roots: Roots, seen = [session.path]): Promise<Located> {
  if (!session.subagent) return session;
  const parent = session.subagent.of && (await locateById(session.subagent.of, roots));
  if (!parent || seen.includes(parent.path))
    throw new NotResumable("this is a subagent's log, and the session that started it is missing.");
  return topmostSession(parent, roots, [...seen, parent.path]);
}

/** A checkpoint, an export or a copy stands for the log that the agent keeps, since the agent looks only there. */
async function ownLogOf(session: Located, agent: AgentAdapter): Promise<Located> {
  const roots = agent.roots(process.env).map((root) => resolve(root));
  const isOwn = ({ path, archived, isPrinted, subagent }: Located) => {
    const original = archived?.original ?? path;
    const isUnder = (root: string) => [sep, "#"].some((mark) => original.startsWith(root + mark));
    return !isPrinted && !subagent && !isCheckpoint(original) && (roots.length === 0 || roots.some(isUnder));
  };
  if (isOwn(session)) return session;
  const namesake = await locateById(session.id, roots.filter(existsSync));
  if (namesake?.id === session.id && isOwn(namesake)) return namesake;
  throw new NotResumable(
    isCheckpoint(session.path)
      ? `this is a checkpoint in a repository, and ${agent.name} has no such session on this machine.`
      : `${agent.name} has no such session: it looks in ${roots[0]}, and this log is elsewhere.`,
  );
}

async function locateById(id: string, roots: Roots): Promise<Located | undefined> {
  try {
    return id === "latest" ? undefined : await locate(await resolveSession(id, ".", roots, { takesNewest: true }));
  } catch (error) {
    if (error instanceof LogError) return undefined;
    throw error;
  }
}
