import { isHiddenBy } from "./categories.js";
import type { DisplayBlock, IndexedBlock, RenderOptions } from "./options.js";
import { indent, type Paragraph, paragraph } from "./paragraph.js";
import { RENDERERS, type Renderer } from "./renderers.js";

export const SUBAGENT_INDENT = 4;

/**
 * Draws the blocks from `collapseToolRuns`, each through the renderer for its kind. To draw a transcript in pieces,
 * pass the last entry of the piece before as `previous`.
 */
export function renderBlocks(
  entries: readonly IndexedBlock[],
  options: RenderOptions = {},
  previous?: IndexedBlock,
): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let before = previous;
  entries.forEach((entry) => {
    const depth = depthOf(entry);
    // A subagent's block that the caller has not placed shows only at the `full` level.
    if (depth > 0 && entry.depth === undefined && options.tools !== "full") return;
    if (isHiddenBy(options, entry.block)) return;
    const render = RENDERERS[entry.block.kind] as Renderer<DisplayBlock>;
    const drawn = render(entry.block, options, entry.part);
    if (drawn.length === 0) return;
    if (depth > 0) indent(drawn, depth * SUBAGENT_INDENT);
    if (before && !belongsWith(before, entry, depth)) paragraphs.push(paragraph(""));
    for (let at = 0; at < drawn.length; at++) paragraphs.push(drawn[at] as Paragraph);
    before = entry;
  });
  return paragraphs;
}

function depthOf({ depth, block }: IndexedBlock): number {
  return depth ?? ("parentId" in block && block.parentId !== undefined ? 1 : 0);
}

/** Whether no blank line comes between the two. */
function belongsWith(before: IndexedBlock, entry: IndexedBlock, depth: number): boolean {
  const { responseId, kind } = entry.block;
  if (entry.part === "end" || (depth > 0 && depth > depthOf(before))) return true;
  if (kind === "command_output") return before.block.kind === "command";
  return responseId !== undefined && responseId === before.block.responseId;
}
