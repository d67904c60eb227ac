import { sanitize } from "../text/sanitize.js";
import { ELLIPSIS, graphemes } from "../text/truncate.js";
import type { Paragraph, Span } from "./paragraph.js";

/** With less room than this, wrapping would do more harm than running on. */
const MIN_COLUMNS = 16;
const TAB = "    ";

/** The columns that a text takes. Passed in, because its tables are slow to load and only a terminal needs them. */
export type WidthOf = (text: string) => number;

/** Wraps or cuts the lines of each paragraph, as it asks, to a screen's width. */
export function fitParagraphs(paragraphs: readonly Paragraph[], columns: number, widthOf: WidthOf): Paragraph[] {
  return paragraphs.map((paragraph) => {
    const room = columns - paragraph.indent - (paragraph.marker?.text.length ?? 0);
    if (!paragraph.overflow || room < MIN_COLUMNS) return paragraph;
    const spans = paragraph.spans.map(({ text, style }) => ({ text: sanitize(text).replaceAll("\t", TAB), style }));
    const [only] = spans;
    // Several spans make one line, such as a call's title.
    if (!only || spans.length > 1) return { ...paragraph, spans: cut(spans, room, widthOf) };
    const fit = (text: string) =>
      paragraph.overflow === "cut" ? cut([{ ...only, text }], room, widthOf)[0]?.text : wrap(text, room, widthOf);
    return { ...paragraph, spans: [{ ...only, text: only.text.split("\n").map(fit).join("\n") }] };
  });
}

function cut(spans: Span[], room: number, widthOf: WidthOf): Span[] {
  if (widthOf(spans.map(({ text }) => text).join("")) <= room) return spans;
  const kept: Span[] = [];
  let left = room - 1;
  for (const { text, style } of spans) {
    let head = "";
    for (const cluster of graphemes(text)) {
      left -= widthOf(cluster);
      if (left < 0) return [...kept, { text: head + ELLIPSIS, style }];
      head += cluster;
    }
    kept.push({ text, style });
  }
  return kept;
}

/** Breaks at spaces, and between the characters of a word that is longer than a row, as Chinese sentences are. */
function wrap(line: string, columns: number, widthOf: WidthOf): string {
  // A list item's own indentation and bullet carry over to the rows that it wraps into.
  const inset = Math.min(/^ *([-*+] |\d+\. )?/.exec(line)?.[0].length ?? 0, columns - MIN_COLUMNS);
  const room = columns - inset;
  const rows: string[] = [];
  let row = "";
  let used = 0;
  const place = (piece: string, width: number, trailing = 0) => {
    if (used + width > room && row) {
      rows.push(row.trimEnd());
      row = "";
      used = 0;
    }
    row += piece;
    used += width + trailing;
  };
  for (const [piece, word = ""] of line.slice(inset).matchAll(/([^ ]{1,1000}|(?= )) */g)) {
    const width = widthOf(word);
    if (width <= room) place(piece, width, piece.length - word.length);
    else for (const cluster of graphemes(piece)) place(cluster, widthOf(cluster));
  }
  return line.slice(0, inset) + [...rows, row.trimEnd()].join(`\n${" ".repeat(inset)}`);
}
