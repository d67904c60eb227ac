import { formatCount } from "../../text/format.js";
import { parseJson } from "../../transcript/values.js";
import { cutOutput } from "../tags/cut.js";
import { contentText } from "../tags/results.js";
import { BoundedOutput } from "../tools/bounded-output.js";
import { formatLimit } from "../tools/errors.js";
import { deferred } from "../tools/scheduler.js";
import type { ToolContext } from "../tools/tool.js";
import { type Limit, MAX_CALLS, MAX_INPUT_LENGTH, MAX_MEMORY_BYTES } from "./protocol.js";
import type { ScriptThread, ThreadEvent } from "./thread.js";

const MAX_OUTPUT_BYTES = 16_000;
/** Some built-in functions never look whether they should stop. After this long, their thread is ended. */
const STOP_GRACE_MS = 1000;

export const NO_NESTING = "A script cannot call Run, and only one block can run at a time.";

const OVER_LIMIT: Record<Limit, string> = {
  calls: `The script was stopped: a block can make at most ${formatCount(MAX_CALLS)} tool calls.`,
  input: `The script was stopped: a block can pass at most ${MAX_INPUT_LENGTH / 2 ** 20} MB to tools.`,
  memory: `The script ran out of memory. The limit is ${MAX_MEMORY_BYTES / 2 ** 20} MB.`,
};

export interface BlockOutput {
  text: string;
  status: "ok" | "error" | "cancelled";
}

type Ending = Extract<ThreadEvent, { type: "done" | "ended" }>;

/** One block's run, as the main thread sees it: its output, its clock and its tool calls. */
export class Block {
  private readonly output: BoundedOutput;
  private readonly calls: Promise<void>[] = [];
  private readonly canceller = new AbortController();
  private readonly ending = deferred<Ending>();
  private stopped: BlockOutput | undefined;
  private timer: NodeJS.Timeout | undefined;
  private busySince = 0;
  private busyMs = 0;

  constructor(
    private readonly thread: ScriptThread,
    private readonly context: ToolContext,
    private readonly timeLimitMs: number,
  ) {
    this.output = new BoundedOutput(context.session.outputs, MAX_OUTPUT_BYTES);
  }

  async run(code: string): Promise<BlockOutput> {
    const { signal } = this.context;
    const cancel = () => this.stop("The script was cancelled.", "cancelled");
    signal.addEventListener("abort", cancel);
    this.thread.run(code, (event) => this.handle(event));
    const ending = await this.ending.promise;
    signal.removeEventListener("abort", cancel);
    clearTimeout(this.timer);
    // No call may outlive its block.
    this.canceller.abort();
    await Promise.all(this.calls);
    return this.conclude(ending);
  }

  private handle(event: ThreadEvent): void {
    if (event.type === "done" || event.type === "ended") this.ending.resolve(event);
    else if (event.type === "print") this.print(event.text);
    else if (this.stopped) return;
    else if (event.type === "limit") this.stop(OVER_LIMIT[event.limit]);
    else if (event.type === "call") this.calls.push(this.answer(event));
    else if (event.type === "busy") this.startClock();
    else this.pauseClock();
  }

  /** Only the script's own computing counts, not its waits for tools or for the user. */
  private startClock(): void {
    const { timeLimitMs } = this;
    const timeOut = () => this.stop(`The script timed out after ${formatLimit(timeLimitMs)} of computing.`);
    this.busySince = performance.now();
    this.timer = setTimeout(timeOut, Math.max(0, timeLimitMs - this.busyMs));
    if (this.busyMs >= timeLimitMs) timeOut();
  }

  private pauseClock(): void {
    clearTimeout(this.timer);
    this.busyMs += performance.now() - this.busySince;
  }

  private stop(text: string, status: BlockOutput["status"] = "error"): void {
    if (this.stopped) return;
    this.stopped = { text, status };
    this.thread.interrupt();
    this.canceller.abort();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.thread.end(), STOP_GRACE_MS);
  }

  private async answer({ id, name, inputJson }: Extract<ThreadEvent, { type: "call" }>): Promise<void> {
    const { callId, runCalls } = this.context;
    const use = { id: `${callId}.${this.calls.length + 1}`, name, input: parseJson(inputJson) };
    const [result] = name === "Run" ? [] : await runCalls([use], this.canceller.signal);
    if (this.canceller.signal.aborted) return;
    const text = result ? contentText(result.content) : NO_NESTING;
    const answer = { id, text, cut: cutOutput(use, text), isError: result?.is_error ?? true };
    this.thread.send({ type: "answer", answer });
  }

  private print(text: string): void {
    this.output.write(Buffer.from(`${text}\n`));
  }

  private conclude(ending: Ending): BlockOutput {
    const error =
      ending.type === "done" ? ending.error : `The script's engine stopped: ${ending.cause ?? "it was closed"}.`;
    const problem = this.stopped?.text ?? error;
    if (ending.type === "done" && ending.isOutputDropped)
      this.print("[The script printed too much. The rest was dropped.]");
    if (problem) this.print(problem);
    if (this.thread.hasEnded) this.print("All variables are lost. The next block starts afresh.");
    return {
      text: this.output.finish().replace(/\n$/, ""),
      status: this.stopped?.status ?? (problem ? "error" : "ok"),
    };
  }
}
