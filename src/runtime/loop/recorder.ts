import { randomUUID } from "node:crypto";
import type { Outcome } from "../../transcript/blocks.js";
import type { Emit } from "../../transcript/events.js";
import type { Fields } from "../../transcript/values.js";
import { imagePart, type ToolResult } from "../tools/messages.js";
import type { Briefing } from "./briefing.js";
import type { Room } from "./context-window.js";
import { History } from "./history.js";
import type { Journal } from "./journal.js";
import type { Failure, Reply } from "./providers/provider.js";

/** Writes one conversation, the user's or a subagent's, in Claude Code's records. */
export class Recorder {
  readonly history = new History();
  private lastUuid: unknown = null;

  constructor(
    private readonly journal: Journal,
    /** The Agent call, for a subagent. */
    private readonly parentCallId?: string,
  ) {}

  /** Takes up a record of this conversation from an earlier run. */
  recall(record: Fields): void {
    this.history.apply(record);
    this.lastUuid = record.uuid ?? this.lastUuid;
  }

  prompt(text: string): void {
    this.write(userRecord(text));
  }

  /** Text for the model that is not the user's own. */
  tell(text: string): void {
    this.write({ ...userRecord(text), isMeta: true });
  }

  /** A slash command as typed. The model gets only what it expands to. */
  command(name: string, args: string): void {
    const text = `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;
    this.write({ ...userRecord(text), isVisibleInTranscriptOnly: true });
  }

  reply({ message, providerMessage, requestId }: Reply, notes: string[]): void {
    this.write({ type: "assistant", requestId, message, providerMessage, notes: notes.length > 0 ? notes : undefined });
  }

  /** A reply that never ended. It was seen and is paid for, but the model is not sent it, and its calls are none. */
  brokenReply({ message, requestId }: Reply): void {
    const content = message.content.filter(({ type }) => type !== "tool_use");
    if (content.length === 0 && !message.usage) return;
    this.write({ type: "assistant", requestId, message: { ...message, content }, isVisibleInTranscriptOnly: true });
  }

  result(callId: string, outcome: Outcome, parentCallId?: string): void {
    const { status, result: text, images = [], output, exitCode, changes } = outcome;
    const parts = images.map(({ mediaType = "", data = "" }) => imagePart(mediaType, data));
    if (text && parts.length > 0) parts.unshift({ type: "text", text });
    const content = parts.length > 0 ? parts : text;
    const result: ToolResult = { type: "tool_result", tool_use_id: callId, content, is_error: status !== "ok" };
    this.write({ ...userRecord([result]), outcome: { status, output, exitCode, changes } }, parentCallId);
  }

  /** For the tool runtime. The model's own calls are already in its reply, so only those inside them are new. */
  readonly onToolEvent: Emit = (event) => {
    if (event.type === "result") this.result(event.callId, event.outcome, event.parentId);
    else if (event.type !== "block") this.journal.emit(event);
    else if (event.block.kind === "notice") this.warn(event.block.text);
    else if (event.block.kind === "tool_call" && event.block.parentId) {
      const { id, name, input, parentId } = event.block;
      const message = { role: "assistant", content: [{ type: "tool_use", id, name, input }] };
      this.write({ type: "assistant", message }, parentId);
    }
  };

  streaming(kind: "text" | "thinking", text: string): void {
    this.journal.emit({ type: "streaming", kind, text, parentId: this.parentCallId });
  }

  /** Every later request starts with these, in place of any before. */
  instructions({ preamble, digests }: Briefing): void {
    const { system: content, tools: offeredTools } = preamble;
    this.write({ type: "system", subtype: "informational", content, offeredTools, digests });
  }

  /** Tells the model of changed instructions, and leaves the start of its requests as it is. */
  update(text: string, { digests }: Briefing): void {
    this.write({ ...userRecord(text), isMeta: true, digests });
  }

  thinkingRefused(why: string): void {
    const content = `The API refused the model's earlier thinking, so the run goes on without it: ${why}`;
    this.write({ type: "system", subtype: "informational", level: "warning", content, dropsThinking: true });
  }

  warn(content: string): void {
    this.write({ type: "system", subtype: "informational", level: "warning", content });
  }

  /** An error without `retry` ends the run. It is logged but not shown, as the caller throws it. */
  apiError(
    { kind, status, message }: Failure,
    retry?: { retryAttempt: number; maxRetries: number; retryInMs: number },
  ): void {
    // A prompt that does not fit even alone would otherwise fail every later one.
    const withdrawsPrompt = kind === "context" || undefined;
    this.write(
      { type: "system", subtype: "api_error", error: { status, message }, withdrawsPrompt, ...retry },
      undefined,
      Boolean(retry),
    );
  }

  madeRoom({ outputs, replies }: Room, preTokens: number): void {
    const facts = { trigger: "auto", preTokens };
    this.write(
      replies.length > 0
        ? { type: "system", subtype: "compact_boundary", compactMetadata: { ...facts, droppedReplies: replies } }
        : {
            type: "system",
            subtype: "microcompact_boundary",
            microcompactMetadata: { ...facts, compactedToolIds: outputs },
          },
    );
  }

  interrupted(): void {
    this.write(userRecord("[Request interrupted by user]"));
  }

  turnEnded(durationMs: number): void {
    this.write({ type: "system", subtype: "turn_duration", durationMs });
  }

  /** `outerCallId` is for what happens inside a Batch or a `<run>` block, which the model is not sent. */
  private write(fields: Fields, outerCallId?: string, isShown = true): void {
    const { sessionId, cwd } = this.journal;
    const parentCallId = outerCallId ?? this.parentCallId;
    const record = {
      parentUuid: this.lastUuid,
      isSidechain: parentCallId !== undefined,
      parentCallId,
      ...fields,
      uuid: randomUUID(),
      timestamp: new Date().toISOString(),
      sessionId,
      cwd,
    };
    if (!outerCallId) this.recall(record);
    this.journal.write(record, isShown);
  }
}

function userRecord(content: string | ToolResult[]): Fields {
  return { type: "user", message: { role: "user", content } };
}
