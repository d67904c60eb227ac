import type { TranscriptListener } from "../transcript/assembler.js";
import { type Block, isFailure, type ToolCallBlock } from "../transcript/blocks.js";
import { isHiddenBy } from "./categories.js";
import { collapseToolRuns } from "./collapse.js";
import { type Line, linesToText } from "./line.js";
import type { IndexedBlock, RenderOptions } from "./options.js";
import { type BlockTree, ReleaseQueue, type WaitLimit } from "./release-queue.js";
import { renderBlocks } from "./render-blocks.js";

export interface PrinterOptions extends RenderOptions {
  /** Picks calls out of the transcript, from subagents too, and hides all else. */
  select?(block: Block): boolean;
  waitLimit?: WaitLimit;
}

/** Subagents that nest deeper are drawn at this depth. */
const MAX_DEPTH = 8;

/**
 * Draws a transcript as it is read, for output that can only be appended to. Whatever arrives after its call was
 * drawn, a result or a subagent's work, goes under a repeat of that call's `●` line.
 */
export class TranscriptPrinter implements TranscriptListener {
  private readonly queue: ReleaseQueue;
  private readonly showsSubagents: boolean;
  /** The blocks that something may yet have to be drawn under, by id. */
  private readonly parents = new Map<string, Block>();
  /** The blocks that the next line would stand under, outermost first. */
  private path: Block[] = [];
  /** Calls whose latest lines are their progress, which a result replaces rather than follows. */
  private readonly showingProgress = new WeakSet<Block>();
  /** At the `summary` level, the run of calls that is still growing. */
  private run: Block[] = [];
  private previous: IndexedBlock | undefined;

  constructor(
    private readonly write: (lines: Line[]) => void,
    private readonly options: PrinterOptions = {},
  ) {
    this.queue = new ReleaseQueue((tree) => this.print(tree, false), options.waitLimit);
    this.showsSubagents = options.tools === "full" || (options.select !== undefined && options.tools !== "summary");
  }

  /** The block that output is waiting for, if any. */
  get blocker(): Block | undefined {
    return this.queue.blocker ?? this.run.at(-1);
  }

  added(block: Block): void {
    if (this.concerns(block)) this.queue.add(block);
  }

  updated(call: ToolCallBlock): void {
    if (this.concerns(call)) this.queue.update(call);
  }

  /** Draws blocks that are all known, so that each subagent's stand together under their call. */
  printAll(blocks: readonly Block[]): void {
    this.queue.addAll(blocks.filter((block) => this.concerns(block)));
    this.flush();
  }

  /** Draws all that is waiting, open calls too. */
  flush(): void {
    this.queue.releaseAll();
    this.endRun();
  }

  private concerns(block: Block): boolean {
    return this.showsSubagents || block.parentId === undefined;
  }

  private print({ block, children, isLate }: BlockTree, inSelected: boolean): void {
    const { options } = this;
    const isSelected = inSelected || (options.select?.(block) ?? true);
    if (this.showsSubagents && (children || mayBeParent(block))) this.parents.set(block.id, block);

    if (isSelected && isLate && block.kind === "tool_call") this.printLate(block);
    else if (isSelected && options.tools === "summary") this.printSummarised(block);
    else if (isSelected && !isHiddenBy(options, block)) this.draw(block, children && "start");

    if (!children) return;
    for (const child of children) this.print(child, isSelected && options.tools === "full");
    if (isSelected && block.kind === "tool_call" && hasResult(block)) this.drawEnd(block);
  }

  private printLate(call: ToolCallBlock): void {
    if (this.options.tools === "summary") {
      // Its run was counted without knowing of this failure.
      if (!isFailure(call.status)) return;
      this.endRun();
      this.emit({ index: call.index, block: call }, {});
    } else if (hasResult(call)) {
      if (this.showingProgress.has(call)) this.path = this.ancestorsOf(call);
      this.drawEnd(call);
    } else if (call.status === "running" && !this.showingProgress.has(call) && this.path.at(-1) === call) {
      this.drawEnd(call);
    }
  }

  private printSummarised(block: Block): void {
    if (block.kind === "tool_call") {
      // A run can be as long as the log, so it keeps no inputs or results.
      const { kind, id, index, turn, responseId, name, status } = block;
      this.run.push({ kind, id, index, turn, responseId, name, status, input: undefined });
    } else if (!isHiddenBy(this.options, block)) {
      this.endRun();
      this.draw(block);
    }
  }

  private endRun(): void {
    for (const summary of collapseToolRuns(this.run.splice(0), false)) this.emit(summary);
  }

  private draw(block: Block, part?: "start"): void {
    const ancestors = this.ancestorsOf(block);
    this.moveUnder(ancestors);
    const depth = Math.max(ancestors.length, block.parentId === undefined ? 0 : 1);
    this.emit({ index: block.index, block, depth, part });
    this.path = [...ancestors, block];
    if (!part) this.noteProgress(block);
  }

  private drawEnd(call: ToolCallBlock): void {
    const ancestors = this.ancestorsOf(call);
    this.moveUnder([...ancestors, call]);
    this.emit({ index: call.index, block: call, depth: ancestors.length, part: "end" });
    this.noteProgress(call);
  }

  private noteProgress(block: Block): void {
    if (block.kind === "tool_call" && block.progress) this.showingProgress.add(block);
  }

  /** Repeats the titles that the output does not already stand under. */
  private moveUnder(path: Block[]): void {
    let isUnder = true;
    for (const [depth, block] of path.entries()) {
      isUnder &&= this.path[depth] === block;
      if (!isUnder) this.emit({ index: block.index, block, depth, part: "title" });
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

  private emit(entry: IndexedBlock, options: RenderOptions = this.options): void {
    const lines = renderBlocks([entry], options, this.previous);
    if (lines.length === 0) return;
    this.previous = entry;
    this.write(lines);
  }
}

function hasResult(call: ToolCallBlock): boolean {
  return call.status !== "running" && call.status !== "unanswered";
}

function mayBeParent(block: Block): boolean {
  return block.kind === "subagent" || (block.kind === "tool_call" && (block.delegates || block.status === "running"));
}

/** A whole transcript as the text that `toolreel show` prints. */
export function renderTranscript(blocks: readonly Block[], options: RenderOptions & { color?: boolean } = {}): string {
  let text = "";
  const printer = new TranscriptPrinter((lines) => {
    text += linesToText(lines, options.color);
  }, options);
  printer.printAll(blocks);
  return text;
}
