import { existsSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { type LogState, splitAddress } from "../agents/reading/address.js";
import { agents } from "../agents/registry.js";
import { LogError } from "../sources/errors.js";
import { LOG_NAME } from "../sources/log-names.js";
import { statOf } from "../sources/stat.js";
import { archiveFolder } from "../storage/folders.js";
import { type Copy, listCopies, storedName } from "./archive/copies.js";
import { seemsToExtend } from "./archive/ends.js";
import { supersededAmong } from "./checkpoints.js";
import { type FoundLog, originalPath } from "./found-log.js";
import { idInName } from "./ids.js";
import { layouts, nameRulesIn, parentPlaceOf, plainId, segmentOf } from "./layouts.js";
import { scanLogs } from "./scan.js";

export { type FoundLog, originalPath };

/** In place of the agents' own folders. */
export type Roots = readonly string[] | undefined;

const NAMED_AGENTS = 4;

const ignore = () => {};

const defaultRoots = (among = agents()) => among.flatMap((agent) => agent.roots(process.env));

/**
 * Every log under the roots, and the archive's copy of each that is gone or has lost something. Without `roots`,
 * those of the agents' own folders, the checkpoints of the repository that we are in, and the whole archive.
 */
export function findLogs(
  roots: Roots,
  onUnreadable: (message: string) => void = ignore,
  { withCheckpoints = true } = {},
): FoundLog[] {
  const searched = agents().filter(({ keepsCopies }) => withCheckpoints || !keepsCopies);
  const stores = searched.flatMap((agent) => agent.stores ?? []);
  const archive = archiveFolder() + sep;
  const places = roots?.flatMap(withRelatives);
  const logs = scanLogs(places ?? defaultRoots(searched), onUnreadable, stores).filter(
    ({ path }) => !path.startsWith(archive),
  );
  const copies = listCopies(onUnreadable).filter((copy) => places?.some((root) => isUnder(root, copy)) ?? true);
  const missing = roots?.find((root) => !existsSync(root) && !copies.some((copy) => isUnder(root, copy)));
  if (missing) throw new LogError(`--root ${missing}: there is no such folder`);
  return withoutSpareCheckpoints(copies.length > 0 ? [...logs, ...neededCopies(copies, logs)] : logs);
}

/** A root that is one log stands for its whole session. */
function withRelatives(root: string): string[] {
  const log = resolve(root);
  const relatives = statOf(log)?.isFile() ? relativesOf(log, idInName({ path: log })) : [];
  return [root, ...relatives.map(({ path }) => path)];
}

/** Where names tell that a checkpoint gives way, it is never read. Grouping sees to the rest. */
function withoutSpareCheckpoints(logs: FoundLog[]): FoundLog[] {
  const { checkpoints } = supersededAmong(logs, (log) =>
    parentPlaceOf(originalPath(log)) ? undefined : idInName(log),
  );
  return checkpoints.size > 0 ? logs.filter((log) => !checkpoints.has(log)) : logs;
}

/** A log that is under none of the roots, with the logs that may be its subagents' or its other segments. */
export function logsAround(log: LogState, sessionId: string | undefined): FoundLog[] {
  return [log, ...relativesOf(log.path, sessionId)];
}

function relativesOf(log: string, sessionId: string | undefined): LogState[] {
  if (parentPlaceOf(log)) return [];
  const places = layouts().flatMap((layout) => layout.subagentsOf?.(log, plainId(sessionId)) ?? []);
  const isRelative = ({ path }: LogState) =>
    parentPlaceOf(path) ?? (segmentOf(path) && basename(path) !== basename(log));
  return scanLogs(places, ignore).filter(isRelative);
}

/** The addresses of those logs that have gone, or are no longer at the revision beside them. */
export function changedAmong(logs: [address: string, revision: string | undefined][]): string[] {
  const archive = archiveFolder() + sep;
  const originals = logs.flatMap(([address]) => (address.startsWith(archive) ? [] : address));
  const places = new Set(originals.map((path) => (LOG_NAME.test(path) ? path : (splitAddress(path)?.store ?? path))));
  const complaints: string[] = [];
  const present = new Map(
    scanLogs([...places], (message) => complaints.push(message)).map(({ path, revision }) => [path, revision]),
  );
  // A store that is locked for a moment would otherwise have to be indexed anew.
  const unread = new Set([...places].filter((place) => complaints.some((message) => message.includes(place))));
  const isSame = (path: string, revision: string) =>
    path.startsWith(archive)
      ? existsSync(path)
      : present.has(path)
        ? present.get(path) === revision
        : unread.has(splitAddress(path)?.store ?? "");
  return logs.flatMap(([address, revision]) => (revision && isSame(address, revision) ? [] : address));
}

/** For when there is nothing to show. */
export function whereWeLooked(roots: Roots): string {
  const places = (roots ?? notableRoots()).map((folder) => `  ${folder}\n`).join("");
  return `Looked in:\n${places}Give a log's path, or the folder that holds your logs with --root DIR.${roots ? "" : "\nTo try it on made-up sessions: toolreel explain --example"}`;
}

/** Of the hundred places: those that exist, the first of each of the best-known agents, and a count of the rest. */
function notableRoots(): string[] {
  const all = new Set(defaultRoots());
  const firsts = agents()
    .slice(0, NAMED_AGENTS)
    .map((agent) => agent.roots(process.env)[0]);
  const named = [...all].filter((root) => firsts.includes(root) || existsSync(root));
  return [...named, `and ${all.size - named.length} more that do not exist (toolreel doctor --json lists them)`];
}

function isUnder(root: string, { anchor, log }: Copy): boolean {
  const [folder, path] = [resolve(root), join(anchor, log)];
  return `${path}${sep}`.startsWith(join(folder, sep)) || path.startsWith(`${folder}#`);
}

function neededCopies(copies: Copy[], originals: LogState[]): FoundLog[] {
  const isLog = (anchor: string, names: string[]) =>
    names.every((name, at) => {
      const { mayBeLog, mayHoldLogs } = nameRulesIn(join(anchor, ...names.slice(0, at)));
      return at === names.length - 1 ? mayBeLog(name) : mayHoldLogs(name);
    });
  const byPath = new Map(originals.map((log) => [log.path, log]));
  return copies.flatMap(({ folder, anchor, files, isEarlier }) =>
    files.flatMap((file) => {
      const { size, modified, sha256: revision } = file;
      const original = join(anchor, file.path);
      const isFromStore = file.revision !== undefined;
      const [present, path] = [byPath.get(original), join(folder, storedName(file))];
      const isThere =
        !isEarlier &&
        present &&
        (isFromStore ? present.size >= (file.sizeInStore ?? 0) : seemsToExtend(present, file, path));
      if (isThere || !(isFromStore || isLog(anchor, file.path.split(/[/\\]/)))) return [];
      const copyOf = { path: original, isEarlier: isEarlier || present !== undefined };
      return { path, revision, size, modified, copyOf };
    }),
  );
}
