import { parquetReadObjects } from "hyparquet";
import { type ColumnSource, parquetWriteBuffer } from "hyparquet-writer";
import {
  type Cell,
  type ColumnType,
  type CommonRow,
  cellsOf,
  type Row,
  storedColumns,
  type TableName,
} from "../../sessions/tables/columns.js";

const ROWS_IN_A_GROUP = 100_000;
/** Trying a dictionary for these would be wasted. */
const SELDOM_REPEATED = new Set(["id", "time", "block_id", "call_id", "text"]);
/** Past the year 9999 or before the year 1, engines disagree. */
const [FIRST_TIME, LAST_TIME] = [Date.parse("0001-01-01"), Date.parse("9999-12-31")];

/** A damaged log can have any number, and one that its column cannot hold is unknown. */
const FORMS: Record<ColumnType, [type: ColumnSource["type"], write: (cell: never) => unknown]> = {
  VARCHAR: ["STRING", (text: string) => text],
  BOOLEAN: ["BOOLEAN", (flag: boolean) => flag],
  DOUBLE: ["DOUBLE", (number: number) => (Number.isFinite(number) ? number : null)],
  BIGINT: ["INT64", (number: number) => (Math.abs(number) < 2 ** 63 ? BigInt(Math.round(number)) : null)],
  TIMESTAMP: ["TIMESTAMP", (time: number) => (isTime(time) ? BigInt(Math.round(time)) : null)],
};

export const isTime = (time: Cell): time is number =>
  typeof time === "number" && time >= FIRST_TIME && time < LAST_TIME;

export function encodeRows(table: TableName, rows: readonly CommonRow[]): Uint8Array {
  const columnData = storedColumns(table).map(({ name, type }): ColumnSource => {
    const [stored, write] = FORMS[type];
    // Most columns repeat a value for a whole session.
    let [before, written]: [Cell, unknown] = [null, null];
    const data = rows.map((row) => {
      const cell = cellsOf(row)[name] ?? null;
      if (cell !== before) written = cell === null ? null : write(cell as never);
      before = cell;
      return written;
    });
    // The least and the greatest of a text or of a hash let no query skip a file.
    return {
      name,
      type: stored,
      data,
      statistics: name === "time",
      encoding: SELDOM_REPEATED.has(name) ? "PLAIN" : undefined,
    };
  });
  return new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: ROWS_IN_A_GROUP, createdBy: "toolreel" }));
}

/** All columns, or those that are named. */
export async function decodeRows<Table extends TableName>(
  table: Table,
  bytes: Uint8Array,
  names?: readonly string[],
): Promise<Row<Table>[]> {
  const columns = storedColumns(table).filter(({ name }) => names?.includes(name) ?? true);
  const rows = await parquetReadObjects({
    file: new Uint8Array(bytes).buffer,
    columns: columns.map(({ name }) => name),
    parsers: { timestampFromMilliseconds: Number },
  });
  for (const { name, type } of columns) {
    if (type === "BIGINT") for (const row of rows) row[name] = row[name] === null ? null : Number(row[name]);
  }
  return rows as Row<Table>[];
}
