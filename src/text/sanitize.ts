// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job

/** Control characters but for tab and newline, and the marks that reorder text on screen. */
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;

const CONTROL_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/;
const CONTROL_STRING = /\x1b[\]PX^_][^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)/;
const SHORT_ESCAPE = /\x1b[()#%]?[0-~]/;
const REMOVED = new RegExp(
  [CONTROL_SEQUENCE, CONTROL_STRING, SHORT_ESCAPE, UNSAFE].map((r) => r.source).join("|"),
  "g",
);

/** Text that a terminal can only print. A carriage return becomes a newline, so that it overwrites nothing. */
export function sanitize(text: string): string {
  return UNSAFE.test(text) ? text.replace(/(?<!\r)\r+\n?/g, "\n").replace(REMOVED, "") : text;
}

/** Safe text on a single line. */
export function oneLine(text: string): string {
  if (!/[^ -~]/.test(text)) return text.trim();
  const safe = sanitize(text).trim();
  return /[\n\t\u2028\u2029]/.test(safe) ? safe.replace(/\s+/g, " ") : safe;
}
