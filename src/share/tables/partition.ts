// Adds rows to one machine's files of one table and month, with no lock.
// A file is removed only after another that has all its rows is in place, so pushes that overlap lose nothing.
import { type CommonRow, cellsOf, type Row, storedColumns, type TableName } from "../../sessions/tables/columns.js";
import { groupBy } from "../../text/groups.js";
import { contentColumns, eachOnce, fullnessOf, hasContent, withoutSummedUp } from "./copies.js";
import { type Destination, DestinationError } from "./destination.js";
import { isTableFile, newFileName } from "./layout.js";
import { decodeRows, encodeRows } from "./parquet.js";

/** A file of this size is left alone by a push of a few rows, so no push costs more as the month goes on. */
const SETTLED_BYTES = 4 * 2 ** 20;

export interface Added {
  /** Those that were new to the destination, or had changed. */
  rows: number;
  bytes: number;
}

/** `prefix` starts the names of the machine's files there. `cut` has the keys of the sessions that a filter took only a part of. */
export async function addRows<Table extends TableName>(
  destination: Destination,
  table: Table,
  prefix: string,
  fresh: Row<Table>[],
  cut: ReadonlySet<number>,
): Promise<Added> {
  const listed = (await destination.list(prefix)).filter(({ name }) => isTableFile(name));
  const hasSettled = listed.some(({ size }) => size >= SETTLED_BYTES);
  // A push of as many rows, such as one after a change of prices, pays little more to merge it too.
  const limit = Math.max(SETTLED_BYTES, hasSettled ? 2 * encodeRows(table, fresh).length : 0);
  const small = listed.filter(({ size }) => size < limit);
  const files: { name: string; rows: Row<Table>[] }[] = [];
  for (const { name } of small) {
    // If it has gone, another push has just merged it.
    const bytes = await destination.read(name);
    if (bytes) files.push({ name, rows: await readRows(destination, table, name, bytes) });
  }
  const whole = fresh.filter(({ session_key }) => !cut.has(session_key));
  // File by file, as a killed push leaves one with the sum and one without.
  const old = files.flatMap(({ rows }) =>
    table === "responses" ? (withoutSummedUp(rows, whole) as typeof rows) : rows,
  );
  const { rows, changed } = old.length > 0 ? merged(table, old, fresh) : { rows: fresh, changed: fresh.length };
  if (changed === 0 && files.length === 1) return { rows: 0, bytes: 0 };

  const bytes = encodeRows(table, rows);
  await destination.write(newFileName(prefix), bytes);
  for (const { name } of files) await destination.remove(name);
  return { rows: changed, bytes: bytes.length };
}

export function readRows<Table extends TableName>(
  { address }: Destination,
  table: Table,
  name: string,
  bytes: Uint8Array,
  columns?: readonly string[],
): Promise<Row<Table>[]> {
  return decodeRows(table, bytes, columns).catch((error: Error) => {
    throw new DestinationError(
      `${address}/${name} is damaged (${error.message}). Move it away, and run push --again on the machine that it is named for.`,
    );
  });
}

function merged<Table extends TableName>(table: Table, old: Row<Table>[], fresh: Row<Table>[]) {
  const columns = storedColumns(table);
  const isSame = (a: CommonRow, b: CommonRow) =>
    columns.every(({ name }) => (cellsOf(a)[name] ?? null) === (cellsOf(b)[name] ?? null));
  const known = groupBy(old, ({ id }) => id);
  const news = fresh.filter((row) => {
    const copies = known.get(row.id)?.filter(({ session_key }) => session_key === row.session_key) ?? [];
    const before = copies.find(({ time }) => time === row.time) ?? copies[0];
    if (!before) return true;
    row.pushed_at = before.pushed_at;
    if (!hasContent(table, row))
      for (const { name } of contentColumns(table)) cellsOf(row)[name] = cellsOf(before)[name];
    row.fullness = fullnessOf(table, row);
    return !isSame(row, before);
  });
  const isNew = new Set(news);
  const rows = eachOnce(table, [...news, ...old]).sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  return { rows, changed: rows.filter((row) => isNew.has(row)).length };
}
