import type { BlockSummary, TurnSummary } from "../../../../history/store/summary.js";
import { CATEGORIES } from "../../../../render/categories.js";
import {
  type Filter,
  type Horizon,
  type Item,
  itemsOf,
  type OverrideKey,
  type Overrides,
  overrideKey,
} from "../../../view-model/items.js";
import type { Levels } from "../../../view-model/levels.js";
import type { Outline } from "../outline.js";

const PARTS = { run: 0, block: 1, end: 2, usage: 3 };

/** A number, because the list asks for every row's whenever a height changes. */
export const keyOf = ({ block, part }: Pick<Item, "block" | "part">) => 4 * block.index + PARTS[part];

/** The same from one reading of the log to the next. */
export const nameOf = ({ block, part }: Pick<Item, "block" | "part">) => `${part} ${block.id}`;

/** The transcript's rows under one set of levels. Only turns that have changed are laid out again. */
export class Rows {
  private readonly laidOut = new WeakMap<TurnSummary, { stamp: string; items: Item[] }>();

  constructor(private readonly levels: Levels) {}

  of(outline: Outline, overrides: Overrides, horizon: Horizon | undefined): Item[] {
    const folds = new Map<number | undefined, string>();
    for (const [key, isOpen] of overrides) {
      const turn = outline.summary(Number.parseInt(key, 10))?.turn;
      folds.set(turn, `${folds.get(turn)} ${key} ${isOpen}`);
    }
    const firstUnfinished = horizon ? Math.min(horizon.shown, ...horizon.pending) : Number.POSITIVE_INFINITY;
    const rows: Item[] = [];
    for (const turn of outline.turns) {
      if (horizon && (turn.blocks[0]?.index ?? horizon.shown) >= horizon.shown) continue;
      const isPlaying = (turn.rewoundAt ?? turn.lastIndex) >= firstUnfinished;
      const stamp = `${turn.revision} ${folds.get(turn.number)} ${isPlaying && JSON.stringify(horizon)}`;
      let known = this.laidOut.get(turn);
      if (known?.stamp !== stamp) {
        known = {
          stamp,
          items: this.layOut(turn, outline, { levels: this.levels, overrides, horizon, headsRuns: true }),
        };
        this.laidOut.set(turn, known);
      }
      for (const item of known.items) rows.push(item);
    }
    return rows;
  }

  private layOut(turn: TurnSummary, { drafts }: Outline, filter: Filter): Item[] {
    const streaming = drafts.filter((draft) => draft.turn === turn.number);
    // A lone call that shows needs no heading.
    return itemsOf(turn, streaming, filter).filter(({ run }) => run?.total !== 1 || this.levels.tools === "summary");
  }
}

/** Opens all that hides a block, and with `opens` the block too. */
export function revealing(block: BlockSummary, opens: boolean, levels: Levels, overrides: Overrides): Overrides {
  const revealed = new Map<OverrideKey, boolean>(overrides);
  const level = levels[CATEGORIES[block.kind]];
  const isFolded = block.kind === "tool_call" && (level === "summary" || [...overrides].some(isClosedRun));
  if (opens || isFolded || level === "hidden") revealed.set(overrideKey(block.index, "block"), true);
  for (let { parent } = block; parent; { parent } = parent) revealed.set(overrideKey(parent.index, "block"), true);
  return revealed;
}

/** A call that was opened stays in view when its run is folded, so folding a run closes its calls. */
export function toggling(item: Item, rows: Item[], overrides: Overrides): Overrides {
  const toggled = new Map(overrides).set(overrideKey(item.block.index, item.part), !item.isOpen);
  if (item.run && item.isOpen) {
    let left = item.run.total;
    for (let at = rows.indexOf(item) + 1; left > 0 && at < rows.length; at++) {
      const { block, part, depth } = rows[at] as Item;
      if (block.kind !== "tool_call" || part !== "block" || depth > 0) continue;
      toggled.delete(overrideKey(block.index, "block"));
      left--;
    }
  }
  return toggled;
}

function isClosedRun([key, isOpen]: [OverrideKey, boolean]): boolean {
  return key.endsWith(":run") && !isOpen;
}
