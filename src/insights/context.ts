import type { PriceList } from "../pricing/price-list.js";
import type { Cost, Priced } from "../pricing/rates.js";
import { sumBy } from "../text/groups.js";
import { inputOf, type RecordedCosts } from "../transcript/usage.js";
import { type CarryingThread, calibration, carryingOf, type Load } from "./carrying.js";
import type { ContextReport, CostlyOutput, Waste } from "./report.js";
import { carriedCostIn, type RequestCost, splitCost } from "./request-cost.js";
import type { Thread } from "./requests.js";

const MAX_OUTPUTS = 50;

export interface PricedThread extends CarryingThread {
  loads: (Load & RequestCost & { price: Cost })[];
}

/** Without prices, everything is unpriced. */
export function priceOf(usage: Priced, prices?: PriceList, recorded?: RecordedCosts): Cost {
  return prices?.priceOf(usage, recorded) ?? { cost: 0, unpriced: [usage.model ?? "unknown"] };
}

export function pricedThreads(threads: Thread[], prices?: PriceList, recorded?: RecordedCosts): PricedThread[] {
  return carryingOf(threads).map((thread) => ({
    ...thread,
    loads: thread.loads.map((load) => {
      const { usage } = load.request;
      const price = priceOf(usage, prices, recorded);
      return { ...load, ...splitCost(usage, load, price.cost, prices?.ratesFor(usage)), price };
    }),
  }));
}

/** Every call whose output reached the model, with what carrying it cost. One that is too small to name has no `call`. */
export function carriedCalls(threads: PricedThread[]): CostlyOutput[] {
  return threads.flatMap(({ loads, outputs }) => {
    const costOf = carriedCostIn(loads);
    return outputs.map((carried): CostlyOutput => {
      const { output, tokens, first, end } = carried;
      const { turn, blockId, call = "" } = output;
      const price = loads[first]?.price;
      const costUsd = price?.cost === 0 && price.unpriced.length > 0 ? undefined : costOf(carried);
      const requests = end - first;
      return { turn, blockId, source: "estimated", call, tokens, requests, carriedTokens: tokens * requests, costUsd };
    });
  });
}

/** Adds what carrying the repeats' outputs cost. */
export function withCarriedCost(waste: Waste[], calls: CostlyOutput[]): Waste[] {
  const byId = new Map(waste.length > 0 ? calls.map((call) => [call.blockId, call]) : []);
  return waste.map((each) => {
    const repeats = each.repeats.flatMap(({ blockId }) => byId.get(blockId) ?? []);
    if (repeats.length === 0) return each;
    const sum = (name: "carriedTokens" | "costUsd") => sumBy(repeats, (call) => call[name]);
    const isPriced = repeats.every(({ costUsd }) => costUsd !== undefined);
    return { ...each, carriedTokens: sum("carriedTokens"), costUsd: isPriced ? sum("costUsd") : undefined };
  });
}

export function contextReport(threads: Thread[], calls: CostlyOutput[]): ContextReport {
  // A recording can hold several conversations besides the user's, which is the longest.
  const [main] = threads.filter(({ isMain }) => isMain).sort((a, b) => inputOfAll(b) - inputOfAll(a));
  return {
    outputs: calls
      .filter(({ call }) => call)
      .sort((a, b) => b.carriedTokens - a.carriedTokens)
      .slice(0, MAX_OUTPUTS),
    timeline: (main?.requests ?? []).map(({ turn, blockId, usage, afterCompaction }) => ({
      turn,
      blockId,
      tokens: inputOf(usage),
      afterCompaction,
    })),
    inputTokens: sumBy(threads, inputOfAll),
    ...calibration(threads),
  };
}

const inputOfAll = ({ requests }: Thread) => sumBy(requests, ({ usage }) => inputOf(usage));
