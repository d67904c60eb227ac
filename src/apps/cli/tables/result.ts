import type { Json } from "@duckdb/node-api";
import type { QueryResult } from "../../../share/tables/duckdb.js";
import { csvLine } from "../../../text/csv.js";
import { formatCount } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { oneLine, sanitize } from "../../../text/sanitize.js";
import { widthOf } from "../../shared/width.js";
import { note, type Output } from "../output.js";
import { type Column, cutToWidth, GAP, printTable, screenWidth } from "../table.js";
import type { SqlFlags } from "./flags.js";

/** A table is held in memory until its widths are known. */
const MAX_TABLE_ROWS = 10_000;
/** Cutting a cell short before it is measured saves the work on a whole output. */
const MAX_CELL_LENGTH = 2000;
const MIN_TEXT_WIDTH = 16;

export async function printResult(output: Output, { columns, rows }: QueryResult, flags: SqlFlags): Promise<void> {
  const names = columns.map(({ name }) => name);
  const isTable = !flags.json && !flags.csv;
  if (isTable && names.join() === "explain_key,explain_value") return printPlans(output, rows);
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
  if (isTable) printRows(output, columns, kept.slice(0, MAX_TABLE_ROWS));
  output.flush();
  if (isTable && kept.length === 0) note("no rows");
  if (kept.length > MAX_TABLE_ROWS)
    note(`a table stops at ${formatCount(MAX_TABLE_ROWS)} rows. For all of them, add --csv or --json`);
}

/** `EXPLAIN` draws them, so their lines must stay. */
async function printPlans(output: Output, rows: QueryResult["rows"]): Promise<void> {
  for await (const chunk of rows)
    for (const [, plan = ""] of chunk) output.write(`${sanitize(textOf(plan)).trimEnd()}\n`);
  output.flush();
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
          : { min: Math.max(MIN_TEXT_WIDTH, name.length), max: MAX_CELL_LENGTH + 1 },
    };
  });
  if (rows.length === 0 || fitsScreen(output, shown, rows)) printTable(output, shown, rows);
  else printRecords(output, shown, rows);
}

function fitsScreen(output: Output, columns: Column<Json[]>[], rows: Json[][]): boolean {
  if (!output.isTerminal) return true;
  const leastWidths = columns.map(({ heading, text, flexible }) => {
    const widest = rows.reduce((most, row) => Math.max(most, widthOf(oneLine(text(row)))), heading.length);
    return Math.min(widest, flexible?.min ?? widest);
  });
  return leastWidths.reduce((sum, width) => sum + GAP + width) <= screenWidth(output);
}

/** A line for each value, as lines that wrap cannot be read. */
function printRecords(output: Output, columns: Column<Json[]>[], rows: Json[][]): void {
  const indent = Math.max(...columns.map(({ heading }) => widthOf(heading))) + GAP;
  const room = Math.max(MIN_TEXT_WIDTH, screenWidth(output) - indent);
  rows.forEach((row, at) => {
    if (at > 0) output.write("\n");
    for (const { heading, text, flexible } of columns) {
      const cell = oneLine(text(row));
      output.write(`${heading}${" ".repeat(indent - widthOf(heading))}${flexible ? cutToWidth(cell, room) : cell}\n`);
    }
  });
}

/** As many for the whole column, so that it lines up: two, or what its least number needs for two digits, up to six. */
function decimalsFor(cells: (Json | undefined)[]): number {
  const fractions = cells.filter((cell): cell is number => typeof cell === "number" && !Number.isInteger(cell));
  if (fractions.length === 0) return 0;
  const least = fractions.reduce((least, number) => Math.min(least, Math.abs(number)), 1);
  const exact = [1, 2, 3, 4].find((digits) => fractions.every((number) => Number(number.toFixed(digits)) === number));
  return Math.max(exact ?? 0, Math.min(6, Math.max(2, 1 - Math.floor(Math.log10(least)))));
}
