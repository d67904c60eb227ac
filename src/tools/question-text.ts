import { drawCall } from "../render/call.js";
import { paragraphsToText } from "../render/paragraph.js";
import { sanitize } from "../text/sanitize.js";
import { describeReason, type Question } from "./gate.js";

/** A question as plain text: the whole call as `show --tools full` draws it, with its diff, and why it is asked. */
export function describeQuestion({ callId: id, tool: name, input, changes, reasons }: Question): string {
  const call = { kind: "tool_call", id, index: 0, turn: 1, name, input, changes, status: "running" } as const;
  const why = reasons.map((reason) => `- ${sanitize(describeReason(reason))}`);
  return `${paragraphsToText(drawCall(call, { tools: "full" }))}\nThis needs your approval:\n${why.join("\n")}`;
}
