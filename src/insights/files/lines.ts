/**
 * How far a logged line can be trusted. From `indentUnsure` up, a level also has the doubts of those above it.
 * `mayBeUnended` is for a file's last line, and is lowest because any other sight of that line settles it.
 */
export const TRUST = { unknown: 0, mayBeUnended: 1, indentUnsure: 2, lineEndUnsure: 3, exact: 4 } as const;
export type Trust = (typeof TRUST)[keyof typeof TRUST];

/** One line of a file, with its line end. */
export interface Line {
  text: string;
  trust: Trust;
}

export const UNKNOWN_LINE: Readonly<Line> = { text: "", trust: TRUST.unknown };

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const linesOf = (text: string, trust: Trust): Line[] => splitLines(text).map((text) => ({ text, trust }));

const withoutMarks = (text: string) => text.replace(/^\ufeff/, "").replace(/\r\n$/, "\n");

/** As in Claude Code's hunks. */
export const blurred = (text: string) =>
  withoutMarks(text)
    .replace(/\n$/, "")
    .replace(/^\t+/, (tabs) => "  ".repeat(tabs.length));

/** Whether both can be the same line. */
export function agree(a: Line, b: Line): boolean {
  const trust = Math.min(a.trust, b.trust);
  if (trust === TRUST.unknown || a.text === b.text) return true;
  if (trust <= TRUST.indentUnsure) return blurred(a.text) === blurred(b.text);
  return trust === TRUST.lineEndUnsure && withoutMarks(a.text) === withoutMarks(b.text);
}

export interface Hunk {
  /** From 0. */
  start: number;
  rows: { sign: string; line: Line }[];
}

/** No real file has more lines, and a log that says so must not fill our memory. */
export const MAX_LINES = 2_000_000;

export function parseHunks(diff: string, trust: Trust): Hunk[] | undefined {
  const hunks: Hunk[] = [];
  for (const row of splitLines(diff)) {
    const [header, start, count] = /^@@ -(\d+)(?:,(\d+))? /.exec(row) ?? [];
    const rows = hunks.at(-1)?.rows;
    const last = rows?.at(-1)?.line;
    if (header) hunks.push({ start: Math.max(0, Number(start) - (count === "0" ? 0 : 1)), rows: [] });
    else if (row.startsWith("\\") && last) last.text = last.text.replace(/\n$/, "");
    else if (/^[ +-]/.test(row)) rows?.push({ sign: row.charAt(0), line: { text: row.slice(1), trust } });
  }
  return hunks.length > 0 && hunks.every(({ start }) => start < MAX_LINES) ? hunks : undefined;
}
