// Whole blocks out of one log. Nothing here is cut, so that it can be redacted first.
import { changesOf } from "../../agents/reading/changes.js";
import { Prompts } from "../../insights/blame/prompts.js";
import { resolveIn } from "../../text/paths.js";
import type { Block, FileChange, Outcome, ToolCallBlock } from "../../transcript/blocks.js";
import type { Story } from "../blame/story.js";
import { readWhole } from "../read-whole.js";

const SHOWN_KINDS = new Set<Block["kind"]>([
  ...(["prompt", "command", "command_output", "text", "tool_call", "brief"] as const),
  ...(["notice", "api_error", "interrupt", "compaction", "rewind"] as const),
]);

/** With what it changed, even where only its input tells, and without what no answer shows. */
export function withChanges(call: ToolCallBlock): ToolCallBlock {
  const changes = call.status === "running" ? undefined : changesOf(call, call as Outcome);
  return { ...call, changes, images: undefined, reads: undefined };
}

export interface TurnRange {
  first: number;
  last: number;
  /** Among the blocks of those turns. */
  offset: number;
  count: number;
  /** Only what the user and the agent said to each other. */
  isTalk: boolean;
}

export async function blocksOfTurns(log: string, { first, last, offset, count, isTalk }: TurnRange) {
  const blocks: Block[] = [];
  let [seen, turns] = [0, 0];
  await readWhole(log, {
    added(block) {
      turns = Math.max(turns, block.turn);
      if (block.turn < first || block.turn > last || !SHOWN_KINDS.has(block.kind)) return;
      if (isTalk && (block.parentId !== undefined || !/^(?:prompt|command|text|rewind)$/.test(block.kind))) return;
      if (seen++ >= offset && blocks.length < count) blocks.push(block);
    },
  });
  return {
    blocks: blocks.map((block) => (block.kind === "tool_call" ? withChanges(block) : { ...block, images: undefined })),
    hasMore: seen > offset + count,
    turns,
  };
}

export type FileEdit = Story & { call: ToolCallBlock };

/** The calls that changed a file, the latest first, each with only that change and with what had been asked. */
export async function editsOfFile(log: string, folder: string | undefined, paths: string[]): Promise<FileEdit[]> {
  const edits: FileEdit[] = [];
  const prompts = new Prompts();
  await readWhole(log, {
    added: (block) => prompts.added(block),
    updated(ended) {
      prompts.updated(ended);
      const isWanted = (path: string | undefined) =>
        path !== undefined && paths.includes(resolveIn(folder, resolveIn(ended.cwd, path)));
      const call = withChanges(ended);
      const named = call.status === "ok" ? (call.actions ?? []) : [];
      const all: FileChange[] =
        call.changes ?? named.flatMap((each) => (each.type === "write" ? { path: each.path, action: "update" } : []));
      const changes = all.filter(({ path, movedTo }) => isWanted(path) || isWanted(movedTo));
      if (changes.length > 0) edits.push({ ...prompts.behind(call), call: { ...call, changes } });
    },
  });
  return edits.reverse();
}
