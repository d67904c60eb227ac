import { PulseFinder } from "../../insights/pulse.js";
import { millisecondsOf } from "../../text/dates.js";
import { stringify } from "../../text/json.js";
import { Assembler } from "../../transcript/assembler.js";
import { type Block, hasFailed, type ToolCallBlock } from "../../transcript/blocks.js";
import { type Emit, isCopied, type Origin, type SessionInfo, type StreamingEvent } from "../../transcript/events.js";
import { Opening, sessionTitle } from "../../transcript/title.js";
import { RawRecords, type RecordRef } from "./raw-records.js";
import { Responses } from "./responses.js";
import { Spool } from "./spool.js";
import { type BlockSummary, emptyTurn, summarise, type TurnSummary, titleOf } from "./summary.js";

/** A block with the records that it was made from. */
type Body = [block: Block, records: RecordRef[]];

/** A block that is not final: a reply that is streaming, or one that the log's reader still holds back. */
type Draft = { block: Block; summary: BlockSummary; isHeld: boolean };

/** One of these ends the reply that was streaming in its thread. */
const ENDS_STREAMING = new Set<Block["kind"]>(["text", "thinking", "tool_call", "api_error", "interrupt", "prompt"]);

/**
 * A session of any length: a small summary of each block in memory, and its body on demand. Bodies are spooled rather
 * than read again from the log, because readers have state, and a log may be compressed or a pipe.
 */
export class BlockStore {
  readonly turns: TurnSummary[] = [];
  readonly totals = { calls: 0, failures: 0 };
  private readonly summaries: BlockSummary[] = [];
  readonly responses: Responses = new Responses(this.summaries, (block) => this.touch(block));
  readonly pulses = new PulseFinder();
  private readonly assembler = new Assembler({
    added: (block, origin) => this.add(block, origin),
    updated: (call, origin) => this.update(call, origin),
    used: (usage) => this.responses.add(usage),
    streamed: (piece) => this.stream(piece),
  });
  readonly push: Emit = (event) => {
    if (event.type === "session") this.revision++;
    this.assembler.push(event);
  };
  readonly session: SessionInfo = this.assembler.session;

  private readonly spool: Spool;
  private readonly records: RawRecords;
  private readonly offsets: number[] = [];
  private readonly lengths: number[] = [];
  /** Calls are spooled once they have ended. */
  private readonly running = new Map<number, Body>();
  /** The blocks that a subagent may yet write under, by id. */
  private readonly parents = new Map<string, BlockSummary>();
  private readonly opening = new Opening();
  private drafts: Draft[] = [];
  private revision = 0;

  /** `logPath` is the file that the events' origins point into. */
  constructor({ logPath, memoryBytes }: { logPath?: string; memoryBytes?: number } = {}) {
    this.spool = new Spool(memoryBytes);
    this.records = new RawRecords(this.spool, logPath);
  }

  get title(): string {
    return sessionTitle(this.session, this.opening.text);
  }

  /** It is a fork, and its totals include the history that it began with. */
  get hasCopied(): boolean {
    return isCopied(this.summaries.find(({ responseId }) => responseId)?.time, this.session);
  }

  /** Without the drafts. */
  get count(): number {
    return this.summaries.length;
  }

  /** The drafts, as blocks with the indices after the last. */
  get streaming(): BlockSummary[] {
    return this.drafts.map(({ summary }) => summary);
  }

  /** Changes whenever anything in the store does. */
  get version(): number {
    return this.revision;
  }

  /** Whether events are held back behind a result whose call has not come. */
  get isWaiting(): boolean {
    return this.assembler.blocker !== undefined;
  }

  summary(index: number): BlockSummary | undefined {
    return this.summaries[index] ?? this.drafts[index - this.count]?.summary;
  }

  indexOf(id: string, from = 0): number | undefined {
    for (let index = from; index < this.count; index++) if (this.summaries[index]?.id === id) return index;
    return this.drafts.find(({ block }) => block.id === id)?.block.index;
  }

  block(index: number): Block {
    return this.body(index)[0];
  }

  /** The JSON of the records that made a block: for a call, its own and its result's. */
  rawRecords(index: number): string[] {
    return this.body(index)[1].flatMap((ref) => this.records.read(ref) ?? []);
  }

  /** Shows a block that the reader still holds back as a draft, until it comes itself or the next turn begins. */
  showHeld(block: Block): void {
    this.drafts.push(this.draftOf({ ...block, ...this.nextDraftPlace() }, true));
  }

  /** Stops holding events back for a call that may yet come. */
  flush(): void {
    this.assembler.flush();
  }

  /** The log has ended, so its open calls stay unanswered. */
  end(): void {
    this.assembler.end();
  }

  close(): void {
    this.spool.close();
  }

