import { formatCount, formatDollars } from "../text/format.js";
import { oneLine } from "../text/sanitize.js";
import { inputOf, type ResponseUsage } from "../transcript/usage.js";
import { aside } from "./aside.js";
import type { Paragraph } from "./paragraph.js";

interface ResponsePrice {
  cost: number;
  unpriced: string[];
}

/** One response's tokens and cost. `price` is missing while the prices are being loaded. */
export function drawUsage(usage: ResponseUsage, inFull: boolean, price?: ResponsePrice): Paragraph {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, model, cacheMiss, lacksInput } = usage;
  const input = lacksInput ? "?" : formatCount(inputOf(usage));
  const lines = [`${input} in · ${formatCount(outputTokens)} out · ${price ? priceText(price) : "…"}`];
  if (inFull) {
    const cache = `${formatCount(cacheReadTokens)} cache read, ${formatCount(cacheWriteTokens)} cache write`;
    const parts = lacksInput ? "the log does not count its input" : `${formatCount(inputTokens)} uncached, ${cache}`;
    lines.push(`${oneLine(model ?? "unknown model")}: ${parts}`);
    const modifiers = [usage.speed, usage.serviceTier, usage.region].filter(Boolean);
    const tools = Object.entries(usage.serverTools ?? {}).map(([tool, uses]) => `${formatCount(uses)} × ${tool}`);
    if (modifiers.length + tools.length > 0) lines.push(oneLine(`With ${[...modifiers, ...tools].join(", ")}`));
    if (price?.cost && price.unpriced.length > 0) lines.push(oneLine(`Unpriced: ${price.unpriced.join(", ")}`));
    if (cacheMiss) lines.push(`Cache miss: ${oneLine(cacheMiss.reason)}`);
  }
  return aside(lines.join("\n"));
}

function priceText({ cost, unpriced }: ResponsePrice): string {
  if (unpriced.length === 0) return formatDollars(cost);
  return cost > 0 ? `${formatDollars(cost)}+` : "unpriced";
}
