import { formatDollars } from "../text/format.js";
import { addTokens, type RecordedCosts, type Tokens } from "../transcript/usage.js";
import { describeGaps, lacksPrice } from "./gaps.js";
import type { PriceList } from "./price-list.js";
import type { Cost, Priced } from "./rates.js";

/** The tokens and the cost of some responses. */
export interface Bill extends Tokens, Cost {
  responses: number;
}

export function emptyBill(): Bill {
  return {
    responses: 0,
    inputTokens: 0,
    outputTokens: 0,
    cacheWriteTokens: 0,
    cacheReadTokens: 0,
    cost: 0,
    unpriced: [],
  };
}

export function charge(bill: Bill, usage: Priced, prices: PriceList, recorded?: RecordedCosts): void {
  addToBill(bill, usage, prices.priceOf(usage, recorded));
}

export function addToBill(bill: Bill, usage: Tokens, cost: Cost): void {
  bill.responses++;
  addTokens(bill, usage);
  addCost(bill, cost);
}

export function addBill(sum: Bill, part: Bill): void {
  sum.responses += part.responses;
  addTokens(sum, part);
  addCost(sum, part);
}

function addCost(sum: Cost, part: Cost): void {
  sum.cost += part.cost;
  for (const gap of part.unpriced) if (!sum.unpriced.includes(gap)) sum.unpriced.push(gap);
}

export function sumOfBills(...parts: Bill[]): Bill {
  const sum = emptyBill();
  for (const part of parts) addBill(sum, part);
  return sum;
}

export function totalTokens(tokens: Tokens): number {
  return tokens.inputTokens + tokens.outputTokens + tokens.cacheWriteTokens + tokens.cacheReadTokens;
}

/** For JSON. The order of a sum shows in its last digits, which must not tip the rounding. */
export const roundedUsd = (cost: number) => Number(Number(cost.toPrecision(13)).toFixed(8));

/** From 0 to 1: of the whole's cost, or of its tokens where nothing has a price. */
export function shareOf(cost: number, tokens: number, whole: Bill): number {
  return roundedUsd(whole.cost > 0 ? cost / whole.cost : tokens / (totalTokens(whole) || 1));
}

/** 0.5 for half as much again. There is none from nothing, nor where a cost is incomplete. */
export function changeOf(now: Cost, before: Cost): number | null {
  const isKnown = before.cost > 0 && before.unpriced.length === 0 && now.unpriced.length === 0;
  return isKnown ? roundedUsd(now.cost / before.cost - 1) : null;
}

/** `$1.20`, or `$1.20+` where that leaves something out. In cents, so that a column lines up. */
export function costText(bill: Cost): string {
  const { cost, unpriced } = bill;
  if (unpriced.length > 0 && cost === 0) return unpriced.some(lacksPrice) ? "unpriced" : "unknown";
  const dollars = cost > 0 && cost < 0.005 ? "<$0.01" : cost < 0.1 ? `$${cost.toFixed(2)}` : formatDollars(cost);
  return dollars + markOf(bill);
}

/** As `costText`, for a sentence: small amounts keep their digits. */
export const exactCostText = (bill: Cost) => formatDollars(bill.cost) + markOf(bill);

/** `$1.20 at list prices`, and what that leaves out. */
export function describeCost(bill: Cost): string {
  const { cost, unpriced } = bill;
  const priced = `${exactCostText(bill)} at list prices`;
  if (unpriced.length === 0) return priced;
  const missing = describeGaps(unpriced);
  return cost > 0
    ? `${priced}, incomplete: ${missing}`
    : `cost ${unpriced.some(lacksPrice) ? "incomplete" : "unknown"}: ${missing}`;
}

const markOf = ({ unpriced }: Cost) => (unpriced.length > 0 ? "+" : "");

/** One response's cost in JSON. `costUsd` is missing where none of it is known, and `unpriced` where all is. */
export interface PriceFields {
  costUsd?: number;
  unpriced?: string[];
}

export function priceFields({ cost, unpriced }: Cost): PriceFields {
  const costUsd = Number(cost.toFixed(10));
  return unpriced.length === 0 ? { costUsd } : { costUsd: costUsd || undefined, unpriced };
}

export const priceIn = ({ costUsd = 0, unpriced = [] }: PriceFields): Cost => ({ cost: costUsd, unpriced });
