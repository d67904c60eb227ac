// The price of what `carrying.ts` finds. `explain` and `stats` both work it out here.
import { costAt, type Priced, type Rates } from "../pricing/rates.js";
import { USUAL_RATIOS } from "../pricing/recorded-costs.js";
import { inputOf } from "../transcript/usage.js";
import { withCacheHit } from "./cache-misses.js";
import type { CarriedOutput, Load } from "./carrying.js";

/** A response's cost, taken apart. All are in US dollars. */
export interface RequestCost {
  /** For each token that the request before had too, and for each new one, had the cache not missed. */
  perKeptToken: number;
  perNewToken: number;
  /** What the miss added. */
  miss: number;
  output: number;
  /** For the provider's own tools. */
  fees: number;
}

export type TokenPrices = Pick<RequestCost, "perKeptToken" | "perNewToken">;

/** `cost` is what the whole response counts for. Without `rates` it is the agent's own figure, or nothing. */
export function splitCost(
  usage: Priced,
  { keptTokens, missedTokens }: Pick<Load, "keptTokens" | "missedTokens">,
  cost: number,
  rates: Rates | undefined,
): RequestCost {
  const weights = rates ?? USUAL_RATIOS;
  const whole = costAt(weights, usage);
  const fees = whole === 0 ? cost : rates && usage.serverTools ? Math.max(0, cost - whole) : 0;
  const scale = whole === 0 ? 0 : (cost - fees) / whole;

  const hit = withCacheHit(usage, missedTokens);
  const output = (usage.outputTokens * weights.output) / 1e6;
  const input = costAt(weights, { ...hit, outputTokens: 0 });
  const readRate = weights.cacheRead / 1e6;
  const unread = inputOf(hit) - hit.cacheReadTokens;
  const unreadRate = unread > 0 ? costAt(weights, { ...hit, outputTokens: 0, cacheReadTokens: 0 }) / unread : 0;
  // A cache holds the start of a request, so the kept tokens are the first to be read from it.
  const keptAndRead = Math.min(keptTokens, hit.cacheReadTokens);
  const kept = keptAndRead * readRate + (keptTokens - keptAndRead) * unreadRate;
  const newTokens = inputOf(usage) - keptTokens;
  return {
    perKeptToken: keptTokens > 0 ? (scale * kept) / keptTokens : 0,
    perNewToken: newTokens > 0 ? (scale * Math.max(0, input - kept)) / newTokens : 0,
    miss: missedTokens > 0 ? scale * (whole - output - input) : 0,
    output: scale * output,
    fees,
  };
}

/** Gives what an output of this conversation cost: once as new, and then as kept. A request left out costs nothing. */
export function carriedCostIn(
  requests: readonly (TokenPrices | undefined)[],
): (output: Pick<CarriedOutput, "tokens" | "first" | "end">) => number {
  const keptBefore = [0];
  for (const request of requests) keptBefore.push((keptBefore.at(-1) ?? 0) + (request?.perKeptToken ?? 0));
  const upTo = (at: number) => keptBefore[Math.min(at, requests.length)] ?? 0;
  return ({ tokens, first, end }) => tokens * ((requests[first]?.perNewToken ?? 0) + upTo(end) - upTo(first + 1));
}
