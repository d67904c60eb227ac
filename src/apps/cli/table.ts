import { SGR, type Style } from "../../render/paragraph.js";
import { oneLine } from "../../text/sanitize.js";
import { fittingLength, widthOf } from "../shared/width.js";
import type { Output } from "./output.js";

const SPACING = "  ";
export const GAP = SPACING.length;

export interface Column<Row> {
  heading: string;
  text(row: Row): string;
  style?(row: Row): Style | undefined;
  isNumber?: boolean;
  /** It gives way, down to `min` columns, on a narrow screen. */
  flexible?: { min: number; max: number };
  /** On a screen that is narrower still, columns are left out, the highest number first. */
  spare?: number;
}

export function screenWidth(output: Output): number {
  return (output.isTerminal && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

export function cutToWidth(text: string, columns: number): string {
  return widthOf(text) <= columns ? text : `${text.slice(0, fittingLength(text, columns - 1))}…`;
}

/** Prints aligned columns. With `share`, a terminal that has the room also gets a bar of that length, from 0 to 1. */
export function printTable<Row>(
  output: Output,
  all: Column<Row>[],
  rows: Row[],
  { total, share }: { total?: Row; share?(row: Row): number } = {},
): void {
  const body = total ? [...rows, total] : rows;
  let columns = all.map((column) => {
    const cells = body.map((row) => oneLine(column.text(row)));
    const width = cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), column.heading.length);
    return { ...column, cells, width: Math.min(width, column.flexible?.max ?? width) };
  });
  const room = (widthOfColumn = (column: (typeof columns)[number]) => column.width) =>
    screenWidth(output) + GAP - columns.reduce((sum, column) => sum + widthOfColumn(column) + GAP, 0);
  for (const spare of columns.filter((column) => column.spare).sort((a, b) => (b.spare ?? 0) - (a.spare ?? 0))) {
    if (room(({ width, flexible }) => Math.min(width, flexible?.min ?? width)) < 0)
      columns = columns.filter((column) => column !== spare);
  }
  for (const column of columns.toReversed()) {
    if (column.flexible && room() < 0)
      column.width = Math.max(Math.min(column.width, column.flexible.min), column.width + room());
  }

  const { color } = output;
  const barRoom = share && output.isTerminal ? Math.min(30, room() - GAP) : 0;
  const paint = (text: string, style: Style | undefined) =>
    color && style && text ? `\x1b[${SGR[style]}m${text}\x1b[0m` : text;
  const printLine = (
    cellOf: (column: (typeof columns)[number]) => string,
    styleOf: (column: Column<Row>) => Style | undefined,
    bar = "",
  ) => {
    let line = "";
    for (const column of columns) {
      const text = cutToWidth(cellOf(column), column.width);
      const padding = " ".repeat(Math.max(0, column.width - widthOf(text)));
      const painted = paint(text, styleOf(column));
      line += (column.isNumber ? padding + painted : painted + padding) + SPACING;
    }
    output.write(`${(line + paint(bar, "hunk")).trimEnd()}\n`);
  };
  printLine(
    ({ heading }) => heading,
    () => "dim",
  );
  body.forEach((row, at) => {
    const bar = barRoom >= 5 && row !== total ? barOf((share?.(row) || 0) * barRoom) : "";
    printLine(
      ({ cells }) => cells[at] ?? "",
      ({ style }) => (row === total ? "strong" : style?.(row)),
      bar,
    );
  });
}

function barOf(length: number): string {
  const eighths = length > 0 ? Math.max(1, Math.round(length * 8)) : 0;
  return "█".repeat(eighths >> 3) + "▏▎▍▌▋▊▉".charAt((eighths % 8) - 1);
}
