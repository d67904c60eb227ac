// What the page draws of an open block. Its views and its search both go by this, so a match is always there to see.
import { drawCall } from "../../render/call.js";
import type { DisplayBlock } from "../../render/options.js";
import { type Paragraph, paragraph } from "../../render/paragraph.js";
import { callLabel, displayNameOf, presenterOf } from "../../render/presenters/table.js";
import { RENDERERS, type Renderer } from "../../render/renderers.js";
import { drawResult } from "../../render/result.js";
import { wholeText } from "../../text/excerpt.js";
import { oneLine } from "../../text/sanitize.js";
import type { Block, ToolCallBlock } from "../../transcript/blocks.js";

export const textOf = ({ spans }: Paragraph) => spans.map(({ text }) => text).join("");

export const proseOf = (text: string): Paragraph[] => [{ ...paragraph(text), syntax: "markdown" }];

export const wordsOf = (text: string): Paragraph[] => [paragraph(wholeText(text))];

export const inputOf = (call: ToolCallBlock): Paragraph[] => drawCall(call, { tools: "full" }, "start").slice(1);

export function resultOf(call: ToolCallBlock, isOpen: boolean): Paragraph[] {
  const drawn = drawResult({ ...call, images: undefined }, { tools: isOpen ? "full" : "compact" });
  if (!drawn || (call.images?.length && !call.result)) return [];
  const returns = isOpen && call.status === "ok" ? presenterOf(call)?.returns : undefined;
  // The label of a call that reads a file is the file's name. A Markdown file is shown as its source.
  return [{ ...drawn, marker: undefined, syntax: returns === "file" ? callLabel(call) : returns }];
}

export function asInTerminal(block: Block, isOpen: boolean): Paragraph[] {
  const render = RENDERERS[block.kind] as Renderer<DisplayBlock>;
  return render(block, { tools: isOpen ? "full" : "compact" }, undefined);
}

/** A call's result is apart, because a subagent's work can stand between the two. */
export function drawnOf(block: Block): [start: Paragraph[], result: Paragraph[]] {
  switch (block.kind) {
    case "tool_call":
      return [[paragraph(displayNameOf(block)), paragraph(callLabel(block)), ...inputOf(block)], resultOf(block, true)];
    case "prompt":
    case "command":
      return [wordsOf(block.text), []];
    case "text":
    case "thinking":
    case "brief":
    case "context":
      return [proseOf(block.text), []];
    case "subagent":
      return [[paragraph(oneLine(block.title))], []];
    default:
      return [asInTerminal(block, true), []];
  }
}
