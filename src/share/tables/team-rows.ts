// Reads a destination's rows, each once, without DuckDB and with only a file's rows in memory.
import type { Row, TableName } from "../../sessions/tables/columns.js";
import { eachOnce } from "./copies.js";
import { DestinationError } from "./destination.js";
import { readRows } from "./partition.js";
import type { Snapshot } from "./snapshot.js";

const FOR_EVERY_ROW = ["id", "session_key", "agent", "machine", "time", "fullness", "session_start", "pushed_at"];

export async function forEachRow<Table extends TableName>(
  { folder, files, onProgress }: Snapshot,
  table: Table,
  columns: (keyof Row<Table> & string)[],
  visit: (row: Row<Table>) => void,
): Promise<void> {
  async function* filesWith(wanted: string[]) {
    const names = files[table] ?? [];
    for (const [at, name] of names.entries()) {
      onProgress?.(() => `Reading ${table}… file ${at + 1} of ${names.length}`);
      const bytes = await folder.read(name);
      if (!bytes) throw new DestinationError(`${folder.address}/${name} has gone`);
      yield await readRows(folder, table, name, bytes, wanted);
    }
  }
  const ids: Float64Array[] = [];
  for await (const rows of filesWith(["id"])) ids.push(Float64Array.from(rows, ({ id }) => id));
  const repeated = repeatedAmong(ids);

  const copies: Row<Table>[] = [];
  for await (const rows of filesWith([...FOR_EVERY_ROW, ...columns])) {
    for (const row of rows) {
      if (repeated.has(row.id)) copies.push(row);
      else visit(row);
    }
  }
  for (const row of eachOnce(table, copies)) visit(row);
}

function repeatedAmong(lists: Float64Array[]): Set<number> {
  const all = new Float64Array(lists.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const list of lists) {
    all.set(list, filled);
    filled += list.length;
  }
  return new Set(all.sort().filter((id, at) => id === all[at + 1]));
}
