// The rows of `texts`. The index keeps a call's input without its names, so these come from the log itself.
import { stringify } from "../../text/json.js";
import type { Block } from "../../transcript/blocks.js";
import { type Filters, isInRange } from "../filters.js";
import { isGlobalId, keyOf } from "../index/keys.js";
import type { SessionTables } from "./rows.js";

export function addTexts({ session, tables, add }: SessionTables, blocks: readonly Block[], filters: Filters): void {
  for (const block of blocks) {
    const time = Date.parse(block.time ?? "") || null;
    if (!isInRange(time ?? session.end, filters)) continue;
    const name = isGlobalId(block.id) ? block.id : `${block.id} ${block.time ?? tables.sessions[0]?.id}`;
    const tool = block.kind === "tool_call" ? block.name : null;
    for (const [kind, text] of Object.entries(textsOf(block))) {
      if (text) add("texts", { id: keyOf(`${kind} ${name}`), time, kind, block_id: block.id, tool, text });
    }
  }
}

function textsOf(block: Block): Partial<Record<"prompt" | "brief" | "reply" | "input" | "output", string>> {
  switch (block.kind) {
    case "prompt":
    case "command":
      return { prompt: block.text };
    case "brief":
      return { brief: block.text };
    case "text":
      return { reply: block.text };
    case "tool_call":
      return { input: stringify(block.input), output: block.output ?? block.result };
    case "tool_result":
      return { output: block.output ?? block.result };
    default:
      return {};
  }
}
