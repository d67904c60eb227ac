import type { SessionReport } from "../insights/session-report.js";
import type { PriceFields } from "../pricing/bill.js";
import type { Block } from "../transcript/blocks.js";
import type { Doubts } from "../transcript/doubts.js";
import type { SessionInfo } from "../transcript/events.js";
import type { ResponseUsage } from "../transcript/usage.js";

/** What every format is given, already filtered and redacted. */
export interface Exported {
  session: SessionInfo;
  blocks: Block[];
  usage: ResponseUsage[];
  doubts?: Doubts;
}

export type PricedUsage = ResponseUsage & PriceFields;

/** The data in an exported file. */
export interface ExportedSession {
  session: SessionInfo;
  usage: Omit<PricedUsage, "id">[];
  report: SessionReport;
  doubts?: Doubts;
  /** Without `index`. Here and in `usage`, a `responseId` is only a number that ties the two. */
  blocks: Block[];
}

/** Tells the turn of a response: that of its blocks or, where it has none, the last to start before it. */
export function turnFinder(blocks: Block[]): (usage: ResponseUsage) => number | undefined {
  const turns = new Map(blocks.map(({ responseId, turn }) => [responseId, turn]));
  const starts = new Map<number, number>();
  for (const { turn, time } of blocks) if (time && !starts.has(turn)) starts.set(turn, Date.parse(time));
  const ordered = [...starts];
  return ({ id, responseId = id, time = "" }) => {
    const when = Date.parse(time);
    return turns.get(responseId) ?? ordered.findLast(([, start]) => start <= when)?.[0];
  };
}
