// Turns sessions into rows, a part at a time, so that memory does not grow with the logs.
import { readTranscript } from "../../agents/reading/read-transcript.js";
import type { History } from "../../history/history.js";
import { type Filters, isInRange } from "../../sessions/filters.js";
import { type CommonRow, emptyTables, type Row, type TableName, type Tables } from "../../sessions/tables/columns.js";
import type { SessionRevision } from "../../sessions/tables/sessions.js";
import { addTexts } from "../../sessions/tables/texts.js";
import { LogError } from "../../sources/errors.js";
import { HeapFull, requireHeap } from "../../storage/heap.js";
import { groupBy } from "../../text/groups.js";
import type { Block } from "../../transcript/blocks.js";
import type { Exported } from "../exported.js";
import type { RedactionOptions } from "../redact/redactor.js";
import { eachOnce, fullnessOf } from "./copies.js";
import { monthOf, partitionOf } from "./layout.js";
import { isTime } from "./parquet.js";

/** The size of the logs whose rows are held at once. */
const BATCH_BYTES = { facts: 512 * 2 ** 20, texts: 32 * 2 ** 20 };
const BATCH_SESSIONS = 20_000;

export type Source = Awaited<ReturnType<History["tables"]>>;

export interface BatchOptions {
  /** Content is kept only if `texts` is among them, or there is no `redaction`. */
  tables: readonly TableName[];
  filters: Filters;
  machine: string;
  /** Missing for rows that stay on this machine. */
  redaction?: RedactionOptions;
  /** A log that cannot be read for its texts is left out. */
  onUnreadable(message: string): void;
}

export interface Part<Table extends TableName = TableName> {
  table: Table;
  /** Its folder in the layout. */
  partition: string;
  rows: Row<Table>[];
}

export async function* batchesOf(source: Source, sessions: SessionRevision[], options: BatchOptions) {
  const { tables: wanted, filters, redaction } = options;
  const withTexts = wanted.includes("texts");
  // A query on this machine redacts nothing, and need not load the rules.
  const Privacy = redaction && (await import("./privacy.js")).Privacy;
  for (const batch of inBatches(sessions, withTexts ? BATCH_BYTES.texts : BATCH_BYTES.facts)) {
    const tables = emptyTables();
    let isWhole = true;
    const cut = new Set<number>();
    const keys = batch.map(({ key }) => key);
    for (const each of await source.read(keys, wanted)) {
      try {
        const whole = withTexts ? await readAll(each.logs) : undefined;
        const privacy = redaction && Privacy && new Privacy(each.session, redaction, whole);
        addTexts(each, privacy?.blocks ?? whole?.blocks ?? [], filters);
        privacy?.apply(each.tables);
      } catch (error) {
        if (!(error instanceof LogError || error instanceof HeapFull)) throw error;
        options.onUnreadable(error.message);
        isWhole = false;
        continue;
      }
      const { start, end } = each.session;
      if (filters.model !== undefined || !isInRange(start, filters) || !isInRange(end, filters))
        for (const { id } of each.tables.sessions) cut.add(id);
      for (const table of wanted) for (const row of each.tables[table]) (tables[table] as CommonRow[]).push(row);
    }
    yield { sessions: batch, isWhole, cut, parts: wanted.flatMap((table) => partsOf(table, tables, options.machine)) };
  }
}

/** Most subagents' logs are read with their parent's, but not all, and nor are a session's other copies. */
async function readAll([main = "", ...others]: string[]): Promise<Exported> {
  const { session, blocks } = await readTranscript(main);
  const nameOf = ({ id, time }: Block) => `${id} ${time}`;
  const known = new Set(blocks.map(nameOf));
  for (const log of others) {
    for (const block of (await readTranscript(log)).blocks) if (!known.has(nameOf(block))) blocks.push(block);
  }
  // As it was read, as it is redacted, and as rows.
  requireHeap(`the text of ${main}`, { copies: 3 });
  return { session, blocks, usage: [] };
}

function partsOf<Table extends TableName>(table: Table, tables: Tables, machine: string): Part<Table>[] {
  const now = Date.now();
  const rows = tables[table] as Row<Table>[];
  for (const row of rows) {
    row.machine = machine;
    row.pushed_at = now;
    row.fullness = fullnessOf(table, row);
  }
  const months = groupBy(eachOnce(table, rows), ({ time, session_start }) =>
    monthOf([time, session_start].find(isTime) ?? 0),
  );
  return Array.from(months, ([month, rows]) => ({ table, partition: partitionOf(table, month), rows }));
}

function* inBatches(sessions: SessionRevision[], limit: number): Generator<SessionRevision[]> {
  let [batch, bytes] = [[] as SessionRevision[], 0];
  for (const session of sessions) {
    if (batch.length > 0 && (bytes + session.bytes > limit || batch.length === BATCH_SESSIONS)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(session);
    bytes += session.bytes;
  }
  if (batch.length > 0) yield batch;
}
