import { shownNameOf } from "../../render/presenters/table.js";
import { millisecondsOf } from "../../text/dates.js";
import { oneLine } from "../../text/sanitize.js";
import { type Block, type CallStatus, hasFailed } from "../../transcript/blocks.js";
import type { ResponseUsage } from "../../transcript/usage.js";

/** What stays in memory of each block. */
export interface BlockSummary {
  readonly kind: Block["kind"];
  readonly id: string;
  readonly index: number;
  /** A subagent's blocks are in the turn of their call. */
  readonly turn: number;
  /** The call or `subagent` block that it stands under. */
  readonly parent: BlockSummary | undefined;
  readonly parentId: string | undefined;
  readonly responseId: string | undefined;
  readonly name: string | undefined;
  readonly agent: string | undefined;
  /** What the tool's presenter calls it. The page could not look that up for a plugin's. */
  readonly shownName: string | undefined;
  /** In milliseconds since 1970. */
  readonly time: number | undefined;
  endTime: number | undefined;
  status: CallStatus | undefined;
  failed: boolean;
  children: BlockSummary[] | undefined;
  /** The responses that end with this block. */
  usage: ResponseUsage[] | undefined;
  /** Changes whenever the block or its usage does. */
  revision: number;
}

export interface TurnSummary {
  /** From 1. */
  readonly number: number;
  /** The start of what the user typed. */
  title: string;
  /** Without those that stand under another. */
  readonly blocks: BlockSummary[];
  /** Of all its blocks, subagents' too. */
  readonly kinds: Set<Block["kind"]>;
  hasUsage: boolean;
  lastIndex: number;
  calls: number;
  /** The calls that failed, without those that were denied or cancelled. */
  failures: number;
  /** The index of the rewind that abandoned the blocks before it. */
  rewoundAt: number | undefined;
  /** Changes whenever anything in the turn does. */
  revision: number;
}

const TITLE_LENGTH = 200;

export function summarise(block: Block, parent: BlockSummary | undefined): BlockSummary {
  return {
    kind: block.kind,
    id: block.id,
    index: block.index,
    turn: parent?.turn ?? block.turn,
    parent,
    parentId: parent?.id,
    responseId: block.responseId,
    name: block.kind === "tool_call" ? block.name : undefined,
    agent: block.kind === "tool_call" ? block.agent : undefined,
    shownName: block.kind === "tool_call" ? shownNameOf(block) : undefined,
    time: millisecondsOf(block.time),
    endTime: undefined,
    status: block.kind === "tool_call" ? block.status : undefined,
    failed: hasFailed(block),
    children: undefined,
    usage: undefined,
    revision: 0,
  };
}

export function emptyTurn(number: number): TurnSummary {
  const counts = { lastIndex: -1, calls: 0, failures: 0, revision: 0 };
  return { number, title: "", blocks: [], kinds: new Set(), hasUsage: false, rewoundAt: undefined, ...counts };
}

/** A copy, because a slice would keep the whole text alive. */
export function titleOf(text: string): string {
  return Buffer.from(oneLine(text.trimStart().slice(0, TITLE_LENGTH))).toString();
}

/** A turn's blocks as they are read: each subagent's right after its call. */
export function inReadingOrder(turn: TurnSummary): BlockSummary[] {
  const ordered: BlockSummary[] = [];
  const todo = turn.blocks.toReversed();
  for (let block = todo.pop(); block; block = todo.pop()) {
    ordered.push(block);
    for (const child of block.children?.toReversed() ?? []) todo.push(child);
  }
  return ordered;
}
