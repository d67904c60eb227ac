import type { BlockSummary, TurnSummary } from "../../history/store/summary.js";
import { CATEGORIES } from "../../render/categories.js";
import { collapseToolRuns } from "../../render/collapse.js";
import type { ToolSummaryBlock } from "../../render/options.js";
import type { Level, Levels } from "./levels.js";

/** What a block can put on the screen: the run that it starts, itself, its result after a subagent, and its usage. */
export type Part = "run" | "block" | "end" | "usage";

/** The unit that the cursor is on, and that opens and closes. */
export interface Item {
  block: BlockSummary;
  part: Part;
  isOpen: boolean;
  /** How many subagents deep it stands. */
  depth: number;
  /** A blank row comes before it. */
  hasGap: boolean;
  /** A call whose result is an item of its own. */
  isSplit?: boolean;
  /** In a replay, a call whose result is still to come. */
  isPending?: boolean;
  run?: ToolSummaryBlock;
  /** It is in an abandoned branch, and perhaps the first there. */
  rewound?: "first" | "later";
}

/** Open or closed, whatever the level. By the block's original index, so they outlive any filter or pre-pass. */
export type Overrides = ReadonlyMap<OverrideKey, boolean>;
export type OverrideKey = `${number}:${Exclude<Part, "end">}`;

export function overrideKey(index: number, part: Part): OverrideKey {
  return `${index}:${part === "end" ? "block" : part}`;
}

/** How far a replay has come. */
export interface Horizon {
  /** The number of blocks that have happened. */
  shown: number;
  /** The calls among them that have not ended. */
  pending: readonly number[];
}

export interface Filter {
  levels: Levels;
  overrides: Overrides;
  horizon?: Horizon;
  /** Head each run of calls with its summary at every level, so that any run can be folded. */
  headsRuns?: boolean;
}

/** Subagents that nest deeper are left closed. */
const MAX_DEPTH = 32;

export const startsTurn = ({ kind, parent }: BlockSummary) => !parent && (kind === "prompt" || kind === "command");

export function levelOf(block: BlockSummary, part: Part, levels: Levels): Level {
  return part === "run" ? "summary" : levels[part === "usage" ? "budget" : CATEGORIES[block.kind]];
}

/** What a turn shows under a filter. It needs no block's body. */
export function itemsOf(turn: TurnSummary, streaming: BlockSummary[], filter: Filter): Item[] {
  const { levels, overrides, horizon, headsRuns } = filter;
  const items: Item[] = [];
  const overrideOf = (block: BlockSummary, part: Part) =>
    overrides.size > 0 ? overrides.get(overrideKey(block.index, part)) : undefined;
  const isHidden = (block: BlockSummary, part: Part = "block") =>
    levelOf(block, part, levels) === "hidden" && !overrideOf(block, part);
  const isPending = (block: BlockSummary) => horizon?.pending.includes(block.index);

  const add = (block: BlockSummary, part: Part, depth: number): Item => {
    const before = items.at(-1);
    const startsOpen = part === "run" ? levels.tools !== "summary" : levelOf(block, part, levels) === "full";
    const isOpen = overrideOf(block, part) ?? startsOpen;
    const rewound = isRewound(block, turn, horizon) ? (before?.rewound ? "later" : "first") : undefined;
    const item: Item = {
      block,
      part,
      isOpen,
      depth,
      hasGap: true,
      isSplit: false,
      isPending: isPending(block),
      run: undefined,
      rewound,
    };
    item.hasGap = !before || !belongsWith(before, item);
    items.push(item);
    return item;
  };

  const blocksUnder = (parent?: BlockSummary) => {
    const blocks = (parent ? parent.children : turn.blocks) ?? [];
    if (horizon) return blocks.filter(({ index }) => index < horizon.shown);
    return streaming.length > 0 ? blocks.concat(streaming.filter((draft) => draft.parent === parent)) : blocks;
  };

  const addBlock = (block: BlockSummary, depth: number, isFolded = false) => {
    if (!isFolded && !isHidden(block)) {
      const item = add(block, "block", depth);
      const children =
        item.isOpen && (block.children || streaming.length > 0) && depth < MAX_DEPTH ? blocksUnder(block) : [];
      for (const child of children) addBlock(child, depth + 1);
      item.isSplit = children.length > 0 && block.kind === "tool_call";
      if (item.isSplit) add(block, "end", depth);
    }
    if (block.usage && !isHidden(block, "usage")) add(block, "usage", depth);
  };

  const blocks = blocksUnder();
  const runs = new Map<number, ToolSummaryBlock>();
  if (levels.tools === "summary" || headsRuns) {
    const asOfNow = horizon
      ? blocks.map((block) => (isPending(block) ? { ...block, status: undefined } : block))
      : blocks;
    for (const { index, block } of collapseToolRuns(asOfNow, false, isHidden)) {
      if (block.kind === "tool_summary") runs.set(index, block);
    }
  }
  let isRunOpen = true;
  blocks.forEach((block, position) => {
    const run = runs.get(position);
    if (run) {
      const item = add(block, "run", 0);
      item.run = run;
      isRunOpen = item.isOpen;
    }
    addBlock(block, 0, block.kind === "tool_call" && !isRunOpen && !overrideOf(block, "block"));
  });
  return items;
}

function belongsWith(before: Item, { block, part, depth }: Item): boolean {
  if (part === "end" || part === "usage" || depth > before.depth || (before.run && before.isOpen)) return true;
  if (block.kind === "command_output") return before.block.kind === "command";
  // An open call can fill screens, so it gets room to breathe.
  if (before.isOpen && before.block.kind === "tool_call" && before.part !== "usage") return false;
  return block.responseId !== undefined && block.responseId === before.block.responseId;
}

function isRewound(block: BlockSummary, { rewoundAt }: TurnSummary, horizon: Horizon | undefined): boolean {
  if (rewoundAt === undefined || (horizon && horizon.shown <= rewoundAt)) return false;
  return block.index < rewoundAt || block.parent !== undefined;
}
