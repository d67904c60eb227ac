import { isFailure, type Outcome } from "../../transcript/blocks.js";
import { callDuration } from "../../transcript/call-duration.js";
import type { Doubts } from "../../transcript/doubts.js";
import { addSessionInfo, type BlockDraft, type Emit } from "../../transcript/events.js";
import { Opening } from "../../transcript/title.js";
import { finalReport, modifiersOf, type ResponseUsage } from "../../transcript/usage.js";
import type { DescribedLog } from "../grouping.js";
import { type CallDraft, changeRows, outcomeColumns } from "./call-facts.js";
import { CauseCollector } from "./cause-collector.js";
import { callKey, keyOf } from "./keys.js";
import type { FactRow } from "./schema.js";

/** What the index keeps of a log besides its rows. It is the same at every depth. */
export interface LogSummary extends Pick<DescribedLog, "info" | "isPrinted"> {
  /** The first thing that the user typed, or else the first that was said. */
  opening?: string;
  /** From the opening to the last response or call, in milliseconds. */
  start?: number;
  end?: number;
  models: string[];
  doubts?: Doubts;
  /** The model said or called something, and it does not say how many tokens that took. */
  lacksTokens?: true;
  /** It has calls, and says of none whether it failed. */
  lacksOutcomes?: true;
}

/** Makes a log's rows from its events. */
export class FactCollector {
  readonly summary: LogSummary = { info: {}, models: [] };
  private readonly responses = new Map<string, { usage: ResponseUsage; time?: number }>();
  private readonly calls = new Map<number, FactRow<"calls">>();
  private readonly changes = new Map<number, FactRow<"changes">[]>();
  /** The latest with each id. Some local models give every call the same. */
  private readonly callsById = new Map<string, { row: FactRow<"calls">; call?: CallDraft }>();
  private readonly earlyResults = new Map<string, Outcome>();
  private readonly opening = new Opening();
  private readonly causes: CauseCollector | undefined;
  private hasText = false;
  private knowsAnOutcome = false;
  private hasUnknownOutcome = false;
  private latest = { text: "", time: undefined as number | undefined };

  /** Without `hasOutcomes`, the events have only the results that are failures, and no inputs. */
  constructor(
    private readonly name: string,
    private readonly hasOutcomes: boolean,
  ) {
    this.causes = hasOutcomes ? new CauseCollector() : undefined;
  }

  /** Names the session, for ids that only count up. */
  get scope(): string {
    return this.summary.info.id ?? this.name;
  }

  /** A reader that `skims` gives texts and results only at some depths, so they cannot count. */
  lacks(skims: boolean): Pick<LogSummary, "lacksTokens" | "lacksOutcomes"> {
    const hasReply = this.calls.size > 0 || (this.hasText && !skims);
    return {
      lacksTokens: (hasReply && this.responses.size === 0) || undefined,
      lacksOutcomes: (this.hasUnknownOutcome && !this.knowsAnOutcome && !skims) || undefined,
    };
  }

  /** Once the log has been read. */
  finish() {
    const { responses, calls, changes } = this;
    const causes = this.causes?.finish();
    return {
      responses: Array.from(responses, ([id, response]) =>
        Object.assign(responseRow(response), causes?.responses.get(id)),
      ),
      calls: [...calls.values()],
      changes: [...changes.values()].flat(),
      checks: causes?.checks ?? [],
      offers: causes?.offers ?? [],
    };
  }

  readonly push: Emit = (event) => {
    const row = event.type === "block" && event.block.kind === "tool_call" ? this.addCall(event.block) : undefined;
    this.causes?.push(event, row);
    if (event.type === "usage") this.addResponse(event.usage);
    else if (event.type === "block") this.addBlock(event.block);
    else if (event.type === "result") this.addResult(event.callId, event.outcome);
    else if (event.type === "session") addSessionInfo(this.summary.info, event.info);
  };

  private addBlock(block: BlockDraft): void {
    this.hasText ||= block.kind === "text";
    if (!this.opening.add(block)) return;
    this.timeInSpan(block.time);
    this.summary.opening = this.opening.text;
  }

  private addCall(call: CallDraft): FactRow<"calls"> {
    const { id = `call-${this.calls.size}`, time, name } = call;
    const key = callKey({ id, time }, this.scope);
    const row = this.calls.get(key) ?? { key, time: this.timeInSpan(time), tool: name };
    this.calls.set(key, row);
    this.callsById.set(id, { row, call: this.hasOutcomes ? call : undefined });
    if (this.hasOutcomes && !row.status) Object.assign(row, { call_id: call.id }, outcomeColumns(call));
    const early = this.earlyResults.get(id);
    if (early && this.earlyResults.delete(id)) this.addResult(id, early);
    return row;
  }

  private addResult(id: string, outcome: Outcome): void {
    if (outcome.status === "unanswered" || (outcome.exitUnknown && !outcome.inBackground))
      this.hasUnknownOutcome = true;
    else this.knowsAnOutcome = true;
    const open = this.callsById.get(id);
    if (!open) {
      this.earlyResults.set(id, { ...outcome, images: undefined });
      return;
    }
    const { row, call } = open;
    open.call = undefined;
    // A failure stands, so that a read which sees only failures gives the same.
    if (isFailure(outcome.status) || (call && !row.status && outcome.status !== "unanswered"))
      row.status = outcome.status;
    if (!call) return;
    const end = this.timeOf(outcome.endTime);
    row.duration_ms = callDuration(row.time, end);
    Object.assign(row, outcomeColumns(call, outcome));
    const changes = changeRows(call, outcome).map((change) => ({ key: row.key, time: end ?? row.time, ...change }));
    if (changes.length > 0) this.changes.set(row.key, changes);
  }

  private addResponse(usage: ResponseUsage): void {
    const known = this.responses.get(usage.id);
    if (finalReport(known?.usage, usage) !== usage) return;
    const { model = "unknown" } = usage;
    if (!this.summary.models.includes(model)) this.summary.models.push(model);
    // A line that only repeats the counts does not move the response in time.
    const isRepeat = known?.usage.outputTokens === usage.outputTokens;
    this.responses.set(usage.id, { usage, time: isRepeat ? known.time : this.timeInSpan(usage.time) });
  }

  private timeOf(text = ""): number | undefined {
    if (text !== this.latest.text) this.latest = { text, time: Date.parse(text) || undefined };
    return this.latest.time;
  }

  private timeInSpan(text: string | undefined): number | undefined {
    const { summary } = this;
    const time = this.timeOf(text);
    if (time === undefined) return undefined;
    summary.start = Math.min(summary.start ?? time, time);
    summary.end = Math.max(summary.end ?? time, time);
    return time;
  }
}

function responseRow({ usage, time }: { usage: ResponseUsage; time?: number }): FactRow<"responses"> {
  const modifiers = modifiersOf(usage);
  return {
    key: keyOf(usage.id),
    time,
    model: usage.model ?? "unknown",
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    cache_write_hour_tokens: usage.cacheWriteHourTokens,
    cache_read_tokens: usage.cacheReadTokens,
    modifiers: modifiers && JSON.stringify(modifiers),
  };
}
