import { Prompts, type Request } from "../../insights/blame/prompts.js";
import { groupBy } from "../../text/groups.js";
import type { ToolCallBlock } from "../../transcript/blocks.js";
import { readWhole } from "../read-whole.js";
import type { Author } from "./attribute.js";

/** How an edit came about. */
export interface Story extends Request {
  call?: ToolCallBlock;
  /** What the subagent that made it was told. */
  brief?: string;
}

export type EditInLog = Pick<Author, "viewPath" | "blockId" | "time">;

/** Each log is read once. */
export async function storiesOf<Edit extends EditInLog>(edits: Edit[]): Promise<Map<Edit, Story>> {
  const stories = new Map<Edit, Story>();
  for (const [log, wanted] of groupBy(edits, ({ viewPath }) => viewPath)) {
    const byId = groupBy(wanted, ({ blockId }) => blockId);
    const prompts = new Prompts();
    const briefs = new Map<string | undefined, string>();
    await readWhole(log, {
      added(block) {
        prompts.added(block);
        if (block.kind === "brief") briefs.set(block.parentId, block.text);
      },
      updated(call) {
        prompts.updated(call);
        // Some local models give every call the same id.
        const isBetter = (edit: Edit) => !stories.has(edit) || Date.parse(call.time ?? "") === edit.time;
        for (const edit of byId.get(call.id)?.filter(isBetter) ?? [])
          stories.set(edit, { ...prompts.behind(call), call, brief: briefs.get(call.parentId) });
      },
    });
  }
  return stories;
}
