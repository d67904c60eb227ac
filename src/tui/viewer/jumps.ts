import type { BlockStore } from "../../library/store/block-store.js";
import { type BlockSummary, inReadingOrder } from "../../library/store/summary.js";
import type { Direction } from "../layout/layout.js";
import { visit } from "./folds.js";
import { type Action, blockCount, saying } from "./state.js";
import { onScreen } from "./viewport.js";

/** The blocks after or before one, in the order that they are read in. Without one, all of them. */
export function* blocksFrom(
  store: BlockStore,
  start: BlockSummary | undefined,
  direction: Direction,
): Generator<BlockSummary> {
  for (let number = start?.turn ?? (direction > 0 ? 1 : store.turns.length); ; number += direction) {
    const turn = store.turns[number - 1];
    if (!turn) return;
    const blocks = inReadingOrder(turn);
    if (direction < 0) blocks.reverse();
    // Streaming text is not among them, and stands after them all.
    const isPastAll = start?.turn === number && start.index >= store.count && direction > 0;
    if (!isPastAll) yield* start ? blocks.slice(blocks.indexOf(start) + 1) : blocks;
  }
}

const TARGETS = {
  prompt: ({ kind, parent }: BlockSummary) => !parent && (kind === "prompt" || kind === "command"),
  call: ({ kind }: BlockSummary) => kind === "tool_call",
  error: ({ failed }: BlockSummary) => failed,
};

export function jump(target: keyof typeof TARGETS, direction: Direction): Action {
  return onScreen((state, { layout, cursor }, turns) => {
    const here = cursor.item.block;
    const isTarget = TARGETS[target];
    // A run's line stands before its first call, and a block's first row before its others.
    const isAhead = direction > 0 ? cursor.item.part === "run" : cursor.row > 0 || /end|usage/.test(cursor.item.part);
    if (isAhead && isTarget(here)) return visit(state, turns, here, false);
    for (const block of blocksFrom(turns.store, here, direction)) {
      if (!isTarget(block) || block.index >= blockCount(state, turns.store)) continue;
      // Only an error is worth opening a subagent for.
      if (target === "error" || !block.parent || layout.find(block.index)) return visit(state, turns, block, false);
    }
    return saying(state, `No ${direction > 0 ? "later" : "earlier"} ${target}${state.isLoaded ? "" : " so far"}`);
  });
}
