// The one way from an id to a log. It goes by names and by the starts of logs, so that `show` waits for no index.
import { checkpointHolders } from "../sessions/checkpoints.js";
import { type FoundLog, findLogs, originalPath, type Roots, whereWeLooked } from "../sessions/discovery.js";
import { type DescribedLog, groupLogs } from "../sessions/grouping.js";
import { idInName, logName, sessionIdOf, suffixOf } from "../sessions/ids.js";
import { parentPlaceOf } from "../sessions/layouts.js";
import { LogError } from "../sources/errors.js";
import { gitFolderAround } from "../sources/git-folder.js";
import { stemOf } from "../sources/log-names.js";
import { oneLine } from "../text/sanitize.js";
import { truncate } from "../text/truncate.js";
import { peekSession } from "./peek.js";
import { distanceFromProject } from "./project.js";

const MAX_LISTED = 20;
const CHECKPOINT_DISTANCE = 2;
export const COMMIT = /^(?:[\da-f]{4,64}|HEAD)(?:[~^]\d{0,4})*$/;

interface ResolveOptions {
  /** Several sessions with that whole id are no error. */
  takesNewest?: boolean;
  /** Asked only where no session has such an id, since it needs the index. */
  ofCommit?(commit: string): Promise<string | undefined>;
}

export class AmbiguousSession extends LogError {}

/** The log that an id, an id's prefix or `latest` stands for; given nothing, the newest of the project in `cwd`. */
export async function resolveSession(
  query: string | undefined,
  cwd: string,
  roots?: Roots,
  { takesNewest = false, ofCommit }: ResolveOptions = {},
): Promise<string> {
  const logs = findLogs(roots).sort((a, b) => b.modified - a.modified || (a.path < b.path ? 1 : -1));
  const own = logs.filter((log) => !log.copyOf?.isEarlier && !parentPlaceOf(originalPath(log)));
  if (query !== undefined && query !== "latest") {
    const path =
      (await byId(query, own, logs, takesNewest)) ?? (COMMIT.test(query) ? await ofCommit?.(query) : undefined);
    if (path) return path;
    throw new LogError(`no file or session "${query}". ${whereWeLooked(roots)}`);
  }
  const path = await (query ? newest(own, () => 0) : newest(own, distanceFromProject(cwd), ofCheckpointsIn(cwd)));
  if (path) return path;
  if (!query && (await newest(own, () => 0)))
    throw new LogError(`no session of the project in ${cwd}. For the newest of any project, ask for \`latest\`.`);
  throw new LogError(`no sessions found. ${whereWeLooked(roots)}`);
}

/** Of the nearest. The name of a project's folder cannot be decoded, so the logs themselves are asked. */
async function newest(
  logs: FoundLog[],
  distanceOf: ReturnType<typeof distanceFromProject>,
  distanceOfAddress: (address: string) => number | undefined = () => undefined,
): Promise<string | undefined> {
  let nearest: string | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const log of logs) {
    const known = distanceOfAddress(log.path);
    if (known !== undefined && known >= least) continue;
    const start = await peekSession(log.path);
    const { path } = await topmost(log, start?.session.parentId, logs);
    const distance = start?.blocks.length ? (known ?? distanceOf(start.session)) : Number.POSITIVE_INFINITY;
    if (distance === 0) return path;
    if (distance < least) [nearest, least] = [path, distance];
  }
  return nearest;
}

/** A repository's checkpoints are its own, whatever folder they name. They come after what was done on this machine. */
function ofCheckpointsIn(cwd: string): (address: string) => number | undefined {
  const [holderOf, here] = [checkpointHolders(), gitFolderAround(cwd)];
  return (address) => (here && holderOf(address) === here ? CHECKPOINT_DISTANCE : undefined);
}

