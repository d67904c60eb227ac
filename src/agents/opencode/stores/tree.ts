// The folder `storage`, in which versions before the database kept a file for each session, message and part.
import { existsSync, opendirSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { causeOf, isSystemError, LogError } from "../../../sources/errors.js";
import type { SessionStore } from "../../../sources/store.js";
import { groupBy } from "../../../text/groups.js";
import { asText, type Fields } from "../../../transcript/values.js";
import { DATABASE_NAME, sessionIdsIn } from "./database.js";
import { entriesOf, FamilyCursor, parseStored, type StoredMessage, type StoredSession, timeOf } from "./records.js";

const SESSION_FILE = /^(.*)[/\\]session[/\\][^/\\]+[/\\](ses_[^/\\]+)\.json$/;

/** After this, a change to a folder is sure to change its time, and its newest file has been written. */
const SETTLED_MS = 2000;

type Session = StoredSession & { file: string };

export const tree: SessionStore = {
  name: /^storage$/,
  recognises: isTree,

  list(root, only) {
    const sessions = only === undefined ? sessionsIn(root, migratedFrom(root)) : familyOf(root, only);
    return entriesOf(sessions, only, ({ id, file, info }) => {
      const messageFiles = idsIn(join(root, "message", id)).flatMap((message) => filesOf(root, id, message));
      const stats = statsOf([file, ...messageFiles]);
      return {
        revision: `${asText(info.directory)} ${stampOf(stats)}`,
        modified: stats.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0),
        size: stats.reduce((sum, { size }) => sum + size, 0),
      };
    });
  },

  open(root, id) {
    const source = {
      agent: "opencode",
      sessionsAround: (id: string) => familyOf(root, id),
      messagesOf: messagesIn.bind(null, root),
    };
    return new FamilyCursor(source, id, root);
  },

  sessionAt(path) {
    const [, store, id] = SESSION_FILE.exec(path) ?? [];
    return store && id && isTree(store) ? { store, id } : undefined;
  },
};

function isTree(root: string): boolean {
  try {
    if (!existsSync(join(root, "session"))) return false;
    // It has a folder for each session, and this is asked for each, so it is not listed whole.
    const messages = opendirSync(join(root, "message"));
    try {
      let entry = messages.readSync();
      while (entry && !entry.name.startsWith("ses_")) entry = messages.readSync();
      return entry !== null;
    } finally {
      messages.closeSync();
    }
  } catch {
    return false;
  }
}

/** opencode copied the tree into its database and left it behind. The database has the later state. */
function migratedFrom(root: string): Set<string> {
  const folder = dirname(root);
  try {
    const databases = namesIn(folder).filter((name) => DATABASE_NAME.test(name));
    return new Set(databases.flatMap((name) => sessionIdsIn(join(folder, name))));
  } catch {
    return new Set();
  }
}

function sessionsIn(root: string, leftOut: ReadonlySet<string>): Session[] {
  return namesIn(join(root, "session")).flatMap((project) => {
    const ids = idsIn(join(root, "session", project)).filter((id) => !leftOut.has(id));
    return loadSessions(root, project, ids);
  });
}

/** The session with this id, and all below it. */
function familyOf(root: string, id: string): Session[] {
  const project = namesIn(join(root, "session")).find((name) => existsSync(join(root, "session", name, `${id}.json`)));
  if (!project) return [];
  const children = childrenIn(root, project);
  const ids = new Set([id]);
  for (const member of ids) for (const child of children.get(member) ?? []) ids.add(child.id);
  return loadSessions(root, project, [...ids].sort());
}

const knownChildren = new Map<string, { stamp: number | undefined; children: Map<string | undefined, Session[]> }>();

/** By their parent's id. Only a session's own file names its parent, so all are read, but not again for each session. */
function childrenIn(root: string, project: string): Map<string | undefined, Session[]> {
  const folder = join(root, "session", project);
  const stamp = statsOf([folder])[0]?.mtimeMs;
  const known = knownChildren.get(folder);
  if (known && known.stamp === stamp) return known.children;
  const isSettled = Date.now() - (stamp ?? Number.NaN) > SETTLED_MS;
  const children = groupBy(loadSessions(root, project, idsIn(folder)), ({ parentId }) => parentId);
  if (isSettled) knownChildren.set(folder, { stamp, children });
  return children;
}

function loadSessions(root: string, project: string, ids: string[]): Session[] {
  const worktree = ids.length > 0 ? asText(load(join(root, "project", `${project}.json`))?.worktree) : undefined;
  const sessions = ids.map((id) => {
    const file = join(root, "session", project, `${id}.json`);
    // The other fields include the secret of a shared session.
    const { parentID, directory = worktree, title, version, time, revert } = load(file) ?? {};
    return { id, file, parentId: asText(parentID), info: { id, parentID, directory, title, version, time, revert } };
  });
  return sessions.sort((a, b) => timeOf(a.info, "created") - timeOf(b.info, "created"));
}

function messagesIn(root: string, session: Session): StoredMessage[] {
  let created = 0;
  const messages = idsIn(join(root, "message", session.id)).map((id) => {
    const files = filesOf(root, session.id, id);
    const [file, ...partFiles] = files;
    const stamp = stampOf(statsOf(files));
    const info = load(file);
    // A damaged file has no time, and stays after the one whose name comes before it.
    created = (info && timeOf(info, "created")) || created;
    const withParts = () => ({
      info: { ...info, id },
      parts: partFiles.map((path) => ({ ...load(path), id: basename(path, ".json") })),
    });
    const isTyped = info && !info.role && partFiles.length === 0;
    return { id, created, stamp, load: () => info && (isTyped ? { ...info, id } : withParts()) };
  });
  return messages.sort((a, b) => a.created - b.created);
}

/** A message's own file, and then its parts'. */
function filesOf(root: string, session: string, message: string): [string, ...string[]] {
  const parts = join(root, "part", message);
  return [join(root, "message", session, `${message}.json`), ...idsIn(parts).map((id) => join(parts, `${id}.json`))];
}

const statsOf = (files: string[]) => files.flatMap((file) => ifThere(file, () => statSync(file)) ?? []);
const stampOf = (stats: Stats[]) => stats.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`).join();

const namesIn = (folder: string) => ifThere(folder, () => readdirSync(folder).sort()) ?? [];
const idsIn = (folder: string) => namesIn(folder).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
const load = (file: string): Fields | undefined => ifThere(file, () => parseStored(readFileSync(file, "utf8")));

/** opencode deletes files at any time. */
function ifThere<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!isSystemError(error)) throw error;
    if (error.code === "ENOENT" || error.code === "ENOTDIR" || error.code === "EISDIR") return undefined;
    throw new LogError(`cannot read ${path}: ${causeOf(error)}`);
  }
}
