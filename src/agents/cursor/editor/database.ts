// state.vscdb. Its other tables hold logins, so every query is on `cursorDiskKV`.
import { bytes, databaseListing, tablesIn, text } from "../../../sources/database-store.js";
import { LogError } from "../../../sources/errors.js";
import { readDatabase } from "../../../sources/foreign-database.js";
import type { Sqlite } from "../../../sources/sqlite.js";
import { type StampedRecord, stampedCursor } from "../../../sources/stamped-cursor.js";
import type { SessionStore, StoreEntry } from "../../../sources/store.js";
import {
  asFields,
  asFieldsList,
  asList,
  asNumber,
  asText,
  type Fields,
  parseJson,
} from "../../../transcript/values.js";
import { bubbleRecord, childOf, composerRecord, shownIdsOf } from "./records.js";

const USUAL_PLACE = /[/\\]Cursor[/\\]User[/\\]globalStorage[/\\]state\.vscdb$/;
const COMPOSER = "composerData:";
const BATCH_ROWS = 64;

/** The keys that start with a name and a colon. Unlike `LIKE`, a range uses the index. */
const UNDER = "FROM cursorDiskKV WHERE key > ?1 || ':' AND key < ?1 || ';'";
/** A row that is replaced gets a new rowid, and one that is updated mostly a new length. Neither reads the value. */
const STAMP = "rowid || ' ' || ifnull(octet_length(value), 0)";
const JSON_TEXT = "CAST(value AS TEXT)";
const SUMMARY = `iif(json_valid(${JSON_TEXT}), json_extract(${JSON_TEXT}, '$.subagentComposerIds', '$.conversation[0].type',
  '$.createdAt', '$.lastUpdatedAt', '$.conversationCheckpointLastUpdatedAt', '$.name', '$.status'), '')`;

interface Composer extends StoreEntry {
  children: string[];
  hasMessages: boolean;
}

const listing = databaseListing({
  name: /\.vscdb$/,
  isUsualPlace: (path) => USUAL_PLACE.test(path),
  hasOurTables: (db) => hasTable(db) && db.value(`SELECT 1 ${UNDER} LIMIT 1`, "composerData") !== undefined,
  sessionsIn,
});

export const database: SessionStore = {
  ...listing,
  // Every workspace of every such editor has a database of this name, with no sessions in it.
  recognises: (path) => !/workspaceStorage[/\\][^/\\]+[/\\]state\.vscdb$/.test(path) && listing.recognises(path),

  open(path, id) {
    if (readDatabase(path, (db) => sessionsIn(db, id)).length === 0) throw new LogError(`${path} has no session ${id}`);
    return stampedCursor(() => recordsOf(path, id, new Set()));
  },
};

const hasTable = (db: Sqlite) => tablesIn(db).has("cursorDiskKV");

function sessionsIn(db: Sqlite, only?: string): StoreEntry[] {
  if (!hasTable(db)) return [];
  const known = new Map(only === undefined ? composersIn(db).map((each) => [each.id, each]) : []);
  const find = (id: string) => (only === undefined ? known.get(id) : composersIn(db, id)[0]);
  const children = new Set([...known.values()].flatMap(({ id, children }) => children.filter((each) => each !== id)));
  const heads = only === undefined ? [...known.keys()].filter((id) => !children.has(id)) : [only];
  return heads.flatMap((id) => {
    const [ids, family]: [Set<string>, Composer[]] = [new Set([id]), []];
    for (const member of ids) {
      const composer = find(member);
      if (composer) family.push(composer);
      for (const child of composer?.children ?? []) ids.add(child);
    }
    // Every new tab leaves a draft.
    if (!family.some(({ hasMessages }) => hasMessages)) return [];
    return {
      id,
      revision: family.map(({ revision }) => revision).join(),
      modified: family.reduce((latest, { modified }) => Math.max(latest, modified), 0),
      size: family.reduce((sum, { size }) => sum + size, 0),
    };
  });
}

function composersIn(db: Sqlite, only?: string): Composer[] {
  const columns = `${bytes("key", SUMMARY)}, ${STAMP}, ifnull(octet_length(value), 0)`;
  const rows =
    only === undefined
      ? db.rows(`SELECT ${columns} ${UNDER}`, "composerData")
      : db.rows(`SELECT ${columns} FROM cursorDiskKV WHERE key = ?`, COMPOSER + only);
  return rows.map(([key, summary, stamp, ownSize]) => {
    const id = text(key).slice(COMPOSER.length);
    const [children, firstInline, created, updated, checkpointed, ...rest] = asList(parseJson(text(summary)));
    const [[count, rowids, size] = []] = db.rows<number[]>(
      `SELECT count(*), total(rowid), total(octet_length(value)) ${UNDER}`,
      `bubbleId:${id}`,
    );
    const modified = Math.max(...[created, updated, checkpointed].map((time) => asNumber(time) ?? 0));
    return {
      id,
      revision: encodeURIComponent(JSON.stringify([stamp, count, rowids, size, modified, ...rest])),
      modified,
      size: Number(ownSize) + Number(size),
      children: asList(children).flatMap((child) => asText(child) ?? []),
      hasMessages: Boolean(count || firstInline),
    };
  });
}