/** A subagent that is logged as a session of its own is shown with the session that started it, through any others. */
async function topmost(log: FoundLog, parentId: string | undefined, logs: FoundLog[]): Promise<FoundLog> {
  const parent = parentId === undefined ? undefined : logs.find((each) => idInName(each) === parentId);
  if (!parent) return log;
  const others = logs.filter((each) => each !== parent);
  return topmost(parent, (await peekSession(parent.path))?.session.parentId, others);
}

async function byId(
  query: string,
  own: FoundLog[],
  all: FoundLog[],
  takesNewest: boolean,
): Promise<string | undefined> {
  const suffix = /~[\da-f]{10}$/.exec(query)?.[0];
  if (suffix) return all.find(({ path }) => suffixOf(path) === suffix)?.path;

  const fits = (name: string) => name.toLowerCase().startsWith(query.toLowerCase());
  let matches = await matchesAmong(
    own.filter((log) => fits(idInName(log) ?? query) || fits(logName(log))),
    fits,
  );
  if (matches.length === 0) {
    // Subagents whose session is missing are listed too, under its id.
    const [isOwn, stems] = [new Set(own), new Set(own.map((log) => stemOf(originalPath(log))))];
    const lacksParent = (log: FoundLog) => {
      const place = parentPlaceOf(originalPath(log));
      return !(place && "stem" in place && stems.has(place.stem));
    };
    matches = await matchesAmong(
      all.filter((log) => !isOwn.has(log) && lacksParent(log)),
      fits,
    );
  }
  const exact = matches.filter(({ id }) => id.length === query.length);
  // `list` leaves out a subagent whose session is there, so a prefix that it prints may fit one of those too.
  const names = new Set(own.map(idInName));
  const listable = matches.filter(({ parentId, hasParent }) => !hasParent && !(parentId && names.has(parentId)));
  const candidates = [exact, listable].find(({ length }) => length > 0) ?? matches;
  if (candidates.length <= 1 || (takesNewest && exact.length > 0)) return candidates[0]?.path;

  const listed = candidates.slice(0, MAX_LISTED).map(({ id, path, modified, opening }) => {
    return `  ${id}  ${new Date(modified).toISOString().slice(0, 10)}  ${truncate(oneLine(opening), 50)}\n    ${path}\n`;
  });
  if (candidates.length > MAX_LISTED) listed.push(`  and ${candidates.length - MAX_LISTED} more\n`);
  throw new AmbiguousSession(
    `"${query}" matches ${candidates.length} sessions:\n${listed.join("")}Give more of the id, or the path.`,
  );
}

/** Groups and names the logs as the index does, so that each id which `list` prints is found. */
async function matchesAmong(logs: FoundLog[], fits: (name: string) => boolean) {
  const described: (DescribedLog & { opening: string; parentId?: string })[] = [];
  for (const log of logs) {
    const start = await peekSession(log.path);
    if (!start && !idInName(log)) continue;
    const said = start?.blocks.find((block) => block.kind === "prompt" || block.kind === "command");
    // A subagent that is logged as a session of its own opens by its own id.
    const info = { ...start?.session, parentId: undefined };
    described.push({
      ...log,
      info,
      parentId: start?.session.parentId,
      isPrinted: start?.isPrinted,
      opening: said?.text ?? "",
      isEmpty: !start?.blocks.length,
    });
  }
  const ids = new Set(described.flatMap(({ info }) => info.id ?? []));
  const matches = groupLogs(described).flatMap(({ main, first, isOrphan }) => {
    const id = [sessionIdOf(main, main.info.id, isOrphan), logName(main)].find(fits);
    const hasParent = ids.has(main.parentId ?? "");
    return id ? { ...main, id, hasParent, opening: first.opening, isEmpty: first.isEmpty && main.isEmpty } : [];
  });
  // `list` leaves out logs without messages, so a prefix that it prints may fit one of those too.
  return matches.some(({ isEmpty }) => !isEmpty) ? matches.filter(({ isEmpty }) => !isEmpty) : matches;
}
