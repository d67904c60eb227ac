import { oneLine } from "../../text/sanitize.js";
import { truncate } from "../../text/truncate.js";
import { type Block, isFailure, type ToolCallBlock } from "../../transcript/blocks.js";
import type { SessionInfo } from "../../transcript/events.js";
import type { ResponseUsage } from "../../transcript/usage.js";
import { CALL, CALL_STATE, type Digest, isGlobalId, keyOf, RESPONSE, type Tally } from "./digest.js";

const MAX_OPENING = 200;

/** Counts a file's responses and calls, going on from an earlier tally if there is one. */
export class Tallier {
  private readonly digest: Digest;
  private readonly responses: Map<number, number[]>;
  private readonly calls: Map<number, number[]>;
  private latest = { text: "", time: Number.NaN };

  constructor(
    private readonly hasResults: boolean,
    earlier?: Tally,
  ) {
    this.digest = earlier?.digest ?? { info: {}, models: [], tools: [] };
    this.responses = rowsOf(earlier?.responses, RESPONSE.width);
    this.calls = rowsOf(earlier?.calls, CALL.width);
  }

  added(block: Block): void {
    if (block.kind === "context") return;
    const { digest } = this;
    this.timeOf(block.time);
    if (block.kind === "tool_call") this.updated(block);
    const isPrompt = block.kind === "prompt";
    if (digest.opening?.isPrompt || (digest.opening?.text && !isPrompt)) return;
    digest.opening = {
      text: "text" in block ? truncate(oneLine(block.text.slice(0, 4 * MAX_OPENING)), MAX_OPENING) : "",
      isPrompt,
    };
  }

  updated({ id, name, status, time, endTime, result }: ToolCallBlock): void {
    const key = keyOf(isGlobalId(id) ? id : `${id} ${time}`);
    const isOpen = status === "running" || status === "unanswered";
    if (isOpen && this.calls.has(key)) return;
    const state = isOpen ? CALL_STATE.open : isFailure(status) ? CALL_STATE.failed : CALL_STATE.ok;
    const start = this.timeOf(time);
    const duration = endTime ? Math.max(0, this.timeOf(endTime) - start) : Number.NaN;
    const size = this.hasResults && result !== undefined ? Buffer.byteLength(result) : Number.NaN;
    this.calls.set(key, [key, start, positionIn(this.digest.tools, name), state, duration, size]);
  }

  used(usage: ResponseUsage): void {
    const { id, time, inputTokens, outputTokens, cacheWriteTokens, cacheWriteHourTokens = 0, cacheReadTokens } = usage;
    const key = keyOf(id);
    // Output grows over a response's lines, so the largest report is the final one.
    if ((this.responses.get(key)?.[RESPONSE.output] ?? -1) >= outputTokens) return;
    const model = positionIn(this.digest.models, usage.model ?? "unknown");
    this.responses.set(key, [
      key,
      this.timeOf(time),
      model,
      inputTokens,
      outputTokens,
      cacheWriteTokens,
      cacheWriteHourTokens,
      cacheReadTokens,
    ]);
  }

  finish(info: SessionInfo): Tally {
    const digest = { ...this.digest, info: { ...this.digest.info, ...info } };
    return { digest, responses: packed(this.responses, RESPONSE.width), calls: packed(this.calls, CALL.width) };
  }

  /** Also widens the file's span. */
  private timeOf(text = ""): number {
    if (text === this.latest.text) return this.latest.time;
    const { digest } = this;
    const time = Date.parse(text);
    this.latest = { text, time };
    if (time < (digest.start ?? Number.POSITIVE_INFINITY)) digest.start = time;
    if (time > (digest.end ?? Number.NEGATIVE_INFINITY)) digest.end = time;
    return time;
  }
}

function positionIn(names: string[], name: string): number {
  const position = names.indexOf(name);
  return position < 0 ? names.push(name) - 1 : position;
}

function rowsOf(numbers: Float64Array | undefined, width: number): Map<number, number[]> {
  const rows = new Map<number, number[]>();
  for (let at = 0; numbers && at < numbers.length; at += width)
    rows.set(numbers[at] as number, [...numbers.subarray(at, at + width)]);
  return rows;
}

function packed(rows: Map<number, number[]>, width: number): Float64Array {
  const numbers = new Float64Array(rows.size * width);
  let at = 0;
  for (const row of rows.values()) {
    numbers.set(row, at);
    at += width;
  }
  return numbers;
}
