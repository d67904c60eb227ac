import type { BlockSummary } from "../../../history/store/summary.js";
import type { Block } from "../../../transcript/blocks.js";
import type { SessionSource } from "./source.js";

const MAX_KEPT = 1500;
/** Neighbours come along, so that scrolling seldom waits. */
const NEIGHBOURS = 24;
const RETRY_MS = 2000;

/** The bodies of the blocks that were drawn lately. Others are fetched when they are asked for. */
export class Bodies {
  private readonly kept = new Map<number, { block: Block; revision: number }>();
  private readonly wanted = new Map<number, BlockSummary>();
  private isFetching = false;

  constructor(
    private readonly source: SessionSource,
    private readonly summaryAt: (index: number) => BlockSummary | undefined,
    private readonly onLoad: () => void,
  ) {}

  /** A block that has changed keeps its old body until the new one is here. */
  of({ index, id, revision }: BlockSummary, neighbours = NEIGHBOURS): Block | undefined {
    const kept = this.kept.get(index);
    if (kept?.revision !== revision) this.want(index, neighbours);
    return kept?.block.id === id ? kept.block : undefined;
  }

  private want(index: number, neighbours: number): void {
    for (let near = index - neighbours; near <= index + neighbours; near++) {
      const summary = this.summaryAt(near);
      if (summary && this.kept.get(near)?.revision !== summary.revision) this.wanted.set(near, summary);
    }
    if (this.isFetching) return;
    this.isFetching = true;
    queueMicrotask(() => this.fetch());
  }

  private async fetch(): Promise<void> {
    const revisions = new Map([...this.wanted].slice(-MAX_KEPT / 2).map(([index, { revision }]) => [index, revision]));
    const blocks = await this.source.blocks([...revisions.keys()]).catch(() => []);
    for (const block of blocks) {
      this.kept.delete(block.index);
      this.kept.set(block.index, { block, revision: revisions.get(block.index) ?? 0 });
    }
    for (const index of this.kept.keys()) if (this.kept.size > MAX_KEPT) this.kept.delete(index);
    if (blocks.length === 0) await new Promise((resume) => setTimeout(resume, RETRY_MS));
    // The next drawing asks again for what is still in view, and not for what was scrolled past.
    this.wanted.clear();
    this.isFetching = false;
    this.onLoad();
  }
}
