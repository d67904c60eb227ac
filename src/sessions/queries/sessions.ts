import type { FoundLog } from "../discovery.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import { BILL_COLUMNS, type BillRow, billOf } from "../index/totals.js";
import type { Session } from "../session.js";
import { type Choice, chosenSessions, STARTED_IN } from "./choose.js";

const COLUMNS = `id, session_id, short_id, agent, title, folder, ${STARTED_IN}, cwd_hash, path, size, modified, created, start,
  end, is_orphan, in_archive_only, calls, failures, json_array(${BILL_COLUMNS}), json(unpriced_models), json(copied),
  json(doubts), lacks_outcomes`;

type Text = string | null;
type Row = [
  ...[row: number, id: string, shortId: string, agent: Text, title: string, folder: Text, cwd: Text, hash: Text],
  ...[path: string, size: number, modified: number, created: number | null, start: number, end: number],
  ...[isOrphan: number, inArchiveOnly: number, calls: number, errors: number, bill: BillRow, unpriced: string[]],
  copied: Session["copied"] | null,
  doubts: Session["doubts"] | null,
  lacksOutcomes: number,
];

/** The latest first. */
export function findSessions(index: IndexFile, choice: Choice, { offset = 0, limit = -1 } = {}): Session[] {
  const [chosen, ...values] = chosenSessions(index, choice);
  const from = `(SELECT * FROM ${chosen} ORDER BY end DESC, path LIMIT ? OFFSET ?)`;
  return index.select<Row>(COLUMNS, from, ...values, limit, offset).map((row) => ({
    row: row[0],
    id: row[1],
    shortId: row[2],
    agent: row[3] ?? undefined,
    title: row[4],
    project: row[5] ?? undefined,
    cwd: row[6] ?? undefined,
    cwdHash: row[7] ?? undefined,
    path: row[8],
    size: row[9],
    modified: row[10],
    created: row[11] ?? undefined,
    start: row[12],
    end: row[13],
    isOrphan: row[14] === 1,
    inArchiveOnly: row[15] === 1,
    calls: row[16],
    errors: row[17],
    bill: billOf(row[18], row[19]),
    copied: row[20] ?? undefined,
    doubts: row[21] ?? undefined,
    lacksOutcomes: row[22] === 1,
  }));
}

/** As `findSessions` would give them. */
export function rowsOf(index: IndexFile, choice: Choice, { offset = 0, limit = -1 } = {}): number[] {
  const [chosen, ...values] = chosenSessions(index, choice);
  const from = `(SELECT id FROM ${chosen} ORDER BY end DESC, path LIMIT ? OFFSET ?)`;
  return index.select<[number]>("id", from, ...values, limit, offset).flat();
}

/** Those whose logs were not understood well enough. */
export function doubtedSessions(index: IndexFile, choice: Choice): Session[] {
  const doubted = index.select<[number]>("id", "sessions WHERE doubts IS NOT NULL").flat();
  const chosen = choice.rows && new Set(choice.rows);
  const rows = doubted.filter((row) => chosen?.has(row) ?? true);
  return rows.length > 0 ? findSessions(index, { ...choice, rows }) : [];
}

export function countSessions(index: IndexFile, choice: Choice = {}): number {
  const [chosen, ...values] = chosenSessions(index, choice);
  return index.value<number>(`SELECT count(*) FROM ${chosen}`, ...values) ?? 0;
}

export interface Facets {
  projects: string[];
  agents: string[];
  models: string[];
}

/** What the filters can choose among. */
export function facetsOf(index: IndexFile): Facets {
  const [all, ...values] = chosenSessions(index, {});
  const distinct = (column: string, join = "") =>
    index
      .select<[string]>(
        "name",
        `(SELECT DISTINCT ${column} AS name FROM ${all} ${join}) WHERE name IS NOT NULL`,
        ...values,
      )
      .flat()
      .sort();
  return { projects: distinct("folder"), agents: distinct("agent"), models: distinct("value", ", json_each(models)") };
}

export interface IndexedLog extends Pick<FoundLog, "path" | "size" | "copyOf"> {
  id: number;
  /** The row of its session. A log without messages has none, nor has printed output that is also logged. */
  session?: number;
  loggedId?: string;
  /** It is a subagent's, logged as a session of its own. */
  isApart: boolean;
  /** Why it is no log. */
  problem?: string;
}

/** The log to open for a block of this one: the session's own, unless that does not include it. */
export const viewPathOf = (session: Session, log: IndexedLog) =>
  session.isOrphan || log.isApart || log.copyOf?.isEarlier ? log.path : session.path;

/** By their ids, which may repeat. */
export const logsById = (index: IndexFile, ids: number[]) =>
  new Map(findIndexedLogs(index, "id", [...new Set(ids)]).map((log) => [log.id, log]));

/** The logs with these ids, paths or sessions, or all. */
export function findIndexedLogs(
  index: IndexFile,
  column?: "id" | "path" | "session",
  values: unknown[] = [],
): IndexedLog[] {
  const columns =
    "id, path, size, copy_of, is_earlier_copy, session, summary ->> '$.info.id', summary ->> '$.info.parentId', problem";
  const from = `logs WHERE is_found AND ${column ? `${column} IN ${LIST}` : "? IS NOT NULL"}`;
  return index
    .select<[number, string, number, Text, number, number | null, Text, Text, Text]>(
      columns,
      from,
      JSON.stringify(values),
    )
    .map(([id, path, size, original, isEarlier, session, loggedId, parentId, problem]) => ({
      id,
      path,
      size,
      copyOf: original === null ? undefined : { path: original, isEarlier: isEarlier === 1 },
      session: session ?? undefined,
      loggedId: loggedId ?? undefined,
      isApart: parentId !== null,
      problem: problem ?? undefined,
    }));
}
