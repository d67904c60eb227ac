import type { FileChange } from "../../transcript/blocks.js";

/** Lines that a change took out and put in, at one place of a file. */
export interface Hunk {
  removed: string[];
  added: string[];
}

export function hunksOf({ action, diff, replacements, content, before, after }: FileChange): Hunk[] {
  if (diff)
    return diff
      .split(/^@@.*/m)
      .filter(Boolean)
      .map((hunk) => {
        const lines = hunk.split("\n");
        const marked = (sign: string) => lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []));
        return { removed: marked("-"), added: marked("+") };
      });
  if (replacements) return replacements.map((each) => between(each.old, each.new));
  return [action === "delete" ? between(before ?? content ?? "", "") : between(before ?? "", after ?? content ?? "")];
}

function between(old: string, now: string): Hunk {
  const [before, after] = [old.split("\n"), now.split("\n")];
  return { removed: without(before, after), added: without(after, before) };
}

/** Each of `others` takes away one equal line. */
function without(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}

/** Longer lines are data, and would only slow the patterns down. */
export const matching = (lines: string[], pattern: RegExp) =>
  lines.filter((line) => line.length < 500 && pattern.test(line));

/** It only moved line breaks, with the commas that go with them. In Python indentation counts, but that is rare. */
export function onlyFormats({ removed, added }: Hunk): boolean {
  const [before, after] = [removed, added].map((lines) => lines.join("").replace(/[\s,]+/g, ""));
  return before === after && before !== "";
}
