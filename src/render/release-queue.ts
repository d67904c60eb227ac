import type { Block, ToolCallBlock } from "../transcript/blocks.js";

/** A block with the blocks of its subagent. */
export interface BlockTree {
  block: Block;
  children?: BlockTree[];
  /** The call was released while it ran, and this is its outcome. */
  isLate?: boolean;
}

interface Held extends BlockTree {
  openCalls: number;
  position: number;
}

export interface WaitLimit {
  /** How far the source has been read. */
  position(): number;
  /** How much further it may be read before a call stops holding up what follows it. */
  distance: number;
}

/** Keeps blocks in order, and holds each back until the calls in it and before it have their results. */
export class ReleaseQueue {
  private held: Held[] = [];
  private next = 0;
  /** Calls and subagents that are still held, by id. */
  private readonly parents = new Map<string, { tree: BlockTree; root: Held }>();

  constructor(
    private readonly release: (tree: BlockTree) => void,
    private readonly limit?: WaitLimit,
  ) {}

  /** The block that everything is waiting for. */
  get blocker(): Block | undefined {
    return this.held[this.next]?.block;
  }

  add(block: Block): void {
    this.place(block);
    this.drain(false);
  }

  addAll(blocks: readonly Block[]): void {
    for (const block of blocks) this.place(block);
    this.drain(false);
  }

  update(call: ToolCallBlock): void {
    const held = this.parents.get(call.id);
    if (held?.tree.block !== call) this.hold(call, true);
    else if (!isRunning(call)) held.root.openCalls--;
    this.drain(false);
  }

  releaseAll(): void {
    this.drain(true);
  }

  private place(block: Block): void {
    const parent = block.parentId === undefined ? undefined : this.parents.get(block.parentId);
    const root = parent?.root ?? this.hold(block, false);
    const tree = parent ? { block } : root;
    if (parent) {
      parent.tree.children ??= [];
      parent.tree.children.push(tree);
    }
    if (block.kind === "tool_call" || block.kind === "subagent") this.parents.set(block.id, { tree, root });
    if (isRunning(block)) root.openCalls++;
  }

  private hold(block: Block, isLate: boolean): Held {
    const held = { block, children: undefined, isLate, openCalls: 0, position: this.limit?.position() ?? 0 };
    this.held.push(held);
    return held;
  }

  private drain(force: boolean): void {
    const { limit } = this;
    for (let first = this.held[this.next]; first; first = this.held[this.next]) {
      const isOverdue = force || (limit !== undefined && limit.position() - first.position > limit.distance);
      if (first.openCalls > 0 && !isOverdue) break;
      this.next++;
      this.forget(first);
      this.release(first);
    }
    // Shifting one at a time would move the whole of a long queue for each block.
    if (this.next * 2 < this.held.length) return;
    this.held = this.held.slice(this.next);
    this.next = 0;
  }

  private forget(tree: BlockTree): void {
    if (this.parents.get(tree.block.id)?.tree === tree) this.parents.delete(tree.block.id);
    for (const child of tree.children ?? []) this.forget(child);
  }
}

function isRunning(block: Block): boolean {
  return block.kind === "tool_call" && block.status === "running";
}
