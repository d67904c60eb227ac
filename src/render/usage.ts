import { formatCount, formatDollars } from "../text/format.js";
import { oneLine } from "../text/sanitize.js";
import type { ResponseUsage } from "../transcript/usage.js";
import { aside } from "./aside.js";
import type { Paragraph } from "./paragraph.js";

/** One response's tokens and cost. `costOf` gives nothing for a model without a price. */
export function drawUsage(
  usage: ResponseUsage,
  inFull: boolean,
  costOf?: (usage: ResponseUsage) => number | undefined,
): Paragraph {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, model, cacheMiss } = usage;
  const input = formatCount(inputTokens + cacheReadTokens + cacheWriteTokens);
  const cost = costOf?.(usage);
  const price = cost !== undefined ? formatDollars(cost) : costOf ? "unpriced" : "…";
  const lines = [`${input} in · ${formatCount(outputTokens)} out · ${price}`];
  if (inFull) {
    const cache = `${formatCount(cacheReadTokens)} cache read, ${formatCount(cacheWriteTokens)} cache write`;
    lines.push(`${oneLine(model ?? "unknown model")}: ${formatCount(inputTokens)} uncached, ${cache}`);
    if (cacheMiss) lines.push(`Cache miss: ${oneLine(cacheMiss.reason)}`);
  }
  return aside(lines.join("\n"));
}
