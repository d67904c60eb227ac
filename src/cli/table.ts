import { type Paragraph, paragraphsToText, type Span, type Style, span } from "../render/paragraph.js";
import { oneLine } from "../text/sanitize.js";
import { fittingLength, widthOf } from "../tui/terminal/width.js";
import type { Output } from "./output.js";

const GAP = 2;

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

  const barRoom = share && output.isTerminal ? Math.min(30, room() - GAP) : 0;
  const line = (cellOf: (column: (typeof columns)[number]) => Span, bar = ""): Paragraph => {
    const spans = columns.flatMap((column, position) => {
      const cell = cellOf(column);
      const text = cutToWidth(cell.text, column.width);
      const padding = " ".repeat(Math.max(0, column.width - widthOf(text)));
      const isLast = position === columns.length - 1 && !bar;
      return [
        span((position > 0 ? " ".repeat(GAP) : "") + (column.isNumber ? padding : "")),
        span(text, cell.style),
        span(column.isNumber || isLast ? "" : padding),
      ];
    });
    return { indent: 0, spans: bar ? [...spans, span(" ".repeat(GAP)), span(bar, "hunk")] : spans };
  };
  const lines = body.map((row, at) =>
    line(
      ({ cells, style }) => span(cells[at] ?? "", row === total ? "strong" : style?.(row)),
      barRoom >= 5 && row !== total ? barOf((share?.(row) || 0) * barRoom) : "",
    ),
  );
  output.write(
    paragraphsToText([line(({ heading }) => span(heading, "dim")), ...lines], output.color).replace(/ +$/gm, ""),
  );
}

function barOf(length: number): string {
  const eighths = length > 0 ? Math.max(1, Math.round(length * 8)) : 0;
  return "█".repeat(eighths >> 3) + "▏▎▍▌▋▊▉".charAt((eighths % 8) - 1);
}
