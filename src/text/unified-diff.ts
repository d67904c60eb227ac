import { structuredPatch } from "diff/lib/patch/create.js";

const CONTEXT_LINES = 3;
/** Past this many changed lines, a diff is not worth its time, and shows all that lies between them as replaced. */
const MAX_EDIT_LENGTH = 2000;

/** The hunks of a unified diff, without file headers. Empty if the texts are equal. */
export function unifiedDiff(wholeBefore: string, wholeAfter: string): string {
  if (wholeBefore === wholeAfter) return "";
  let { hunks, linesSkipped, isCoarse } = hunksOf(wholeBefore, wholeAfter, true);
  // A change can slide into the context that was kept, and git takes a hunk that ends in a change for the file's last.
  if (
    !isCoarse &&
    !hunks
      .at(-1)
      ?.lines.slice(-CONTEXT_LINES)
      .every((line) => line.startsWith(" "))
  )
    ({ hunks, linesSkipped } = hunksOf(wholeBefore, wholeAfter, false));
  const range = (start: number, count: number) => `${linesSkipped + (count === 0 ? start - 1 : start)},${count}`;
  return hunks
    .map(
      (hunk) =>
        `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join("\n")}\n`,
    )
    .join("");
}

function hunksOf(wholeBefore: string, wholeAfter: string, cutsEnd: boolean) {
  const { before, after, linesSkipped } = withoutCommonEnds(wholeBefore, wholeAfter, cutsEnd);
  const patch = structuredPatch("", "", before, after, "", "", {
    context: CONTEXT_LINES,
    maxEditLength: MAX_EDIT_LENGTH,
  });
  return { hunks: patch?.hunks ?? [replacingAll(before, after)], linesSkipped, isCoarse: !patch };
}

/** Most edits are small beside their file, and splitting all of it into lines would take most of the time. */
function withoutCommonEnds(before: string, after: string, cutsEnd: boolean) {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  let tail = 0;
  while (
    cutsEnd &&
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
  // Git needs context on both sides to place a hunk.
  const isShared = (at: number) => before.endsWith("\n") && after.endsWith("\n") && removed.at(at) === added.at(at);
  const hasRoom = Math.min(removed.length, added.length) > 2;
  const [head, tail] = [hasRoom && isShared(0) ? 1 : 0, hasRoom && isShared(-1) ? 1 : 0];
  const middle = (lines: string[]) => lines.slice(head, lines.length - tail);
  const lines = side(" ", removed.slice(0, head), "").concat(
    side("-", middle(removed), before),
    side("+", middle(added), after),
    side(" ", removed.slice(removed.length - tail), ""),
  );
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}
