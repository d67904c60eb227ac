import { calcPrice, type ModelPrice, type PriceCalculation } from "@pydantic/genai-prices";
import type { ResponseUsage, Tokens } from "../transcript/usage.js";

/** US dollars for a million tokens. */
export interface Rates {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWriteHour: number;
}

export interface ModelFacts {
  /** A request is priced whole at the last tier whose `above` its input exceeds. The first is for all others. */
  tiers: (Rates & { above: number })[];
  contextWindow?: number;
}

export type Priced = Tokens & Pick<ResponseUsage, "model" | "cacheWriteHourTokens"> & { time?: string | number };

const DAY_MS = 86_400_000;
const QUARTER_HOUR_MS = 900_000;

/** List prices from the bundled table, under the user's own. */
export class PriceList {
  /** By model and period. Asking the table takes 100 times as long as pricing a response. */
  private readonly known = new Map<string, { periodMs: number; byPeriod: Map<number, ModelFacts | undefined> }>();

  constructor(private readonly overrides: ReadonlyMap<string, ModelFacts> = new Map()) {}

  /** In US dollars. Nothing for a model without a price, which must not be taken for free. */
  costOf(usage: Priced): number | undefined {
    const rates = this.ratesFor(usage);
    if (!rates) return undefined;
    const hourWrites = Math.min(usage.cacheWriteHourTokens ?? 0, usage.cacheWriteTokens);
    const millionths =
      usage.inputTokens * rates.input +
      usage.outputTokens * rates.output +
      usage.cacheReadTokens * rates.cacheRead +
      (usage.cacheWriteTokens - hourWrites) * rates.cacheWrite +
      hourWrites * rates.cacheWriteHour;
    return millionths / 1e6;
  }

  /** The rates at this response's time, and for its length of context. */
  ratesFor(usage: Priced): Rates | undefined {
    const input = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
    const tiers = this.factsOf(usage.model ?? "", usage.time)?.tiers;
    return tiers?.findLast((tier) => input > tier.above) ?? tiers?.[0];
  }

  factsOf(model: string, when?: string | number): ModelFacts | undefined {
    const time = (typeof when === "string" ? Date.parse(when) : when) || Date.now();
    const known = this.known.get(model) ?? this.firstLook(model);
    const period = Math.floor(time / known.periodMs);
    let facts = known.byPeriod.get(period);
    if (!facts && !known.byPeriod.has(period)) {
      const listed = lookUp(model, time);
      facts = listed && factsFrom(listed);
      known.byPeriod.set(period, facts);
    }
    return facts;
  }

  /** Most models have had one price for all time, and so have one period. */
  private firstLook(model: string) {
    const own = this.overrides.get(model) ?? this.overrides.get(model.replace(/-\d{4}-?\d\d-?\d\d$/, ""));
    const prices = own ? undefined : lookUp(model, Date.now())?.model.prices;
    const changes = Array.isArray(prices) ? prices.map(({ constraint }) => constraint?.type) : [];
    const periodMs = changes.includes("time_of_date")
      ? QUARTER_HOUR_MS
      : changes.length > 0
        ? DAY_MS
        : Number.POSITIVE_INFINITY;
    const known = { periodMs, byPeriod: new Map<number, ModelFacts | undefined>(own && [[0, own]]) };
    this.known.set(model, known);
    return known;
  }
}

function lookUp(model: string, time: number): PriceCalculation | undefined {
  const providerId = /(^|\.)anthropic\./.test(model) ? "aws" : undefined;
  return (model && calcPrice({}, model, { timestamp: new Date(time), providerId })) || undefined;
}

function factsFrom({ model, model_price: price }: PriceCalculation): ModelFacts | undefined {
  if (price.input_mtok === undefined) return undefined;
  const starts = Object.values(price).flatMap((rate) => (typeof rate === "object" ? rate.tiers : []));
  const thresholds = [...new Set([0, ...starts.map(({ start }) => start)])].sort((a, b) => a - b);
  return { tiers: thresholds.map((above) => tierAbove(above, price)), contextWindow: model.context_window };
}

function tierAbove(above: number, price: ModelPrice): Rates & { above: number } {
  const rate = (key: string) => {
    const listed = price[`${key}_mtok`];
    return typeof listed === "object"
      ? (listed.tiers.findLast(({ start }) => start <= above)?.price ?? listed.base)
      : listed;
  };
  const input = rate("input") ?? 0;
  const cacheWrite = rate("cache_write") ?? input;
  const cacheWriteHour = rate("cache_write_1h") ?? cacheWrite;
  return {
    above,
    input,
    output: rate("output") ?? 0,
    cacheRead: rate("cache_read") ?? input,
    cacheWrite,
    cacheWriteHour,
  };
}
