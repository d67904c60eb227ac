import type { Outcome } from "../../transcript/blocks.js";
import type { Emit } from "../../transcript/events.js";
import { meetsCondition } from "../permissions/hook-condition.js";
import { resolvePath } from "../permissions/resolve-path.js";
import type { Hook } from "../permissions/types.js";
import { boundText } from "./bounded-output.js";
import { asToolError, cancelled, formatLimit, ToolError } from "./errors.js";
import { type Ask, passGate, permissionRequestOf } from "./gate.js";
import { runPostHooks, runPreHooks, withoutRepeats } from "./hooks.js";
import { parseInput, prepareInput } from "./input.js";
import { type Content, imagesOf, type ToolResult, type ToolUse, textOf } from "./messages.js";
import { deferred, type Scheduler, type Turn } from "./scheduler.js";
import type { Session } from "./session.js";
import type { Tool, ToolContext } from "./tool.js";

/** How long a tool has, once told to stop, to end by itself and say what it had done. */
const GRACE_MS = 2000;

export interface CallSetting {
  session: Session;
  scheduler: Scheduler;
  hooks: readonly Hook[];
  emit: Emit;
  ask: Ask | undefined;
  /** Later calls need not wait while this one's question is open. */
  stepsAside: boolean;
  onProgress?(text: string): void;
  runCalls(calls: ToolUse[], signal: AbortSignal): Promise<ToolResult[]>;
}

export interface Ending extends Pick<Outcome, "status" | "output" | "exitCode" | "changes"> {
  content: Content;
  /** The time in the tool itself. */
  durationMs: number;
}

/** One call on its way through the pipeline. */
export class Call {
  private readonly stopper = new AbortController();
  private readonly stopped = deferred();
  private readonly context: ToolContext;
  private readonly notes: string[] = [];
  private turn: Turn;
  private input: unknown;
  private durationMs = 0;

  constructor(
    private readonly use: ToolUse,
    private readonly tool: Tool,
    private readonly setting: CallSetting,
  ) {
    const { session, scheduler, ask, runCalls } = setting;
    const { signal } = this.stopper;
    this.turn = scheduler.enter();
    this.context = {
      callId: use.id,
      cwd: session.policy.cwd,
      signal,
      session,
      resolve: session.resolve,
      authorize: (effect) => passGate({ tool, input: this.input, context: this.context, ask, effects: [effect] }),
      runCalls: (calls, own) => runCalls(calls, own ? AbortSignal.any([signal, own]) : signal),
    };
  }

  stop(reason: ToolError = cancelled()): void {
    this.stopper.abort(reason);
    this.stopped.resolve();
  }

  /** Never rejects, and ends soon after `stop` whatever the tool does. */
  async run(): Promise<Ending> {
    let ending: Omit<Ending, "durationMs">;
    try {
      await Promise.race([this.admit(), this.stopped.promise]);
      this.context.signal.throwIfAborted();
      ending = await this.finish(await this.execute());
    } catch (thrown) {
      const { signal } = this.context;
      const { message, status, output } = asToolError(signal.aborted ? signal.reason : thrown);
      ending = { status, output, content: this.bound(message) };
    } finally {
      this.turn.leave();
    }
    const { durationMs } = this;
    if (this.notes.length === 0) return { ...ending, durationMs };
    const note = this.bound(`Hook feedback: ${this.notes.join("\n")}`);
    const content: Content =
      typeof ending.content === "string"
        ? `${ending.content}\n\n${note}`
        : [...ending.content, { type: "text", text: note }];
    return { ...ending, content, durationMs };
  }

  /** All that comes before the tool runs. */
  private async admit(): Promise<void> {
    const { tool, context } = this;
    await this.turn.ready;
    context.signal.throwIfAborted();
    this.checkRunGoesOn();
    const parsed = parseInput(tool, this.use.input);
    // A call that writes must be checked against what the calls before it leave behind.
    if (!tool.isReadOnly(parsed)) await this.turn.alone();
    this.input = await prepareInput(tool, parsed, context);

    this.checkRunGoesOn();
    const hooks = this.hooksFor("PreToolUse");
    const hooked = hooks.length > 0 ? await runPreHooks(hooks, this.asHooked(), this.input) : undefined;
    if (hooked && hooked.input !== this.input && hooked.verdict?.decision !== "deny") {
      const rewritten = parseInput(tool, hooked.input);
      if (!tool.isReadOnly(rewritten)) await this.turn.alone();
      this.input = await prepareInput(tool, rewritten, context);
    }

    context.signal.throwIfAborted();
    await passGate({ tool, input: this.input, context, hook: hooked?.verdict, ask: this.setting.ask && this.ask });
    await (tool.isReadOnly(this.input) ? this.turn.share() : this.turn.alone());
    this.checkRunGoesOn();
  }

