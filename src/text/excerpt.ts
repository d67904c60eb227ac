import { sanitize } from "./sanitize.js";
import { ELLIPSIS, truncate } from "./truncate.js";

/** Drops the blank lines at both ends, and keeps the first line's indentation. */
function trimBlankLines(text: string): string {
  const trimmed = text.trimEnd();
  const firstWord = trimmed.length - trimmed.trimStart().length;
  return firstWord === 0 ? trimmed : trimmed.slice(trimmed.lastIndexOf("\n", firstWord) + 1);
}

/** All of a text, safe to print and without blank lines around it. */
export function wholeText(text: string): string {
  return trimBlankLines(sanitize(text));
}

const PREVIEW_LINE_LENGTH = 200;
const LONG_LINE = /^[^\n]{201,}/gm;
/** The first four lines of a text that has a sixth. */
const FOUR_OF_MANY = /^((?:[^\n]*\n){4})[^\n]*\n/;

/** The start of a text: up to five lines whole, or the first four and an ellipsis. */
export function preview(text: string): string {
  const start = shorten(trimBlankLines(text));
  // Making it safe can turn carriage returns into lines, or leave lines blank.
  const shown = sanitize(start) === start ? start : shorten(wholeText(text));
  return shown.length > PREVIEW_LINE_LENGTH ? shown.replace(LONG_LINE, cutLine) : shown;
}

function shorten(text: string): string {
  const match = FOUR_OF_MANY.exec(text);
  return match ? match[1] + ELLIPSIS : text;
}

function cutLine(line: string): string {
  return truncate(line, PREVIEW_LINE_LENGTH);
}
