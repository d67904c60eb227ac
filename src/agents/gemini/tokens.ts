import type { Tokens } from "../../transcript/usage.js";
import { asNumber } from "../../transcript/values.js";

/** Gemini counts cached tokens as part of the input, and thoughts apart from the output. */
export function tokensOf(
  counts: Partial<Record<"input" | "cached" | "output" | "thoughts" | "tool", unknown>>,
): Tokens {
  const count = (name: keyof typeof counts) => asNumber(counts[name]) ?? 0;
  return {
    inputTokens: Math.max(0, count("input") - count("cached")) + count("tool"),
    outputTokens: count("output") + count("thoughts"),
    cacheWriteTokens: 0,
    cacheReadTokens: count("cached"),
  };
}