  /** Asked after each wait, as a hook of an earlier call may have ended the run meanwhile. */
  private checkRunGoesOn(): void {
    const { stopReason } = this.setting.session;
    if (stopReason === undefined) return;
    throw new ToolError(`Not run, as a hook has ended the run: ${stopReason}`, "cancelled", stopReason);
  }

  private readonly ask: Ask = async (question, signal) => {
    const { ask, stepsAside, scheduler } = this.setting;
    if (!stepsAside) return ask?.(question, signal);
    this.turn.leave();
    const answer = await ask?.(question, signal);
    signal.throwIfAborted();
    this.turn = scheduler.enter();
    await this.turn.ready;
    return answer;
  };

  private async execute(): Promise<unknown> {
    const { timeoutMs, name } = this.tool;
    const timeOut = () => this.stop(new ToolError(`${name} timed out after ${formatLimit(timeoutMs)}.`));
    let timer = Number.isFinite(timeoutMs) ? setTimeout(timeOut, timeoutMs) : undefined;
    let isOver = false;
    const abandoned = this.stopped.promise.then(
      () =>
        new Promise<never>((_, reject) => {
          clearTimeout(timer);
          if (!isOver) timer = setTimeout(reject, GRACE_MS);
        }),
    );
    const started = performance.now();
    try {
      return await Promise.race([this.consume(() => isOver), abandoned]);
    } finally {
      isOver = true;
      clearTimeout(timer);
      this.durationMs = performance.now() - started;
    }
  }

  private async consume(isOver: () => boolean): Promise<unknown> {
    for await (const update of this.tool.call(this.input, this.context)) {
      if (update.type === "result") return update.data;
      if (isOver()) break;
      this.setting.emit({ type: "progress", callId: this.use.id, text: update.text });
      this.setting.onProgress?.(update.text);
    }
    throw new ToolError(`${this.tool.name} ended without a result.`);
  }

  private async finish(output: unknown): Promise<Omit<Ending, "durationMs">> {
    const { tool } = this;
    const facts = tool.describeOutcome?.(output);
    const status = facts?.status ?? "ok";
    const content = this.boundContent(tool.renderResultForAssistant(output));
    const hooks = status === "ok" ? this.hooksFor("PostToolUse") : [];
    const replacement = hooks.length > 0 ? await runPostHooks(hooks, this.asHooked(), this.input, output) : undefined;
    if (replacement === undefined) return { ...facts, status, content };
    return { ...facts, status, content: this.bound(replacement), output: undefined };
  }

  private boundContent(content: Content): Content {
    if (typeof content === "string") return this.bound(content || "(no output)");
    const text = textOf(content);
    const images = imagesOf(content);
    if (images.length === 0) return this.boundContent(text);
    return text ? [{ type: "text", text: this.bound(text) }, ...images] : images;
  }

  private bound(text: string): string {
    return boundText(text, this.tool.maxResultLength, this.setting.session.outputs);
  }

  private hooksFor(event: Hook["event"]): Hook[] {
    const { tool, input, context } = this;
    const names = [tool.name, ...tool.aliases];
    const holds = (condition: string) =>
      meetsCondition(condition, permissionRequestOf({ tool, input, context }), context.session.policy, resolvePath);
    const matching = this.setting.hooks
      .filter((hook) => hook.event === event && names.some((name) => hook.matches(name)))
      .filter(({ condition }) => !condition || holds(condition));
    return matching.length > 1 ? withoutRepeats(matching) : matching;
  }

  private asHooked() {
    const callId = this.use.id;
    const warn = (text: string) => {
      this.setting.emit({ type: "block", block: { kind: "notice", level: "warning", text, callId } });
    };
    return { toolName: this.tool.name, context: this.context, notes: this.notes, warn };
  }
}
