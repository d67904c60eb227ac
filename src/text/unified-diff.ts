import { structuredPatch } from "diff/lib/patch/create.js";

const CONTEXT_LINES = 3;
/** Past this many changed lines, a diff is not worth its time, and shows all that lies between them as replaced. */
const MAX_EDIT_LENGTH = 2000;

/** The hunks of a unified diff, without file headers. Empty if the texts are equal. */
export function unifiedDiff(wholeBefore: string, wholeAfter: string): string {
  if (wholeBefore === wholeAfter) return "";
  const { before, after, linesSkipped } = withoutCommonEnds(wholeBefore, wholeAfter);
  const patch = structuredPatch("", "", before, after, "", "", {
    context: CONTEXT_LINES,
    maxEditLength: MAX_EDIT_LENGTH,
  });
  const range = (start: number, count: number) => `${linesSkipped + (count === 0 ? start - 1 : start)},${count}`;
  return (patch?.hunks ?? [replacingAll(before, after)])
    .map(
      (hunk) =>
        `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join("\n")}\n`,
    )
    .join("");
}

/** Most edits are small beside their file, and splitting all of it into lines would take most of the time. */
function withoutCommonEnds(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  let tail = 0;
  while (
    tail < shorter - start &&
    before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail)
  )
    tail++;

  // Back to whole lines, with their context.
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    const from = line === 0 ? start - 1 : start - 2;
    start = from < 0 ? 0 : before.lastIndexOf("\n", from) + 1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  let linesSkipped = 0;
  for (let at = 0; at < start; at = before.indexOf("\n", at) + 1) linesSkipped++;
  return {
    before: before.slice(start, end),
    after: after.slice(start, after.length - (before.length - end)),
    linesSkipped,
  };
}

function replacingAll(before: string, after: string) {
  const [removed = [], added = []] = [before, after].map((text) => (text ? text.replace(/\n$/, "").split("\n") : []));
  const side = (sign: string, lines: string[], text: string) =>
    lines.map((line) => sign + line).concat(text && !text.endsWith("\n") ? "\\ No newline at end of file" : []);
  const lines = side("-", removed, before).concat(side("+", added, after));
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}
