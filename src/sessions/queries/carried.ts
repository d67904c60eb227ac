// What it cost to carry calls' outputs, and long contexts, at today's prices.
import type { PricedStep } from "../../insights/advice/ledger.js";
import { carriedCostIn, splitCost } from "../../insights/request-cost.js";
import type { PriceList } from "../../pricing/price-list.js";
import type { Cost } from "../../pricing/rates.js";
import { entryOf } from "../../text/groups.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import { forEachResponse } from "../index/totals.js";
import { type Choice, chosenResponses } from "./choose.js";

/** A conversation of a log. Its steps that do not count, such as those that a fork copied, are missing. */
export interface IndexedThread {
  session: number;
  log: number;
  steps: (PricedStep | undefined)[];
}

export interface CarriedCall extends Cost {
  /** With `position`, its row in `calls`. */
  log: number;
  position: number;
  key: number;
  session: number;
  tool: string;
  mcpServer: string | null;
  /** Its size, times the requests that had it. */
  carriedTokens: number;
}

/** By `${log} ${thread}`, with the responses that were chosen. */
export function indexedThreads(index: IndexFile, choice: Choice, prices: PriceList): Map<string, IndexedThread> {
  const threads = new Map<string, IndexedThread>();
  const [from, ...values] = chosenResponses(index, choice);
  forEachResponse<[session: number, log: number, thread: number, step: number, kept: number, missed: number | null]>(
    index,
    prices,
    ["json_array(chosen.id, log, thread, step, kept_tokens, missed_tokens)", `${from} AND step IS NOT NULL`, ...values],
    ([session, log, thread, step, keptTokens, missed], response, { cost, unpriced }) => {
      const split = splitCost(response, { keptTokens, missedTokens: missed ?? 0 }, cost, prices.ratesFor(response));
      const { steps } = entryOf(threads, `${log} ${thread}`, (): IndexedThread => ({ session, log, steps: [] }));
      steps[step] = Object.assign(split, { keptTokens, missedTokens: missed ?? 0, unpriced });
    },
  );
  return threads;
}

/**
 * Each call whose output these responses carried. The cost goes with the responses, which count once, so a call that a
 * fork copied is here for each log that went on carrying it.
 */
export function carriedCallsIn(index: IndexFile, threads: Map<string, IndexedThread>): CarriedCall[] {
  type Row = [number, number, number, string, string | null, number, number, number, number];
  const rows = index.select<Row>(
    "log, position, thread, tool, mcp_server, result_tokens, first_step, end_step, key",
    `calls WHERE log IN ${LIST} AND result_tokens`,
    JSON.stringify([...new Set(Array.from(threads.values(), ({ log }) => log))]),
  );
  const meters = new Map(Array.from(threads, ([name, thread]) => [name, meterOf(thread)]));
  return rows.flatMap(([log, position, thread, tool, mcpServer, tokens, first, end, key]) => {
    const carried = meters.get(`${log} ${thread}`)?.({ tokens, first, end });
    return carried?.carriedTokens ? { log, position, key, tool, mcpServer, ...carried } : [];
  });
}

function meterOf({ session, steps }: IndexedThread) {
  const countIn = (isWanted: (step: PricedStep) => boolean) =>
    carriedCostIn(steps.map((step) => (step && isWanted(step) ? { perKeptToken: 1, perNewToken: 1 } : undefined)));
  const [costOf, tokensOf] = [carriedCostIn(steps), countIn(() => true)];
  const gaps = [...new Set(steps.flatMap((step) => step?.unpriced ?? []))].map((gap) => ({
    gap,
    tokensOf: countIn(({ unpriced }) => unpriced.includes(gap)),
  }));
  return (output: Parameters<typeof costOf>[0]) => ({
    session,
    cost: costOf(output),
    carriedTokens: tokensOf(output),
    unpriced: gaps.filter((each) => each.tokensOf(output) > 0).map(({ gap }) => gap),
  });
}
