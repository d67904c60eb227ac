import type { DisplayBlock, RenderOptions } from "./options.js";

export type Category = "user" | "assistant" | "thinking" | "tools" | "system" | "metadata";

/** The filter that each kind of block falls under. */
export const CATEGORIES: Record<DisplayBlock["kind"], Category> = {
  prompt: "user",
  command: "user",
  command_output: "user",
  brief: "user",
  text: "assistant",
  thinking: "thinking",
  tool_call: "tools",
  tool_result: "tools",
  tool_summary: "tools",
  subagent: "tools",
  notice: "system",
  api_error: "system",
  interrupt: "system",
  compaction: "system",
  rewind: "system",
  turn_end: "system",
  context: "metadata",
};

/** A summary is what remains of hidden calls, and a result without a call is in no summary. */
const ALWAYS_SHOWN = new Set<DisplayBlock["kind"]>(["tool_summary", "tool_result"]);

export function isHiddenBy(options: RenderOptions, block: DisplayBlock): boolean {
  const category = CATEGORIES[block.kind];
  if (category === "metadata") return true;
  if (options.tools !== "summary" || ALWAYS_SHOWN.has(block.kind)) return false;
  return category === "tools" || (category === "thinking" && !options.thinking);
}
