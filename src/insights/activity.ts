import { type Bill, charge, emptyBill, sumOfBills } from "../pricing/bill.js";
import { uncountedGap } from "../pricing/gaps.js";
import type { PriceList } from "../pricing/price-list.js";
import { millisecondsOf } from "../text/dates.js";
import { stringify } from "../text/json.js";
import { resolveIn } from "../text/paths.js";
import type { TranscriptListener } from "../transcript/assembler.js";
import { type Block, failedChecks, type ToolCallBlock } from "../transcript/blocks.js";
import { changedFiles } from "../transcript/changed-files.js";
import { isCopied, type SessionInfo } from "../transcript/events.js";
import type { CheckRun } from "../transcript/facts.js";
import { Opening, sessionTitle } from "../transcript/title.js";
import { finalReport, inputOf, type ResponseUsage } from "../transcript/usage.js";
import { excerptOf } from "./labels.js";
import { callText, PulseFinder } from "./pulse.js";

/** A response is reported again only while it is among the latest. */
const OPEN_RESPONSES = 256;
const KEPT_FILES = 200;
const KEPT_FAILURES = 20;
const LOOP_LENGTH = 3;

/** Keeps what a board shows of a session that is going on, in memory that does not grow with its log. */
export class ActivityTracker implements TranscriptListener {
  readonly pulses = new PulseFinder();
  session: SessionInfo = {};
  branch: string | undefined;
  lastCheck: Pick<CheckRun, "kind" | "outcome" | "command"> | undefined;
  /** The main conversation's latest response. */
  lastUsage: ResponseUsage | undefined;
  /** When each file was last changed, the latest last. */
  readonly edited = new Map<string, number>();
  private readonly opening = new Opening();
  private readonly settled = emptyBill();
  private readonly recent = new Map<string, ResponseUsage>();
  /** Since the last prompt or edit: how often each call has failed. */
  private readonly failures = new Map<string, { text: string; count: number }>();
  private hasReply = false;

  constructor(private readonly prices: PriceList) {}

  added(block: Block): void {
    this.pulses.added(block);
    this.opening.add(block);
    this.hasReply ||= block.kind === "text" || block.kind === "tool_call";
    if (block.kind === "prompt") this.failures.clear();
    if (block.kind === "notice") this.checked(block.checks);
  }

  updated(call: ToolCallBlock): void {
    this.pulses.updated(call);
    if (call.result === undefined) return;
    this.checked(call.checks);
    const changed = changedFiles(call, call);
    // A call that fails again after an edit is an attempt at a fix, and no loop.
    if (changed.length > 0) this.failures.clear();
    for (const { path } of changed) {
      const time = millisecondsOf(call.endTime ?? call.time);
      if (time) keepLatest(this.edited, resolveIn(call.cwd ?? this.session.cwd, path), time, KEPT_FILES);
    }
    const hasFailed = call.status === "error" || failedChecks(call).length > 0;
    if (!hasFailed && this.failures.size === 0) return;
    const isCommand = call.actions?.[0]?.type === "shell";
    const key = `${call.parentId} ${call.name} ${stringify(isCommand ? call.actions : call.input)}`;
    const count = (this.failures.get(key)?.count ?? 0) + 1;
    if (hasFailed) keepLatest(this.failures, key, { text: callText(call), count }, KEPT_FAILURES);
    else this.failures.delete(key);
  }

  used(usage: ResponseUsage): void {
    this.branch = usage.branch ?? this.branch;
    if (usage.parentId === undefined && !usage.sum && inputOf(usage) > 0) this.lastUsage = usage;
    if (isCopied(millisecondsOf(usage.time), this.session)) return;
    const oldest = keepLatest(this.recent, usage.id, finalReport(this.recent.get(usage.id), usage), OPEN_RESPONSES);
    if (oldest) this.charge(this.settled, oldest);
  }

  described(session: SessionInfo): void {
    this.session = session;
  }

  /** Missing until something is said. */
  get title(): string | undefined {
    return this.opening.text === undefined ? undefined : sessionTitle(this.session, this.opening.text);
  }

  get bill(): Bill {
    const bill = sumOfBills(this.settled);
    for (const usage of this.recent.values()) this.charge(bill, usage);
    if (this.hasReply && !this.lastUsage && bill.responses === 0)
      bill.unpriced.push(uncountedGap(this.session.agent ?? "unknown"));
    return bill;
  }

  /** The call that keeps failing, if there is one. */
  get loop(): { text: string; count: number } | undefined {
    return [...this.failures.values()].findLast(({ count }) => count >= LOOP_LENGTH);
  }

  private charge(bill: Bill, usage: ResponseUsage): void {
    charge(bill, usage, this.prices, this.session.recordedCosts);
  }

  private checked(runs: CheckRun[] = []): void {
    const run = runs.find(({ outcome }) => outcome === "failed") ?? runs.at(-1);
    if (run) this.lastCheck = { kind: run.kind, outcome: run.outcome, command: excerptOf(run.command) };
  }
}

/** Puts an entry last, and returns the value that had to make room. */
function keepLatest<Value>(map: Map<string, Value>, key: string, value: Value, most: number): Value | undefined {
  map.delete(key);
  map.set(key, value);
  const [oldest] = map.size > most ? map : [];
  if (oldest) map.delete(oldest[0]);
  return oldest?.[1];
}
