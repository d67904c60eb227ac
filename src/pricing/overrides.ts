import { join } from "node:path";
import { configFolder } from "../storage/folders.js";
import { readTextFile } from "../storage/text-file.js";
import { ExplainedError } from "../text/explained-error.js";
import { oneLine } from "../text/sanitize.js";
import { type Fields, isFields } from "../transcript/values.js";
import { installedPrices } from "./listed-prices.js";
import { PriceList } from "./price-list.js";
import type { ModelFacts, Tier } from "./rates.js";

const RATE_FIELDS = ["input", "output", "cacheRead", "cacheWrite", "cacheWriteHour"];

export function pricesPath(env: NodeJS.ProcessEnv = process.env): string {
  return join(configFolder(env), "prices.json");
}

/** The listed prices, under those in the user's `prices.json`. */
export function loadPrices(env: NodeJS.ProcessEnv = process.env): PriceList {
  const path = pricesPath(env);
  try {
    const models: unknown = JSON.parse(readTextFile(path) ?? "{}");
    if (!isFields(models)) throw new Error("it must hold an object, with a model's name for each key");
    return new PriceList(
      new Map(Object.entries(models).map(([model, entry]) => [model, factsFrom(model, entry)])),
      installedPrices(env),
    );
  } catch (error) {
    throw new ExplainedError(
      `cannot use the prices in ${path}: ${oneLine((error as Error).message)}. Mend or remove it.`,
    );
  }
}

function factsFrom(model: string, entry: unknown): ModelFacts {
  if (!isFields(entry)) throw new Error(`${model} must be an object, such as {"input": 3, "output": 15}`);
  const { tiers = [], contextWindow, factors, fees, ...base } = entry;
  if (!Array.isArray(tiers) || !tiers.every(isFields)) throw new Error(`"tiers" of ${model} must be a list of objects`);
  const all = [{ ...base, above: 0 }, ...tiers].map((tier) => tierFrom(model, tier));
  return {
    tiers: all.sort((a, b) => a.above - b.above),
    contextWindow: contextWindow === undefined ? undefined : amount(model, "contextWindow", contextWindow),
    factors: amounts(model, "factors", factors, /^(speed|tier|region)=./, '{"speed=fast": 2}'),
    fees: amounts(model, "fees", fees, /./, '{"web_search": 0.01}'),
  };
}

function amounts(model: string, name: string, value: unknown, keys: RegExp, example: string) {
  if (value === undefined) return undefined;
  if (!isFields(value) || !Object.keys(value).every((key) => keys.test(key)))
    throw new Error(`"${name}" of ${model} must be an object such as ${example}`);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, amount(model, key, each)]));
}

function tierFrom(model: string, tier: Fields): Tier {
  const unknown = Object.keys(tier).find((name) => name !== "above" && !RATE_FIELDS.includes(name));
  if (unknown) throw new Error(`${model} has "${unknown}", but the rates are ${RATE_FIELDS.join(", ")}`);
  const field = (name: string, otherwise?: number) => amount(model, name, tier[name] ?? otherwise);
  const input = field("input");
  const cacheWrite = field("cacheWrite", input);
  return {
    above: field("above"),
    input,
    output: field("output"),
    cacheRead: field("cacheRead", input),
    cacheWrite,
    cacheWriteHour: field("cacheWriteHour", cacheWrite),
  };
}

function amount(model: string, name: string, value: unknown): number {
  if (typeof value === "number" && value >= 0) return value;
  throw new Error(`"${name}" of ${model} must be a number, 0 or more`);
}
