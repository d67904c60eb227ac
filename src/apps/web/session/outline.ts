import { type BlockSummary, emptyTurn, type TurnSummary } from "../../../history/store/summary.js";
import { addToBill, emptyBill, priceIn } from "../../../pricing/bill.js";
import { millisecondsOf } from "../../../text/dates.js";
import { isCopied } from "../../../transcript/events.js";
import type { OutlineEntry, PricedUsage, SessionState, SessionUpdate } from "../../view-model/api.js";

/** The page's copy of the block store's summaries, so that the terminal's layout code runs on it as it is. */
export class Outline {
  state: SessionState | undefined;
  readonly blocks: BlockSummary[] = [];
  readonly turns: TurnSummary[] = [];
  drafts: BlockSummary[] = [];
  /** Goes up with each update. */
  version = 0;
  private readonly byId = new Map<string, BlockSummary>();

  get count(): number {
    return this.blocks.length;
  }

  summary(index: number): BlockSummary | undefined {
    return this.blocks[index] ?? this.drafts[index - this.count];
  }

  withId(id: string): BlockSummary | undefined {
    return this.byId.get(id) ?? this.drafts.find((draft) => draft.id === id);
  }

  *responses(): Generator<[usage: PricedUsage, block: BlockSummary]> {
    for (const block of this.blocks) if (block.usage) for (const usage of block.usage) yield [usage, block];
  }

  totals() {
    const bill = emptyBill();
    const copied = emptyBill();
    for (const [usage, { time }] of this.responses()) {
      addToBill(bill, usage, priceIn(usage));
      if (isCopied(time, this.state?.info ?? {})) addToBill(copied, usage, priceIn(usage));
    }
    const sum = (name: "calls" | "failures") => this.turns.reduce((total, turn) => total + turn[name], 0);
    let start: number | undefined;
    let end: number | undefined;
    // A subagent's blocks can come after later ones of the main thread.
    for (const { time, endTime } of this.blocks) {
      if (!time) continue;
      start = Math.min(start ?? time, time);
      end = Math.max(end ?? time, endTime ?? time);
    }
    return { bill, copied, calls: sum("calls"), failures: sum("failures"), start, end };
  }

  apply({ entries, drafts, reset: _, ...state }: SessionUpdate): void {
    this.state = state;
    this.version++;
    for (const entry of entries) {
      const known = this.blocks[entry.index];
      if (known) this.change(known, entry);
      else this.add(entry);
    }
    const before = this.drafts;
    this.drafts = drafts.map((draft) => this.summaryOf(draft));
    for (const draft of [...before, ...this.drafts]) this.touchTurn(draft.turn);
  }

  private add(entry: OutlineEntry): void {
    const block = this.summaryOf(entry);
    const { parent } = block;
    const turn = this.touchTurn(block.turn);
    this.blocks.push(block);
    if (!this.byId.has(block.id)) this.byId.set(block.id, block);
    if (parent) parent.children ??= [];
    (parent?.children ?? turn.blocks).push(block);
    turn.lastIndex = block.index;
    turn.title ||= entry.title ?? "";
    if (block.kind === "tool_call") turn.calls++;
    if (block.status === "error") turn.failures++;
    for (let number = entry.rewindsTo ?? Number.POSITIVE_INFINITY; number <= this.turns.length; number++) {
      this.touchTurn(number).rewoundAt ??= block.index;
    }
  }

  private change(block: BlockSummary, { status, endTime, failed, usage, revision }: OutlineEntry): void {
    this.touchTurn(block.turn).failures += Number(status === "error") - Number(block.status === "error");
    Object.assign(block, { status, endTime: millisecondsOf(endTime), failed, usage, revision });
  }

  private summaryOf(entry: OutlineEntry): BlockSummary {
    const parent = this.blocks[entry.parent ?? -1];
    const [time, endTime] = [millisecondsOf(entry.time), millisecondsOf(entry.endTime)];
    return { ...entry, time, endTime, parent, parentId: parent?.id, children: undefined, usage: entry.usage };
  }

  private touchTurn(number: number): TurnSummary {
    while (this.turns.length < number) this.turns.push(emptyTurn(this.turns.length + 1));
    const turn = this.turns[number - 1] as TurnSummary;
    turn.revision = this.version;
    return turn;
  }
}
