import type { Block, ToolCallBlock } from "../transcript/blocks.js";
import { labelOf } from "./labels.js";
import { placeOf, type TimeReport } from "./report.js";

type Party = "modelMs" | "toolsMs" | "userMs";

const MAX_SLOWEST = 10;
const MIN_SLOW_MS = 1000;
/** An edit that takes longer was waiting for permission. */
const MAX_EDIT_MS = 10_000;
/** These are quick, and seem slow only behind another call or the rest of a reply. */
const QUICK = new Set<unknown>(["read", "write", "search", "internal"]);

const typeOf = (call: ToolCallBlock) => call.actions?.[0]?.type;

/** Gives each stretch between two logged times of the main conversation to whoever was being waited for. */
export class WallTime {
  private readonly spent = { modelMs: 0, toolsMs: 0, userMs: 0 };
  private readonly slowest: TimeReport["slowest"] = [];
  private readonly running = new Map<string, ToolCallBlock>();
  private clock: number | undefined;
  /** The model has had its say, and nothing has been asked of it since. */
  private isIdle = true;

  added(block: Block): void {
    if (block.parentId !== undefined) return;
    switch (block.kind) {
      case "prompt":
      case "command":
        if (block.kind === "prompt" && block.queued && !this.isIdle) return;
        this.advance(block.time, "userMs");
        this.running.clear();
        this.isIdle = false;
        break;
      case "text":
      case "thinking":
      case "tool_call":
      case "api_error":
      case "compaction":
        this.advance(block.time, "modelMs");
        if (block.kind === "tool_call") this.running.set(block.id, block);
        this.isIdle = block.kind === "text" || block.kind === "api_error";
        break;
      case "interrupt":
      case "command_output":
        this.advance(block.time, this.isIdle ? "userMs" : this.busyParty(block.kind === "command_output"));
        this.isIdle = true;
        break;
      case "notice":
      case "context":
        // A notice about a call ends a wait for work in the background.
        if (this.isIdle && this.running.size === 0)
          this.advance(block.time, block.kind === "notice" && block.callId ? "toolsMs" : "userMs");
        break;
    }
  }

  ended(call: ToolCallBlock): void {
    if (!this.running.delete(call.id)) return;
    const end = Date.parse(call.endTime ?? "");
    const stretchMs = end - (this.clock ?? end);
    const wasAsked = call.status === "denied" || typeOf(call) === "question";
    const waitedForUser =
      wasAsked ||
      (stretchMs > MAX_EDIT_MS && [call, ...this.running.values()].every((each) => typeOf(each) === "write"));
    this.advance(call.endTime, waitedForUser ? "userMs" : "toolsMs");
    this.isIdle = wasAsked && call.status !== "ok";
    const durationMs = QUICK.has(typeOf(call)) ? stretchMs : end - Date.parse(call.time ?? "");
    if (waitedForUser || !(durationMs > (this.slowest[MAX_SLOWEST - 1]?.durationMs ?? MIN_SLOW_MS))) return;
    this.slowest.push({ ...placeOf(call), source: "recorded", call: labelOf(call), durationMs });
    this.slowest.sort((a, b) => b.durationMs - a.durationMs).splice(MAX_SLOWEST);
  }

  report(): TimeReport {
    const { modelMs, toolsMs, userMs } = this.spent;
    return { source: "inferred", totalMs: modelMs + toolsMs + userMs, ...this.spent, slowest: [...this.slowest] };
  }

  private busyParty(isCommand: boolean): Party {
    return isCommand || this.running.size > 0 ? "toolsMs" : "modelMs";
  }

  /** Times step backwards in real logs, so the clock only ever moves on. */
  private advance(logged: string | undefined, party: Party): void {
    const time = Date.parse(logged ?? "");
    if (!(time > (this.clock ?? 0))) return;
    this.spent[party] += time - (this.clock ?? time);
    this.clock = time;
  }
}
