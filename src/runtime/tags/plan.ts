import { formatCount, plural } from "../../text/format.js";
import { TagScanner } from "./scanner.js";
import type { TagOptions, TagUse } from "./types.js";

const MAX_CALLS = 1000;
/** Unlike calls, these count each edit of one file, and each mistake. */
const MAX_TAGS = 50_000;
const MAX_MISTAKES = 20;

export type PlannedCall = { id: string } & (TagUse | { name: "Run"; input: { code: string } });

/** Plain JSON data. */
export interface Plan {
  calls: PlannedCall[];
  /** What the model must be told besides the results. */
  notes: string[];
}

/** The ordinary calls for a whole reply, in order: all its tags, and its first `<run>` block. */
export function planReply(text: string, makeId: () => string, options: TagOptions = {}): Plan {
  const scanner = new TagScanner({ ...options, maxKept: MAX_TAGS });
  scanner.push(text);
  const { calls, runs, diagnostics } = scanner.end();
  if (scanner.tagCount > MAX_TAGS) {
    return { calls: [], notes: [`Nothing was run: the reply has over ${formatCount(MAX_TAGS)} tags.`] };
  }
  if (calls.length > MAX_CALLS) {
    const counts = `${plural(calls.length, "call")}, and the limit is ${formatCount(MAX_CALLS)}`;
    return { calls: [], notes: [`Nothing was run: the reply has ${counts}.`] };
  }

  const firstRun = runs.slice(0, 1).map(({ code, span }) => ({ name: "Run" as const, input: { code }, span }));
  const ordered = [...calls, ...firstRun].sort((a, b) => a.span.start - b.span.start);

  const mistakes = [...new Set(diagnostics.map(({ message }) => message))];
  const notes = mistakes.slice(0, MAX_MISTAKES);
  if (mistakes.length > MAX_MISTAKES) notes.push(`${plural(mistakes.length - MAX_MISTAKES, "more tag")} had mistakes.`);
  if (runs.length > 1) {
    const ignored = `${plural(runs.length - 1, "later block")} ${runs.length > 2 ? "were" : "was"} ignored`;
    notes.push(`Only the first <run> block of a reply runs: ${ignored}.`);
  }
  return { calls: ordered.map(({ name, input }) => ({ id: makeId(), name, input }) as PlannedCall), notes };
}
