// The agent's diffs come from splitting a file at each line end. So what follows the last one is a row too, even if it is empty.
import { type Hunk, hunkText } from "../shared/hunks.js";

const HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const NO_LINE_END = "\\ No newline at end of file";

/** Each file's hunks, by its path less the first slash. */
export function hunksByFile(diff: string): Map<string, Hunk[]> {
  const files = new Map<string, Hunk[]>();
  let hunks: Hunk[] = [];
  for (const row of diff.split("\n")) {
    const header = HEADER.exec(row);
    if (row.startsWith("diff --git ")) hunks = [];
    else if (header) hunks.push({ oldStart: Number(header[1]), newStart: Number(header[2]), rows: [] });
    else if (hunks.length === 0 && row.startsWith("+++ b/")) files.set(row.slice("+++ b/".length), hunks);
    else if (/^[ +-]/.test(row)) hunks.at(-1)?.rows.push(row);
  }
  return files;
}

/** As `diff -u` would have written them. */
export function unifiedHunks(hunks: Hunk[]): string {
  return hunks
    .map((hunk, at) => hunkText(at === hunks.length - 1 ? { ...hunk, rows: withTrueEnd(hunk.rows) } : hunk))
    .join("");
}

function withTrueEnd(logged: string[]): string[] {
  // It may or may not be the file's end, and a diff is as true without it.
  if (logged.at(-1)?.startsWith(" ")) return logged.slice(0, -1);
  const lastKept = logged.findLastIndex((row) => row.startsWith(" "));
  const changed = logged.slice(lastKept + 1);
  // Where only one side goes on, the other ended in the last line that was kept.
  const isOneSided = lastKept >= 0 && changed.every((row) => row[0] === changed[0]?.[0]);
  const start = isOneSided ? lastKept : lastKept + 1;
  const side = (sign: string) => {
    const rows = logged.slice(start).flatMap((row) => (row[0] === " " || row[0] === sign ? sign + row.slice(1) : []));
    return rows.length === 0 || rows.at(-1) === sign ? rows.slice(0, -1) : [...rows, NO_LINE_END];
  };
  return [...logged.slice(0, start), ...side("-"), ...side("+")];
}
