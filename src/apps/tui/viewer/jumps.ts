import type { BlockStore } from "../../../history/store/block-store.js";
import { type BlockSummary, inReadingOrder } from "../../../history/store/summary.js";
import { startsTurn } from "../../view-model/items.js";
import type { Direction } from "../layout/layout.js";
import { visit } from "./folds.js";
import { type Action, saying } from "./state.js";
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

/** The last block of a call's subagent, or else the block itself. */
function lastUnder(block: BlockSummary): BlockSummary {
  let last = block;
  for (let child = last.children?.at(-1); child; child = child.children?.at(-1)) last = child;
  return last;
}

const TARGETS = {
  prompt: startsTurn,
  call: ({ kind }: BlockSummary) => kind === "tool_call",
  error: ({ failed }: BlockSummary) => failed,
};

export function jump(target: keyof typeof TARGETS, direction: Direction): Action {
  return onScreen((state, { layout, cursor }, turns) => {
    const { block: own, part } = cursor.item;
    const isBelowBlock = part === "end" || part === "usage";
    const here = isBelowBlock ? lastUnder(own) : own;
    const isTarget = (block: BlockSummary) =>
      TARGETS[target](block) &&
      (!state.playback || block.index < state.playback.shown) &&
      // Only an error is worth opening a subagent for.
      (target === "error" || !block.parent || layout.find(block.index));
    // A run's line stands before its first call, and a block's first row before its others.
    const isAhead = direction > 0 ? part === "run" : cursor.row > 0 || isBelowBlock;
    if (isAhead && isTarget(here)) return visit(state, turns, here, false);
    for (const block of blocksFrom(turns.store, here, direction)) {
      if (isTarget(block)) return visit(state, turns, block, false);
    }
    return saying(state, `No ${direction > 0 ? "later" : "earlier"} ${target}${state.isLoaded ? "" : " so far"}`);
  });
}
