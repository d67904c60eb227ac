// A session's cost in parts that add up to it.
import { addToBill, emptyBill, totalTokens } from "../pricing/bill.js";
import type { PriceList } from "../pricing/price-list.js";
import { millisecondsOf } from "../text/dates.js";
import { entryOf } from "../text/groups.js";
import { isCopied, type SessionInfo } from "../transcript/events.js";
import { inputOf, type ResponseUsage } from "../transcript/usage.js";
import { type PricedThread, priceOf } from "./context.js";
import type { Cause, CostByCause, CostPart, Source } from "./report.js";
import { carriedCostIn, splitCost } from "./request-cost.js";
import type { Answered } from "./requests.js";

const SOURCES: Record<Cause, Source> = {
  fixed_start: "estimated",
  conversation: "estimated",
  tool_output: "estimated",
  cache_misses: "inferred",
  model_output: "recorded",
  subagents: "recorded",
  other: "recorded",
};

type Add = (cause: Cause, costUsd: number, tokens: number, name?: string) => void;

/** `requests` are all that have usage, whether or not they are in one of the `threads`. */
export function costByCause(
  requests: Answered[],
  threads: PricedThread[],
  session: SessionInfo,
  prices: PriceList | undefined,
): CostByCause {
  const parts = new Map<string, CostPart>();
  const add: Add = (cause, costUsd, tokens, name) => {
    const blank = (): CostPart => ({ cause, name, costUsd: 0, tokens: 0, share: 0, source: SOURCES[cause] });
    const part = entryOf(parts, `${cause} ${name}`, blank);
    part.costUsd += costUsd;
    part.tokens += tokens;
  };
  const mainThreads = threads.filter(({ isMain }) => isMain);
  const inConversation = new Set(mainThreads.flatMap(({ loads }) => loads.map(({ request }) => request.usage)));

  const total = emptyBill();
  let [unpricedTokens, copiedUsd] = [0, 0];
  for (const { usage, trigger } of requests) {
    const price = priceOf(usage, prices, session.recordedCosts);
    addToBill(total, usage, price);
    if (price.cost === 0) unpricedTokens += totalTokens(usage);
    if (isCopied(millisecondsOf(usage.time), session)) copiedUsd += price.cost;
    if (inConversation.has(usage)) continue;
    if (trigger?.subagent) add("subagents", price.cost, totalTokens(usage), trigger.subagent);
    else addLoose(add, usage, price.cost, prices);
  }
  for (const thread of mainThreads) addConversation(add, thread);

  const tokens = totalTokens(total);
  const sharesOf = total.cost > 0 && unpricedTokens <= tokens / 2 ? "cost" : "tokens";
  const found = [...parts.values()].filter((part) => part.tokens > 0 || Math.abs(part.costUsd) > 1e-12);
  for (const part of found) part.share = sharesOf === "cost" ? part.costUsd / total.cost : part.tokens / (tokens || 1);
  const [longest] = mainThreads.toSorted((a, b) => b.loads.length - a.loads.length);
  return {
    totalUsd: total.cost,
    totalTokens: tokens,
    copiedUsd,
    unpriced: total.unpriced.sort(),
    sharesOf,
    startTokens: longest?.loads[0]?.startTokens ?? 0,
    parts: found.sort((a, b) => b.share - a.share),
  };
}

/** For a request whose context is unknown. */
function addLoose(add: Add, usage: ResponseUsage, cost: number, prices: PriceList | undefined): void {
  const { output, fees } = splitCost(usage, { keptTokens: 0, missedTokens: 0 }, cost, prices?.ratesFor(usage));
  add("model_output", output, usage.outputTokens);
  add("other", fees, 0, "fees");
  add("other", cost - output - fees, inputOf(usage), usage.sum ? "summed_requests" : "side_requests");
}

function addConversation(add: Add, { loads, outputs }: PricedThread): void {
  for (const load of loads) {
    const { request, startTokens, keptTokens, price, miss, output, fees } = load;
    const start = startTokens * (keptTokens > 0 ? load.perKeptToken : load.perNewToken);
    add("fixed_start", start, startTokens);
    add("cache_misses", miss, 0);
    add("model_output", output, request.usage.outputTokens);
    add("other", fees, 0, "fees");
    add("conversation", price.cost - start - miss - output - fees, inputOf(request.usage) - startTokens);
  }
  // The conversation is what is left, once the outputs are taken out of it.
  const costOf = carriedCostIn(loads);
  for (const carried of outputs) {
    const [cost, tokens] = [costOf(carried), carried.tokens * (carried.end - carried.first)];
    add("tool_output", cost, tokens, carried.output.tool);
    add("conversation", -cost, -tokens);
  }
}
