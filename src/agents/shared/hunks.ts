// Unified diffs, from the ways in which agents record an edit. A row is a line with its sign, and without its line end.
import type { FileChange } from "../../transcript/blocks.js";

export interface Hunk {
  /** Where its first line is or would be, from 1, in the old text and in the new. */
  oldStart: number;
  newStart: number;
  rows: string[];
}

export function hunkText({ oldStart, newStart, rows }: Hunk): string {
  const range = (start: number, sign: string) => {
    const count = rows.filter((row) => row[0] === " " || row[0] === sign).length;
    return `${count > 0 ? start : Math.max(0, start - 1)},${count}`;
  };
  return [`@@ -${range(oldStart, "-")} +${range(newStart, "+")} @@`, ...rows, ""].join("\n");
}

/** Gathers numbered rows into hunks. A gap in the numbers starts a new one. */
export class NumberedHunks {
  readonly hunks: Hunk[] = [];
  /** The old text's line that comes after the rows so far. */
  nextOldLine = 1;
  /** How many lines the text has gained so far. */
  private growth = 0;

  /** An added line has its number in the new text, and any other its number in the old. */
  oldLineOf(sign: string, number: number): number {
    return sign === "+" ? number - this.growth : number;
  }

  add(sign: string, number: number, text: string): void {
    const oldStart = this.oldLineOf(sign, number);
    const current = oldStart === this.nextOldLine ? this.hunks.at(-1) : undefined;
    if (current) current.rows.push(sign + text);
    else this.hunks.push({ oldStart, newStart: oldStart + this.growth, rows: [sign + text] });
    this.nextOldLine = oldStart + Number(sign !== "+");
    this.growth += Number(sign === "+") - Number(sign === "-");
  }
}

/** A unified diff without the lines that name its file. Nothing if it has no hunk. */
export function hunksOfPatch(patch: unknown): string | undefined {
  const text = typeof patch === "string" ? patch : "";
  const start = text.search(/^@@ -\d/m);
  return start < 0 ? undefined : text.slice(start);
}

/** Whole lines that go in before a line, which counts from 1. */
export function insertion(path: string, line: number, text: string): FileChange {
  const rows = text.split(/\r?\n/).map((row) => `+${row}`);
  return { path, action: "update", diff: hunkText({ oldStart: line, newStart: line, rows }), fidelity: "line-ends" };
}
