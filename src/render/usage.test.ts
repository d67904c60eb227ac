import { expect, test } from "vitest";
import { paragraphsToText } from "./paragraph.js";
import { drawUsage } from "./usage.js";

test("input that the log does not count is unknown, and not zero", () => {
  const tokens = { inputTokens: 0, outputTokens: 25, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const usage = { id: "a", model: "gpt-5", ...tokens, lacksInput: true };
  const drawn = drawUsage(usage, true, { cost: 0.25, unpriced: ["gpt-5(input=unknown)"] });
  expect(paragraphsToText([drawn]).split("\n").slice(0, 2)).toEqual([
    "✱ ? in · 25 out · $0.25+",
    "  gpt-5: the log does not count its input",
  ]);
});
