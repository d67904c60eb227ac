import { type Block, type CallStatus, failedChecks, isFailure } from "../transcript/blocks.js";
import type { CheckRun } from "../transcript/facts.js";
import { asText } from "../transcript/values.js";
import type { ToolSummaryBlock } from "./options.js";
import { safeName, shownNameOf } from "./presenters/table.js";

/** All that the pre-pass looks at, so that it can run without the blocks' bodies. */
type Outline = Pick<Block, "kind" | "parentId" | "responseId"> & {
  name?: string;
  agent?: string;
  shownName?: string;
  status?: CallStatus | number;
  /** The block store's summary of a block has `failed`, and a whole block has its `checks`. */
  failed?: boolean;
  checks?: CheckRun[];
};

type Entry<B> = { index: number; block: B | ToolSummaryBlock };

/**
 * The pre-pass before `renderBlocks`. It returns each block with its index in `blocks`, and never mutates or reorders.
 * Unless `toolsOn`, each run of consecutive calls becomes one summary, at the index of its first call. Blocks that
 * `isHidden`, and subagents' blocks, neither break a run nor count in it.
 */
export function collapseToolRuns<B extends Outline = Block>(
  blocks: readonly B[],
  toolsOn: boolean,
  isHidden: (block: B) => boolean = () => false,
): Entry<B>[] {
  const entries: Entry<B>[] = [];
  const runs: { entry: Entry<B>; calls: B[] }[] = [];
  let run: B[] | undefined;
  for (const [index, block] of blocks.entries()) {
    const entry = { index, block };
    if (toolsOn || block.parentId !== undefined) {
      entries.push(entry);
    } else if (block.kind !== "tool_call") {
      entries.push(entry);
      if (!isHidden(block)) run = undefined;
    } else if (run) {
      run.push(block);
    } else {
      run = [block];
      entries.push(entry);
      runs.push({ entry, calls: run });
    }
  }
  for (const { entry, calls } of runs) entry.block = summarise(calls, entry.index);
  return entries;
}

const isFailed = ({ status, failed, checks }: Outline) =>
  failed || (typeof status === "string" && isFailure(status)) || failedChecks({ checks }).length > 0;

function summarise(calls: Outline[], firstBlockIndex: number): ToolSummaryBlock {
  const counts = new Map<string, number>();
  const shownNames = new Map<string, string>();
  for (const { name = "", agent, shownName } of calls) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    const shown = asText(shownName) ?? shownNameOf({ name, agent });
    if (shown) shownNames.set(name, shown);
  }
  return {
    kind: "tool_summary",
    toolCounts: Object.fromEntries(counts),
    ...(shownNames.size > 0 && { shownNames: Object.fromEntries(shownNames) }),
    total: calls.length,
    failed: calls.filter(isFailed).length,
    firstBlockIndex,
    responseId: calls[0]?.responseId,
  };
}

/** How often each tool of a run was called, by the name that is shown for it. */
export function countsShown({ toolCounts, shownNames = {} }: ToolSummaryBlock): [name: string, count: number][] {
  const shown = new Map(Object.entries(shownNames));
  return Object.entries(toolCounts).map(([name, count]) => [safeName(shown.get(name) ?? name), count]);
}
