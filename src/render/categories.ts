import type { DisplayBlock, RenderOptions } from "./options.js";

export type Category = "user" | "assistant" | "thinking" | "tools" | "system" | "budget" | "metadata" | "headers";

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
  system_prompt: "system",
  tool_list: "system",
  budget: "budget",
  context: "metadata",
  request: "metadata",
  headers: "headers",
};

/** A summary is what remains of hidden calls, and a result without a call is in no summary. */
const ALWAYS_SHOWN = new Set<DisplayBlock["kind"]>(["tool_summary", "tool_result"]);

export function isHiddenBy(options: RenderOptions, block: DisplayBlock): boolean {
  const category = CATEGORIES[block.kind];
  if (block.kind === "context") return true;
  if (category === "headers" || (block.kind === "request" && block.incidental)) return options.tools !== "full";
  if (options.tools !== "summary" || ALWAYS_SHOWN.has(block.kind)) return false;
  return (
    category === "tools" ||
    category === "budget" ||
    category === "metadata" ||
    (category === "thinking" && !options.thinking)
  );
}
