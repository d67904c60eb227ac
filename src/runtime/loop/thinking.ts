// A model's thinking in a reply as it came: blocks of the Messages API, or reasoning items of the Responses API.
import { asFieldsList, type Fields } from "../../transcript/values.js";

const THINKING = new Set<unknown>(["thinking", "redacted_thinking", "reasoning"]);

export function hasThinking({ content, output }: Fields): boolean {
  return asFieldsList(output ?? content).some(({ type }) => THINKING.has(type));
}

export function withoutThinking(verbatim: Fields): Fields {
  if (!hasThinking(verbatim)) return verbatim;
  const kept = asFieldsList(verbatim.output ?? verbatim.content).filter(({ type }) => !THINKING.has(type));
  return verbatim.output ? { ...verbatim, output: kept.map(withoutItemId) } : { ...verbatim, content: kept };
}

/** An item's id ties it to the reasoning before it, which the API then insists on. */
export function withoutItemId({ id: _, ...item }: Fields): Fields {
  return item;
}
