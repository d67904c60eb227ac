import type { Json } from "@duckdb/node-api";
import type { QueryResult } from "../../../share/tables/duckdb.js";
import { csvLine } from "../../../text/csv.js";
import { formatCount } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { oneLine } from "../../../text/sanitize.js";
import { note, type Output } from "../output.js";
import { type Column, printTable } from "../table.js";
import type { SqlFlags } from "./flags.js";

/** A table is held in memory until its widths are known. */
const MAX_TABLE_ROWS = 10_000;
/** Cutting a cell short before it is measured saves the work on a whole output. */
const MAX_CELL_LENGTH = 2000;

export async function printResult(output: Output, { columns, rows }: QueryResult, flags: SqlFlags): Promise<void> {
  const names = columns.map(({ name }) => name);
  const kept: Json[][] = [];
  if (flags.csv) output.write(csvLine(names));
  for await (const chunk of rows) {
    for (const row of chunk) {
      if (flags.json) output.write(jsonLine(Object.fromEntries(names.map((name, at) => [name, row[at]]))));
      else if (flags.csv)
        output.write(csvLine(row.map((cell) => (cell === null || typeof cell === "number" ? cell : textOf(cell)))));
      else kept.push(row.map((cell) => (typeof cell === "string" ? shortened(cell) : cell)));
    }
    if (kept.length > MAX_TABLE_ROWS) break;
  }
  const isTable = !flags.json && !flags.csv;
  if (isTable) printRows(output, columns, kept.slice(0, MAX_TABLE_ROWS));
  output.flush();
  if (isTable && kept.length === 0) note("no rows");
  if (kept.length > MAX_TABLE_ROWS)
    note(`a table stops at ${formatCount(MAX_TABLE_ROWS)} rows. For all of them, add --csv or --json`);
}

const shortened = (text: string) =>
  text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH).toWellFormed()}…` : text;

const textOf = (cell: Json) => (typeof cell === "string" ? cell : JSON.stringify(cell));

function printRows(output: Output, columns: QueryResult["columns"], rows: Json[][]): void {
  const shown = columns.map(({ name, isNumber, isTime }, at): Column<Json[]> => {
    const decimals = isNumber ? decimalsFor(rows.map((row) => row[at])) : 0;
    return {
      heading: oneLine(name),
      isNumber,
      text: ({ [at]: cell = null }) => {
        if (typeof cell === "number") return decimals > 0 ? cell.toFixed(decimals) : `${cell}`;
        return cell === null ? "NULL" : isTime ? textOf(cell).replace(/T(.{8}).*Z/, " $1") : textOf(cell);
      },
      style: (row) => (row[at] === null ? "dim" : undefined),
      // An id is of no use unless it is whole.
      flexible:
        isNumber || isTime || name.endsWith("_id")
          ? undefined
          : { min: Math.max(16, name.length), max: MAX_CELL_LENGTH + 1 },
    };
  });
  printTable(output, shown, rows);
}

/** As many for the whole column, so that it lines up: two, or what its least number needs for two digits, up to six. */
function decimalsFor(cells: (Json | undefined)[]): number {
  const fractions = cells.filter((cell): cell is number => typeof cell === "number" && !Number.isInteger(cell));
  if (fractions.length === 0) return 0;
  const least = fractions.reduce((least, number) => Math.min(least, Math.abs(number)), 1);
  const exact = [1, 2, 3, 4].find((digits) => fractions.every((number) => Number(number.toFixed(digits)) === number));
  return Math.max(exact ?? 0, Math.min(6, Math.max(2, 1 - Math.floor(Math.log10(least)))));
}
