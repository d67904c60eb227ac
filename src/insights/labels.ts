import { abbreviateToolInput, displayNameOf } from "../render/presenters/table.js";
import { oneLine } from "../text/sanitize.js";
import { truncate } from "../text/truncate.js";
import type { ToolCallBlock } from "../transcript/blocks.js";

const MAX_LENGTH = 200;

/** One safe line. It is a copy, because a slice would keep all of a long text in memory. */
export function excerptOf(text: string): string {
  return [...truncate(oneLine(text.slice(0, 2 * MAX_LENGTH)).trim(), MAX_LENGTH)].join("");
}

export function labelOf({ name, input }: Pick<ToolCallBlock, "name" | "input">): string {
  return `${displayNameOf(name)}(${abbreviateToolInput(name, input)})`;
}