  private body(index: number): Body {
    const draft = this.drafts[index - this.count];
    if (draft) return [draft.block, []];
    const [offset, length] = [this.offsets[index], this.lengths[index]];
    if (offset === undefined || length === undefined) throw new RangeError(`there is no block ${index}`);
    return this.running.get(index) ?? JSON.parse(this.spool.read({ offset, length }));
  }

  private keep(body: Body): void {
    const [block] = body;
    const isRunning = block.kind === "tool_call" && block.status === "running";
    const { offset, length } = isRunning ? { offset: 0, length: 0 } : this.spool.append(stringify(body));
    if (isRunning) this.running.set(block.index, body);
    else this.running.delete(block.index);
    this.offsets[block.index] = offset;
    this.lengths[block.index] = length;
  }

  private add(block: Block, origin: Origin | undefined): void {
    this.keep([block, origin ? [this.records.keep(origin)] : []]);
    const summary = summarise(block, this.parents.get(block.parentId ?? ""));
    const { parent } = summary;
    const turn = this.turnOf(summary);
    this.summaries.push(summary);
    if (parent) parent.children ??= [];
    (parent?.children ?? turn.blocks).push(summary);
    turn.kinds.add(block.kind);
    turn.lastIndex = block.index;

    if (block.kind === "tool_call") this.tally(turn, "calls");
    this.opening.add(block);
    this.pulses.added(block);
    if (block.kind === "tool_call" || block.kind === "subagent") this.parents.set(block.id, summary);
    if (block.kind === "prompt" || block.kind === "command") turn.title ||= titleOf(block.text);
    if (block.kind === "rewind" && block.targetTurn) this.abandon(block.targetTurn, block.index);
    if (this.drafts.length > 0) this.moveDraftsBehind(block);
    this.touch(summary);
  }

  private update(call: ToolCallBlock, origin: Origin | undefined): void {
    const summary = this.summaries[call.index] as BlockSummary;
    const [, records] = this.body(call.index);
    const record = origin && this.records.keep(origin);
    this.keep([call, record && !records.includes(record) ? [...records, record] : records]);
    this.pulses.updated(call);
    summary.status = call.status;
    summary.endTime = millisecondsOf(call.endTime);
    summary.failed = hasFailed(call);
    if (call.status === "error") this.tally(this.turnOf(summary), "failures");
    if (call.status !== "running" && !call.delegates && !summary.children) this.parents.delete(call.id);
    this.touch(summary);
  }

  private stream({ kind, text, parentId }: StreamingEvent): void {
    let draft = this.drafts.findLast(({ block, isHeld }) => !isHeld && block.parentId === parentId);
    if (draft?.block.kind !== kind) {
      const { index, turn } = this.nextDraftPlace();
      draft = this.draftOf({ kind, id: `draft-${index}`, index, turn, parentId, responseId: "draft", text: "" });
      this.drafts.push(draft);
    }
    if (draft.block.kind === kind) draft.block.text += text;
    this.touch(draft.summary);
  }

  private nextDraftPlace(): Pick<Block, "index" | "turn"> {
    return { index: this.count + this.drafts.length, turn: this.turns.length || 1 };
  }

  private draftOf(block: Block, isHeld = false): Draft {
    const summary = summarise(block, this.parents.get(block.parentId ?? ""));
    this.turnOf(summary).kinds.add(block.kind);
    this.touch(summary);
    return { block, summary, isHeld };
  }

  private moveDraftsBehind({ kind, id, turn, parentId }: Block): void {
    // A queued message that is sent comes with another id, and begins a turn.
    const isOver = ({ block, isHeld }: Draft) =>
      isHeld ? block.id === id || block.turn < turn : block.parentId === parentId && ENDS_STREAMING.has(kind);
    for (const { summary } of this.drafts) this.touch(summary);
    this.drafts = this.drafts
      .filter((draft) => !isOver(draft))
      .map(({ block, isHeld }, position) => this.draftOf({ ...block, index: this.count + position }, isHeld));
  }

  private abandon(firstTurn: number, rewindIndex: number): void {
    for (const turn of this.turns.slice(firstTurn - 1)) {
      turn.rewoundAt ??= rewindIndex;
      turn.revision = ++this.revision;
    }
  }

  private tally(turn: TurnSummary, what: "calls" | "failures"): void {
    turn[what]++;
    this.totals[what]++;
  }

  private turnOf({ turn }: BlockSummary): TurnSummary {
    while (this.turns.length < turn) this.turns.push(emptyTurn(this.turns.length + 1));
    return this.turns[turn - 1] as TurnSummary;
  }

  private touch(block: BlockSummary): void {
    const turn = this.turnOf(block);
    block.revision = turn.revision = ++this.revision;
    if (block.usage) turn.hasUsage = true;
  }
}
