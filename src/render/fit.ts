import stringWidth from "string-width";
import { ELLIPSIS, graphemes } from "../text/truncate.js";
import type { Line, Span } from "./line.js";

/** With less room than this, wrapping would do more harm than running on. */
const MIN_COLUMNS = 16;
const TAB = "    ";

/** Wraps or cuts each line, as it asks, to a screen's width. */
export function fitLines(lines: readonly Line[], columns: number): Line[] {
  return lines.flatMap((line) => {
    const hanging = line.indent + (line.marker?.text.length ?? 0);
    const room = columns - hanging;
    if (!line.overflow || room < MIN_COLUMNS) return line;
    const spans = line.spans.map(({ text, style }) => ({ text: text.replaceAll("\t", TAB), style }));
    const [first] = spans;
    if (!first || stringWidth(spans.map((each) => each.text).join("")) <= room) return { ...line, spans };
    if (line.overflow === "cut" || spans.length > 1) return { ...line, spans: cut(spans, room) };

    // A list item's own indentation and bullet carry over to the rows that it wraps into.
    const inset = Math.min(/^ *([-*+] |\d+\. )?/.exec(first.text)?.[0].length ?? 0, room - MIN_COLUMNS);
    return wrap(first.text.slice(inset), room - inset).map((text, row) =>
      row === 0
        ? { ...line, spans: [{ ...first, text: first.text.slice(0, inset) + text }] }
        : { indent: hanging + inset, spans: [{ ...first, text }] },
    );
  });
}

function cut(spans: Span[], room: number): Span[] {
  const kept: Span[] = [];
  let left = room - 1;
  for (const { text, style } of spans) {
    let head = "";
    for (const cluster of graphemes(text)) {
      left -= stringWidth(cluster);
      if (left < 0) return [...kept, { text: head + ELLIPSIS, style }];
      head += cluster;
    }
    kept.push({ text, style });
  }
  return kept;
}

/** Breaks at spaces, and between the characters of a word that is longer than a row, as Chinese sentences are. */
function wrap(text: string, room: number): string[] {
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
  for (const [piece, word = ""] of text.matchAll(/([^ ]{1,1000}|(?= )) */g)) {
    const width = stringWidth(word);
    if (width <= room) place(piece, width, piece.length - word.length);
    else for (const cluster of graphemes(piece)) place(cluster, stringWidth(cluster));
  }
  return [...rows, row.trimEnd()];
}
