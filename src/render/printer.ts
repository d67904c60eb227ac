import type { TranscriptListener } from "../transcript/assembler.js";
import { type Block, hasFailed, type ToolCallBlock } from "../transcript/blocks.js";
import { isHiddenBy } from "./categories.js";
import { collapseToolRuns } from "./collapse.js";
import type { IndexedBlock, RenderOptions } from "./options.js";
import { type Paragraph, paragraphsToText } from "./paragraph.js";
import { type BlockTree, ReleaseQueue } from "./release-queue.js";
import { renderBlocks } from "./render-blocks.js";

export interface PrinterOptions extends RenderOptions {
  /** Picks calls out of the transcript, from subagents too, and hides all else. */
  select?(block: Block): boolean;
}

/** Output waits behind an open call while this much more of the source is read. */
const MAX_WAIT_BYTES = 16 * 2 ** 20;

/** Subagents that nest deeper are drawn at this depth. */
const MAX_DEPTH = 8;

/**
 * Draws a transcript as it is read, for output that can only be appended to. Whatever arrives after its call was
 * drawn, a result or a subagent's work, goes under a repeat of that call's `●` line.
 */
export class TranscriptPrinter implements TranscriptListener {
  private readonly queue = new ReleaseQueue();
  private position = 0;
  private readonly showsSubagents: boolean;
  /** The blocks that something may yet have to be drawn under, by id. */
  private readonly parents = new Map<string, Block>();
  /** The blocks that the next line would stand under, outermost first. */
  private path: Block[] = [];
  /** Calls whose latest lines are their progress, which a result replaces rather than follows. */
  private readonly showingProgress = new WeakMap<Block, string>();
  /** At the `summary` level, the run of calls that is still growing. */
  private run: Block[] = [];
  private entries: IndexedBlock[] = [];
  private previous: IndexedBlock | undefined;

  constructor(
    private readonly write: (paragraphs: Paragraph[]) => void,
    private readonly options: PrinterOptions = {},
  ) {
    this.showsSubagents = options.tools === "full" || options.select !== undefined;
  }

  /** The block that output is waiting for, if any. */
  get blocker(): Block | undefined {
    return this.queue.blocker ?? this.run[0];
  }

  added(block: Block): void {
    if (this.concerns(block)) this.queue.add(block);
  }

  updated(call: ToolCallBlock): void {
    if (this.concerns(call)) this.queue.update(call);
  }

  /** Draws what is ready, now that this many bytes of the source are read. */
  advance(position: number): void {
    this.position = position;
    for (const tree of this.queue.release(position, MAX_WAIT_BYTES)) this.print(tree, false);
    this.render();
  }

  /** Draws all that is waiting, open calls too. */
  stopWaiting(): void {
    for (const tree of this.queue.release(this.position, -1)) this.print(tree, false);
    this.endRun();
    this.render();
  }

  private concerns(block: Block): boolean {
    return this.showsSubagents || block.parentId === undefined;
  }

  private print({ block, children, isLate }: BlockTree, inSelected: boolean): void {
    const { options } = this;
    const isSelected = inSelected || (options.select?.(block) ?? true);
    if (this.showsSubagents && (children || isLate || mayBeParent(block))) this.parents.set(block.id, titleOf(block));

    if (isSelected && isLate && block.kind === "tool_call") this.printLate(block);
    else if (options.tools === "summary" && !isLate) this.printSummarised(block, isSelected);
    else if (isSelected && !isHiddenBy(options, block)) this.draw(block, children && "start");

    if (!children) return;
    for (const child of children) this.print(child, isSelected && options.tools === "full");
    if (isSelected && block.kind === "tool_call" && hasResult(block)) this.drawEnd(block);
  }

  private printLate(call: ToolCallBlock): void {
    if (this.options.tools === "summary") {
      // Its run was counted without knowing of this failure.
      if (!hasFailed(call)) return;
      this.endRun();
      this.render();
      this.entries.push({ index: call.index, block: call });
      this.render({});
    } else if (hasResult(call)) {
      if (this.showingProgress.has(call)) this.path = this.ancestorsOf(call);
      this.drawEnd(call);
    } else if (call.progress !== this.showingProgress.get(call) && this.path.at(-1)?.id === call.id) {
      this.drawEnd(call);
    }
  }

  private printSummarised(block: Block, isSelected: boolean): void {
    if (block.kind === "tool_call") {
      // A run can be as long as the log, so it keeps no inputs or results.
      const { kind, id, index, turn, responseId, name, agent, status, checks } = block;
      if (isSelected)
        this.run.push({ kind, id, index, turn, responseId, name, agent, status, checks, input: undefined });
    } else if (!isHiddenBy(this.options, block) && block.parentId === undefined) {
      this.endRun();
      if (isSelected) this.draw(block);
    }
  }

  private endRun(): void {
    for (const summary of collapseToolRuns(this.run.splice(0), false)) this.entries.push(summary);
  }

  private draw(block: Block, part?: "start"): void {
    const ancestors = this.ancestorsOf(block);
    if (ancestors.length > 0) this.moveUnder(ancestors);
    const depth = Math.max(ancestors.length, block.parentId === undefined ? 0 : 1);
    this.entries.push({ index: block.index, block, depth, part });
    ancestors.push(block);
    this.path = ancestors;
    if (!part) this.noteProgress(block);
  }

  private drawEnd(call: ToolCallBlock): void {
    const ancestors = this.ancestorsOf(call);
    this.moveUnder([...ancestors, call]);
    this.entries.push({ index: call.index, block: call, depth: ancestors.length, part: "end" });
    this.noteProgress(call);
  }

  private noteProgress(block: Block): void {
    if (block.kind === "tool_call" && block.progress) this.showingProgress.set(block, block.progress);
  }

  /** Repeats the titles that the output does not already stand under. */
  private moveUnder(path: Block[]): void {
    let isUnder = true;
    for (const [depth, block] of path.entries()) {
      isUnder &&= this.path[depth]?.id === block.id;
      if (!isUnder) this.entries.push({ index: block.index, block, depth, part: "title" });
    }
    this.path = path;
  }

  private ancestorsOf(block: Block): Block[] {
    const ancestors: Block[] = [];
    for (let child = block; child.parentId !== undefined && ancestors.length < MAX_DEPTH; ) {
      const parent = this.parents.get(child.parentId);
      if (!parent) break;
      ancestors.unshift(parent);
      child = parent;
    }
    return ancestors;
  }

  private render(options: RenderOptions = this.options): void {
    const { entries, previous } = this;
    if (entries.length === 0) return;
    this.entries = [];
    this.previous = entries.at(-1);
    this.write(renderBlocks(entries, options, previous));
  }
}

function hasResult(call: ToolCallBlock): boolean {
  return call.status !== "running" && call.status !== "unanswered";
}

/** For repeating a block's first line: without a call's result, which would fill the memory. */
function titleOf(block: Block): Block {
  if (block.kind !== "tool_call") return block;
  const { result, output, images, changes, reads, ...title } = block;
  return title;
}

function mayBeParent(block: Block): boolean {
  return block.kind === "subagent" || (block.kind === "tool_call" && (block.delegates || block.status === "running"));
}

/** A whole transcript as the text that `toolreel show` prints. */
export function renderTranscript(blocks: readonly Block[], options: RenderOptions & { color?: boolean } = {}): string {
  let text = "";
  const printer = new TranscriptPrinter((paragraphs) => {
    text += paragraphsToText(paragraphs, options.color);
  }, options);
  for (const block of blocks) printer.added(block);
  printer.stopWaiting();
  return text;
}
