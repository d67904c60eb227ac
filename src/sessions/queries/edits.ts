import type { Written } from "../../insights/blame/passages.js";
import { entryOf, groupBy } from "../../text/groups.js";
import { resolveIn } from "../../text/paths.js";
import { originalPath } from "../found-log.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import { keyOf } from "../index/keys.js";
import { parentPlaceOf } from "../layouts.js";
import { byClaim, type Session } from "../session.js";
import { FOLDER } from "./checkouts.js";
import { findIndexedLogs, findSessions, type IndexedLog, viewPathOf } from "./sessions.js";

/** An edit before its text is read. */
export interface EditPlace {
  log: number;
  position: number;
  /** The folder of its session, and the resolved path of its file. */
  folder: string;
  path: string;
}

export interface IndexedEdit extends Written {
  session: Session;
  log: number;
  time: number;
  blockId: string;
  turnInLog: number;
  model?: string;
}

const OF_SESSIONS = "CROSS JOIN logs ON logs.id = edits.log JOIN sessions ON sessions.id = session";
const PLACE = `edits.log, edits.position, ${FOLDER}, edits.path`;

type PlaceRow = [log: number, position: number, folder: string, path: string];
const placeIn = ([log, position, folder, path]: PlaceRow) => ({
  log,
  position,
  folder: resolveIn(undefined, folder),
  path: resolveIn(folder, path),
});

export function editsToFilesNamed(index: IndexFile, names: string[]): EditPlace[] {
  const from = `edits INDEXED BY edits_of_file ${OF_SESSIONS} WHERE file_name IN ${LIST}`;
  return index.select<PlaceRow>(PLACE, from, JSON.stringify(names)).map(placeIn);
}

/** Each edit that is known to have written one of these lines, with that line. */
export function editsWithLines(index: IndexFile, essences: string[]): (EditPlace & { essence: string })[] {
  const byKey = new Map(essences.map((essence) => [keyOf(essence), essence]));
  const from = `samples INDEXED BY samples_of_line CROSS JOIN edits ON edits.log = samples.log AND edits.position = edit
    ${OF_SESSIONS} WHERE samples.key IN ${LIST}`;
  return index
    .select<[number, ...PlaceRow]>(`samples.key, ${PLACE}`, from, JSON.stringify([...byKey.keys()]))
    .map(([key, ...place]) => ({ ...placeIn(place), essence: byKey.get(key) as string }));
}

/** An edit that several sessions hold is that of the first. One without a time is no older than its session. */
export function readEdits<Place extends EditPlace>(index: IndexFile, places: Place[]): (Place & IndexedEdit)[] {
  type Text = string | null;
  type Row = [at: number, key: number, row: number, time: number | null, string, number, Text, number, string];
  const rows = index.select<Row>(
    "wanted.key, edits.key, session, time, block_id, turn, model, is_rewrite, text",
    `json_each(?) AS wanted CROSS JOIN edits ON log = value ->> 0 AND position = value ->> 1
      CROSS JOIN logs ON logs.id = log`,
    JSON.stringify(places.map(({ log, position }) => [log, position])),
  );
  const found = findSessions(index, { rows: [...new Set(rows.map(([, , row]) => row))] });
  const sessions = new Map(found.map((session) => [session.row, session]));
  const edits = rows.map(([at, key, row, time, blockId, turnInLog, model, isRewrite, text]) => {
    const session = sessions.get(row) as Session;
    const written = { text, isRewrite: isRewrite === 1, time: time ?? session.start };
    return { ...(places[at] as Place), ...written, key, session, blockId, turnInLog, model: model ?? undefined };
  });
  return [...groupBy(edits, ({ key }) => key).values()].flatMap((copies) => {
    const [first] = copies.toSorted((a, b) => byClaim(a.session, b.session) || a.log - b.log);
    return copies.filter(({ log }) => log === first?.log);
  });
}

/** Returns a function that tells where `show` and the viewer have an edit. */
export function editLocator(
  index: IndexFile,
): (edit: Pick<IndexedEdit, "session" | "log" | "time" | "turnInLog">) => { turn: number; viewPath: string } {
  const known = new Map<number, { logs: IndexedLog[]; own: IndexedLog[]; turns: number[] }>();
  const describe = (row: number) => {
    const logs = findIndexedLogs(index, "session", [row]);
    const own = logs.filter((log) => !log.isApart && !log.copyOf?.isEarlier && !parentPlaceOf(originalPath(log)));
    const from = `(SELECT min(time) AS time FROM turns WHERE log IN ${LIST} GROUP BY key)`;
    return { logs, own, turns: index.select<[number]>("time", from, JSON.stringify(own.map(({ id }) => id))).flat() };
  };
  return ({ session, log: id, time, turnInLog }) => {
    const { logs, own, turns } = entryOf(known, session.row, describe);
    const log = logs.find((each) => each.id === id) as IndexedLog;
    const viewPath = viewPathOf(session, log);
    if (log.copyOf?.isEarlier || own.every((each) => each === log)) return { turn: turnInLog, viewPath };
    // A subagent's work belongs to the turn that started it.
    const start = index.value<number | null>("SELECT summary ->> '$.start' FROM logs WHERE id = ?", id);
    const moment = own.includes(log) ? time : (start ?? time);
    return { turn: turns.filter((each) => each <= moment).length || 1, viewPath };
  };
}
