import { sanitize } from "./sanitize.js";
import { ELLIPSIS, truncate } from "./truncate.js";

/** Drops the blank lines at both ends, and keeps the first line's indentation. */
function trimBlankLines(text: string): string {
  const firstWord = text.search(/\S/);
  return firstWord < 0 ? "" : text.slice(text.lastIndexOf("\n", firstWord) + 1).trimEnd();
}

/** All lines of a text, safe to print. Blank text has none. */
export function allLines(text: string): string[] {
  const trimmed = trimBlankLines(sanitize(text));
  return trimmed ? trimmed.split("\n") : [];
}

const PREVIEW_LINES = 5;
const PREVIEW_LINE_LENGTH = 200;

/** The start of a text: up to five lines whole, or the first four and an ellipsis. Never scans a large text through. */
export function previewLines(text: string): string[] {
  const trimmed = trimBlankLines(text);
  let end = -1;
  for (let count = 0; count <= PREVIEW_LINES && end < trimmed.length; count++) {
    end = trimmed.indexOf("\n", end + 1);
    if (end < 0) end = trimmed.length;
  }
  const lines = allLines(trimmed.slice(0, end));
  const isCut = lines.length > PREVIEW_LINES || end < trimmed.length;
  if (isCut) {
    while (lines.length < PREVIEW_LINES) lines.push("");
    lines.splice(PREVIEW_LINES - 1, lines.length, ELLIPSIS);
  }
  return lines.map((line) => truncate(line, PREVIEW_LINE_LENGTH));
}
