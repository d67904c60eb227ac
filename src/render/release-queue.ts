import type { Block, ToolCallBlock } from "../transcript/blocks.js";

/** A block with the blocks of its subagent. */
export interface BlockTree {
  block: Block;
  children: BlockTree[] | undefined;
  /** The call was released while it ran, and this is news of it. */
  isLate: boolean;
}

/** Trees are walked by recursion, so a block that stands deeper starts one of its own. */
const MAX_TREE_DEPTH = 100;

interface Held extends BlockTree {
  root: Held | undefined;
  depth: number;
  openCalls: number;
  position: number;
}

/** Keeps blocks in order, and holds each back until the calls in it and before it have their results. */
export class ReleaseQueue {
  private readonly held: Held[] = [];
  /** Calls and subagents that are held, by id. */
  private readonly parents = new Map<string, Held>();
  private position = 0;

  /** The block that everything is waiting for. */
  get blocker(): Block | undefined {
    return this.held[0]?.block;
  }

  add(block: Block): void {
    const parent = block.parentId === undefined ? undefined : this.parents.get(block.parentId);
    const node = this.hold(
      block,
      false,
      parent && !parent.isLate && parent.depth < MAX_TREE_DEPTH ? parent : undefined,
    );
    if (block.kind === "tool_call" || block.kind === "subagent") this.parents.set(block.id, node);
    if (block.kind === "tool_call" && block.status === "running") (node.root ?? node).openCalls++;
  }

  update(call: ToolCallBlock): void {
    const node = this.parents.get(call.id);
    if (node?.block !== call) this.parents.set(call.id, this.hold(call, true, undefined));
    else if (call.status !== "running" && !node.isLate) (node.root ?? node).openCalls--;
  }

  /**
   * The blocks that need wait no longer, now that the source is read up to `position`. An open call holds up what
   * follows it only until the source is `maxDistance` past it.
   */
  release(position: number, maxDistance: number): BlockTree[] {
    this.position = position;
    const blocker = this.held.findIndex((node) => node.openCalls > 0 && position - node.position <= maxDistance);
    const released = this.held.splice(0, blocker < 0 ? this.held.length : blocker);
    if (blocker < 0) this.parents.clear();
    else released.forEach(this.forget);
    return released;
  }

  private hold(block: Block, isLate: boolean, parent: Held | undefined): Held {
    const root = parent && (parent.root ?? parent);
    const depth = parent ? parent.depth + 1 : 0;
    const node = { block, children: undefined, isLate, root, depth, openCalls: 0, position: this.position };
    if (parent) parent.children ??= [];
    (parent?.children ?? this.held).push(node);
    return node;
  }

  private readonly forget = (tree: BlockTree): void => {
    if (this.parents.get(tree.block.id) === tree) this.parents.delete(tree.block.id);
    tree.children?.forEach(this.forget);
  };
}
