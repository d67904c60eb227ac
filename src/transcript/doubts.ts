import { formatList, plural } from "../text/format.js";

/** What a log has so much of that any answer about it may be wrong, with how many of each. */
export interface Doubts {
  /** Records of an unknown type that seem to hold a part of the conversation. */
  records?: number;
  /** Commands' outputs of an unknown shape. */
  outputs?: number;
  /** Replies without a count of their tokens. */
  usage?: number;
  /** Calls without a result, after which the conversation went on. */
  results?: number;
}

const WORDS: Record<keyof Doubts, [noun: string, fault: string, effect: string]> = {
  records: ["record", "of an unknown type", "parts may be missing"],
  outputs: ["output", "of an unknown shape", "failures may be missed"],
  usage: ["response", "without a count of tokens", "the cost may be too low"],
  results: ["call", "without a result", "failures may be missed"],
};
const KINDS = Object.keys(WORDS) as (keyof Doubts)[];

export function sumOfDoubts(all: (Doubts | undefined)[]): Doubts | undefined {
  let sum: Doubts | undefined;
  for (const doubts of all) {
    if (!doubts) continue;
    sum ??= {};
    for (const kind of KINDS) if (doubts[kind]) sum[kind] = (sum[kind] ?? 0) + doubts[kind];
  }
  return sum;
}

/** `12 records of an unknown type, so parts may be missing`. */
export function describeDoubts(doubts: Doubts): string {
  const found = KINDS.filter((kind) => doubts[kind]);
  const faults = found.map((kind) => `${plural(doubts[kind] ?? 0, WORDS[kind][0])} ${WORDS[kind][1]}`);
  return `${formatList(faults)}, so ${formatList([...new Set(found.map((kind) => WORDS[kind][2]))])}`;
}

/** `session` is what names it in a shell. Without it, the reader has no log to ask about. */
export function doubtLine(doubts: Doubts, session?: string): string {
  return `this session has ${describeDoubts(doubts)}${session ? `. See: toolreel doctor ${session}` : ""}`;
}