function valueAt(db: Sqlite, key: string): string | undefined {
  const value = db.value(`SELECT ${bytes("value")} FROM cursorDiskKV WHERE key = ?`, key);
  return Buffer.isBuffer(value) ? text(value) : undefined;
}

const rowAt = (db: Sqlite, key: string) => asFields(parseJson(valueAt(db, key) ?? ""));

/** Gives the row of the key at a position, and reads ahead: a transaction for each row would take most of the time. */
function batchedRows(path: string, keys: string[]): (at: number) => Fields {
  const query = `SELECT ${bytes("(SELECT value FROM cursorDiskKV WHERE key = wanted.value)")} FROM json_each(?) AS wanted`;
  let [start, values]: [number, unknown[][]] = [0, []];
  return (at) => {
    if (at < start || at >= start + values.length) {
      values = readDatabase(path, (db) => db.rows(query, JSON.stringify(keys.slice(at, at + BATCH_ROWS))));
      start = at;
    }
    return asFields(parseJson(text(values[at - start]?.[0])));
  };
}

/** Older versions name the project only in what they sent with a request. */
function requestContextOf(db: Sqlite, id: string): Fields {
  const value = db.value(`SELECT ${bytes("value")} ${UNDER} ORDER BY rowid LIMIT 1`, `messageRequestContext:${id}`);
  const { projectLayouts, gitStatusRaw } = asFields(parseJson(text(value)));
  const { rootPath, listDirV2Result } = asFields(parseJson(asText(asList(projectLayouts)[0]) ?? ""));
  const root = asFields(asFields(listDirV2Result).directoryTreeRoot).absPath ?? rootPath;
  return { root, branch: /^On branch (\S+)/.exec(asText(gitStatusRaw) ?? "")?.[1] };
}

/** A subagent's records follow the call that started it, which shows only once that call's row is loaded. */
function* recordsOf(path: string, id: string, visited: Set<string>): Generator<StampedRecord> {
  if (visited.has(id)) return;
  visited.add(id);
  const prefix = `bubbleId:${id}`;
  const { row, composer, stamps } = readDatabase(path, (db) => {
    const row = rowAt(db, COMPOSER + id);
    const rows = db.rows<[Buffer, string]>(`SELECT ${bytes("key")}, ${STAMP} ${UNDER} ORDER BY rowid`, prefix);
    const stamps = new Map(rows.map(([key, stamp]) => [text(key).slice(prefix.length + 1), stamp]));
    return { row, stamps, composer: composerRecord(id, row, requestContextOf(db, id)) };
  });
  const inline = asFieldsList(row.conversation);
  if (stamps.size + inline.length === 0) return;
  yield { key: id, stamp: JSON.stringify(composer), load: () => composer };

  // Until April 2025 the bubbles were in the composer's own row.
  for (const [at, bubble] of inline.entries()) {
    const load = () => bubbleRecord(id, bubble, () => undefined);
    yield { key: `${id}/${at}`, stamp: `${JSON.stringify(bubble).length}`, load };
  }

  const children = new Set(asList(row.subagentComposerIds).flatMap((child) => asText(child) ?? []));
  const shown = shownIdsOf(row);
  const bubbleIds = shown.length > 0 || inline.length > 0 ? shown : [...stamps.keys()];
  const keys = bubbleIds.map((bubbleId) => `${prefix}:${bubbleId}`);
  const rowOf = batchedRows(path, keys);
  for (const [at, bubbleId] of bubbleIds.entries()) {
    let child: string | undefined;
    const load = () => {
      const bubble = rowOf(at);
      child = childOf(bubble);
      return bubbleRecord(id, bubble, (key) => readDatabase(path, (db) => valueAt(db, key)));
    };
    const stamp = stamps.get(bubbleId);
    if (stamp) yield { key: `${id}/${bubbleId}`, stamp, load };
    if (child && children.has(child)) yield* recordsOf(path, child, visited);
  }
  for (const child of children) yield* recordsOf(path, child, visited);
}
