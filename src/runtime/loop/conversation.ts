import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { usageOf } from "../../agents/claude-code/usage.js";
import { formatDollars, formatDuration, plural } from "../../text/format.js";
import { asText } from "../../transcript/values.js";
import type { ToolUse } from "../tools/messages.js";
import type { ToolRuntime } from "../tools/runtime.js";
import type { Briefing } from "./briefing.js";
import { findRoom, sizeOf, TokenGauge } from "./context-window.js";
import { AgentError } from "./errors.js";
import { callsIn, isStep, type Step } from "./history.js";
import type { Protocol } from "./protocols.js";
import type { Failure, ModelRequest, Provider, Reply } from "./providers/provider.js";
import type { Recorder } from "./recorder.js";
import { hasThinking, withoutThinking } from "./thinking.js";

const MAX_RETRIES = 6;
const FIRST_BACKOFF_MS = 500;
const MAX_RETRY_WAIT_MS = 5 * 60_000;
/** Replies in a row that may be cut off before the model is given up on. */
const MAX_CUT_REPLIES = 3;
const WHOLE_REPLY = new Set<unknown>(["end_turn", "tool_use", "stop_sequence", "pause_turn", "eos", "eos_token"]);

/** `end_turn` when the model has finished. All others stopped it early: a limit, its refusal, a hook, or the signal. */
export type StopReason = "end_turn" | "max_turns" | "max_cost" | "max_tokens" | "refusal" | "hook" | "interrupted";

/** What the user's conversation shares with its subagents'. */
export interface Shared {
  provider: Provider;
  protocol: Protocol;
  model: string;
  maxTurns: number;
  maxCost: number;
  contextWindow: number | undefined;
  /** In dollars, by all conversations. */
  spent(): number;
  /** A reply came without a count of its tokens. */
  onUncounted(): void;
  /** Throws if the run cannot go on. */
  check(): void;
  /** Set once the server has answered. Until then, one that cannot be reached is not waited for. */
  hasConnected?: boolean;
}

/** The loop: ask the model, run its calls, and go on until it has none. */
export class Conversation {
  /** The text of the latest reply. */
  lastText = "";
  private readonly gauge = new TokenGauge();

  constructor(
    private readonly shared: Shared,
    private readonly recorder: Recorder,
    private readonly runtime: ToolRuntime,
    private readonly briefing: Briefing,
  ) {}

  /**
   * Logs what the model is told first. A resumed conversation keeps the start that it had, for the sake of its thinking
   * and its cache, and is told at its end what has changed. Only other tools need a new start.
   */
  brief(): void {
    const { recorder, briefing } = this;
    const { history } = recorder;
    if (history.steps.length > 0 && briefing.hasToolsOf(history)) {
      const update = briefing.updateFor(history);
      if (update) recorder.update(update, briefing);
      return;
    }
    if (this.shared.provider.bindsThinking && this.sendsThinking()) {
      const why = history.preamble ? "The tools have changed" : "This log does not say which tools were offered";
      recorder.warn(`${why}, so the run goes on without the model's earlier thinking`);
    }
    recorder.instructions(briefing);
  }

  /** Works until the model's turn ends. Every call has its result when this settles. */
  async run(signal: AbortSignal): Promise<StopReason> {
    const { recorder, shared } = this;
    this.lastText = "";
    for (let turns = 0, cutReplies = 0; ; turns++) {
      if (signal.aborted) return this.stop("interrupted");
      if (turns >= shared.maxTurns) return this.stop("max_turns");
      if (shared.spent() >= shared.maxCost) return this.stop("max_cost");

      const answer = await this.ask(signal);
      if (!answer) return this.stop("interrupted");
      const { reply, notes } = shared.protocol.interpret(answer);
      const { content, stop_reason: stop } = reply.message;
      const calls = callsIn(content);
      recorder.reply(reply, notes);
      shared.check();
      this.lastText = content.flatMap((block) => (block.type === "text" && asText(block.text)) || []).join("\n");

      if (WHOLE_REPLY.has(stop)) {
        cutReplies = 0;
        if (notes.length > 0) recorder.warn(notes.join("\n"));
        await this.runtime.run(calls, { signal });
        if (this.runtime.stopReason !== undefined) return this.stop("hook");
        if (calls.length === 0 && notes.length === 0 && stop !== "pause_turn") return "end_turn";
        continue;
      }
      this.decline(calls, stop === "refusal" ? "the reply ended in a refusal" : "the reply was cut off");
      if (stop === "refusal") return this.stop("refusal");
      if (++cutReplies >= MAX_CUT_REPLIES) return this.stop("max_tokens");
      recorder.warn(`The reply was cut off (${stop})${calls.length > 0 ? ", so none of its calls ran" : ""}`);
      if (stop === "model_context_window_exceeded") this.makeRoom();
      recorder.tell("Your reply was cut off, and nothing in it was run. Go on in smaller steps.");
    }
  }

