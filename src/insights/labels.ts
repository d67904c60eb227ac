import { callLabel, displayNameOf, type ToolUse } from "../render/presenters/table.js";
import { oneLine } from "../text/sanitize.js";
import { ELLIPSIS, truncate } from "../text/truncate.js";

const MAX_LENGTH = 200;

/** One safe line. It is a copy, because a slice would keep all of a long text in memory. */
export function excerptOf(text: string): string {
  const start = text.length > 2 * MAX_LENGTH ? text.slice(0, 2 * MAX_LENGTH) + ELLIPSIS : text;
  return [...truncate(oneLine(start), MAX_LENGTH)].join("");
}

export function labelOf(call: ToolUse): string {
  return `${displayNameOf(call)}(${callLabel(call)})`;
}