  private stop(reason: Exclude<StopReason, "end_turn">): StopReason {
    const { maxTurns, maxCost } = this.shared;
    const causes = {
      max_turns: `the limit of ${plural(maxTurns, "turn")} is reached (--max-turns)`,
      max_cost: `the limit of ${formatDollars(maxCost)} is reached (--max-cost)`,
      max_tokens: `${MAX_CUT_REPLIES} replies in a row were cut off (--max-tokens)`,
      refusal: "the model refused",
      hook: `a hook ended the run: ${this.runtime.stopReason}`,
    };
    if (reason === "interrupted") this.recorder.interrupted();
    else this.recorder.warn(`Stopped: ${causes[reason]}`);
    return reason;
  }

  private decline(calls: ToolUse[], why: string): void {
    for (const { id } of calls)
      this.recorder.result(id, { status: "cancelled", result: `Not run: ${why}.`, output: why });
  }

  /** A whole reply, after any retries. Nothing if interrupted. */
  private async ask(signal: AbortSignal): Promise<Reply | undefined> {
    const { recorder, shared } = this;
    for (let retries = 0; !signal.aborted; ) {
      const request = this.requestThatFits();
      shared.check();
      const { failure, ...reply } = await shared.provider.send(request, signal, (...piece) =>
        recorder.streaming(...piece),
      );
      // Some servers name neither, and usage is counted by the one and priced by the other.
      reply.message.id ??= `msg_${randomUUID()}`;
      reply.message.model ??= shared.model;
      shared.hasConnected ||= failure?.kind !== "unreachable";
      if (!failure) {
        if (!reply.message.usage) shared.onUncounted();
        const usage = usageOf("", reply.message);
        this.gauge.calibrate(sizeOf(request), usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens);
        return reply;
      }
      recorder.brokenReply(reply);
      if (signal.aborted || (failure.kind === "context" && this.makeRoom())) continue;
      if (failure.kind === "thinking" && this.sendsThinking()) {
        recorder.thinkingRefused(failure.message);
        continue;
      }

      const retryInMs = failure.retryAfterMs ?? Math.round(FIRST_BACKOFF_MS * 2 ** retries * (1 + Math.random() / 4));
      const mayPass = failure.kind === "retry" || (failure.kind === "unreachable" && shared.hasConnected);
      if (!mayPass || retries >= MAX_RETRIES || retryInMs > MAX_RETRY_WAIT_MS) {
        recorder.apiError(failure);
        throw new AgentError(describeFailure(failure, retries));
      }
      recorder.apiError(failure, { retryAttempt: ++retries, maxRetries: MAX_RETRIES, retryInMs });
      await setTimeout(retryInMs, undefined, { signal }).catch(() => {});
    }
    return undefined;
  }

  /** Some servers cut a long prompt without a word, so a full context must be foreseen where it can be. */
  private requestThatFits(): ModelRequest {
    const { contextWindow = Number.POSITIVE_INFINITY, provider } = this.shared;
    const limit = contextWindow - Math.min(provider.replyTokens, contextWindow / 4);
    let request = this.request();
    while (this.gauge.estimate(sizeOf(request)) > limit && this.makeRoom()) request = this.request();
    return request;
  }

  private request(): ModelRequest {
    const { entries, preamble = this.briefing.preamble } = this.recorder.history;
    const messages = entries.flatMap((entry) =>
      isStep(entry)
        ? this.shared.protocol.messagesOf(this.sendable(entry))
        : { role: "user" as const, content: [{ type: "text" as const, text: entry.text }] },
    );
    return { ...preamble, messages };
  }

  private sendable(step: Step): Step {
    const isLeftOut = step.thinking === "refused" || (step.thinking && this.shared.provider.bindsThinking);
    return isLeftOut ? { ...step, verbatim: withoutThinking(step.verbatim) } : step;
  }

  private sendsThinking(): boolean {
    return this.recorder.history.steps.some((step) => hasThinking(this.sendable(step).verbatim));
  }

  private makeRoom(): boolean {
    const { recorder, briefing } = this;
    // Outdated instructions go first: keeping them was only to leave the history unchanged.
    if (briefing.isNewerThan(recorder.history)) {
      recorder.instructions(briefing);
      return true;
    }
    const room = findRoom(recorder.history);
    if (room) recorder.madeRoom(room, this.gauge.estimate(sizeOf(this.request())));
    return room !== undefined;
  }
}

function describeFailure({ kind, status, message, retryAfterMs }: Failure, retries: number): string {
  if (kind === "context") return `the model's context is full, with nothing left to drop: ${message}.`;
  const wait = retryAfterMs && retryAfterMs > MAX_RETRY_WAIT_MS ? `; try again in ${formatDuration(retryAfterMs)}` : "";
  const tries = retries > 0 ? ` (tried ${retries + 1} times)` : "";
  return `${status ? `the API answered ${status}: ` : ""}${message}${wait}${tries}.`;
}
