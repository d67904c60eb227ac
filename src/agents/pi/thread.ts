import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { reportMissingCounts } from "../shared/counts.js";
import type { ReaderContext } from "../shared/format.js";
import { imagesIn, parseArguments, partsOf, textIn } from "../shared/message-parts.js";
import { checkKnown, reportOtherParts } from "../shared/unknown-values.js";
import { isoTime, type Writer } from "../shared/writer.js";
import { Branches } from "./branches.js";
import { nestedOutcome, neverRan, type OpenCall, outcomeOf } from "./outcome.js";
import { splitPrompt } from "./prompt.js";
import type { TaskLogs } from "./task-logs.js";
import { modelIn, usageIn } from "./usage.js";

/** Entries of pi and of its dialects that are no part of the conversation. */
const SILENT_ENTRIES = new Set<unknown>([
  ...["session", "session_info", "thinking_level_change", "custom", "label", "context_edit"],
  ...["title", "title_change", "session_init", "mode_change", "service_tier_change", "credential_pin"],
  ...["ttsr_injection", "mcp_tool_selection", "leaf"],
]);
/** What else `--mode json` prints. `message_end` has it all. */
const PRINTED_EVENT =
  /^(agent|turn|message|tool_execution|bash_execution|(auto_)?(compaction|retry)|summarization|queue)_|_changed$/;
/** OpenClaw notes under these names what it sent itself. */
const NO_MODEL = new Set<unknown>(["delivery-mirror", "gateway-injected"]);
const SILENT_PARTS = new Set<unknown>(["redactedThinking", "image", "fallback"]);
const STOP_REASONS = [undefined, "stop", "toolUse", "length", "pending", "deferred", "aborted", "error"];

/** The entries of one log: a session's own, or a subagent's. */
export class Thread {
  isOpenClaw = false;
  private readonly branches = new Branches();
  /** By the log's id. */
  private readonly open = new Map<string | undefined, OpenCall>();
  private readonly turnIds = new Set<string>();
  /** The calls of a reply that broke off. pi never runs them, and only its dialects give them results. */
  private unrun: (string | undefined)[] = [];
  private model: string | undefined;
  private replies = 0;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly tasks: TaskLogs | undefined,
  ) {}

  read(record: Fields): void {
    const entry = record.type === "entry_appended" ? asFields(record.entry) : record;
    const { type } = entry;
    const { writer } = this;
    writer.time = isoTime(entry.timestamp ?? asFields(entry.message).timestamp) ?? writer.time;
    writer.responseId = undefined;
    if (type !== "session") this.branches.enter(entry);

    if (type === "message" || type === "message_end") this.readMessage(asFields(entry.message), asText(entry.id));
    else if (type === "custom_message") writer.injected(asText(entry.customType) ?? "extension", textIn(entry.content));
    else if (type === "compaction") this.readCompaction(entry);
    else if (type === "branch_summary") this.readBranchSummary(entry);
    else if (type === "usage" || type === "model_usage") this.count(entry, modelIn(entry));
    else if (type === "model_change") this.model = modelIn(entry);
    else if (type === "reset" || type === "reset_boundary") writer.block({ kind: "compaction", trigger: "reset" });
    else if (!SILENT_ENTRIES.has(type) && !PRINTED_EVENT.test(asText(type) ?? "")) this.context.unknown(type);
  }

  /** No more results are to come for a reply that broke off. */
  settle(): void {
    for (const id of this.unrun.splice(0)) if (this.open.delete(id)) this.writer.result(id, neverRan());
  }

  private readMessage(message: Fields, entryId: string | undefined): void {
    const { role, content } = message;
    const { writer, branches } = this;
    const start = asNumber(message.timestamp);
    const key = start === undefined ? undefined : `${asText(role)} ${start} ${asText(message.toolCallId)}`;
    if (branches.isCopy(key)) return;
    if (role !== "toolResult") this.settle();
    if (role !== "assistant") reportOtherParts(this.context, content);
    if (!writer.parentId && (role === "user" || role === "assistant"))
      this.context.status?.({ isInTurn: message.stopReason === "stop" ? false : undefined });

    if (role === "user" && !message.synthetic) branches.advance(key, this.readPrompt(message, entryId));
    else if (role === "bashExecution")
      branches.advance(key, this.readCommand(`!${asText(message.command) ?? ""}`, message, entryId));
    else if (role === "pythonExecution")
      branches.advance(key, this.readCommand(`$ ${asText(message.code) ?? ""}`, message, entryId));
    else if (role === "assistant" && NO_MODEL.has(message.model)) writer.injected("delivered", textIn(content));
    else if (role === "assistant" || role === "toolResult") {
      if (role === "assistant") this.readReply(message);
      else this.readResult(message);
      branches.advance(key);
    } else if (role === "user" || role === "developer") writer.injected("reminder", textIn(content));
    else if (role === "custom" || role === "hookMessage")
      writer.injected(asText(message.customType) ?? "extension", textIn(content));
    else if (role === "fileMention") {
      for (const file of asFieldsList(message.files))
        writer.injected(asText(file.path) ?? "file", asText(file.content) ?? "");
    } else if (role !== "system") this.context.unknown(`message/${asText(role)}`);
  }

  /** Returns the id of the turn, if it starts one. */
  private readPrompt({ content }: Fields, entryId: string | undefined): string | undefined {
    this.showRewind();
    const { typed, contexts } = splitPrompt(textIn(content), this.isOpenClaw);
    const images = imagesIn(content);
    const id = typed.trim() || images ? this.turnId(entryId) : undefined;
    this.writer.prompt(typed, { id, images });
    for (const context of contexts) this.writer.block({ kind: "context", ...context });
    return id;
  }

  private readCommand(text: string, { output, exitCode, cancelled }: Fields, entryId: string | undefined) {
    this.showRewind();
    const id = this.turnId(entryId);
    const failed = Boolean(exitCode || cancelled) || undefined;
    this.writer.block({ kind: "command", id, text });
    if (asText(output) || failed) this.writer.block({ kind: "command_output", text: asText(output) ?? "", failed });
    return id;
  }

  /** An archive may have masked the ids. */
  private turnId(entryId: string | undefined): string | undefined {
    if (entryId === undefined || this.turnIds.has(entryId) || this.writer.parentId) return undefined;
    this.turnIds.add(entryId);
    return entryId;
  }

  private showRewind(): void {
    const rewind = this.writer.parentId ? undefined : this.branches.rewind();
    if (rewind) this.writer.block({ kind: "rewind", ...rewind });
  }

  private readReply(message: Fields): void {
    const { writer } = this;
    const { stopReason } = message;
    const hasBrokenOff = stopReason === "aborted" || stopReason === "error";
    writer.responseId = `${writer.parentId ?? "reply"}-${++this.replies}`;
    for (const part of partsOf(message.content)) {
      if (part.type === "text") writer.reply("text", part.text);
      else if (part.type === "thinking") writer.reply("thinking", part.thinking);
      else if (part.type === "toolCall") this.readCall(part, hasBrokenOff);
      else if (!SILENT_PARTS.has(part.type)) this.context.unknown(`content/${asText(part.type)}`, "conversation");
    }
    this.model = modelIn(message) ?? this.model;
    reportMissingCounts(message.usage, ["input", "output"], this.context);
    this.count(message, this.model);
    checkKnown(this.context, "stopReason", stopReason, STOP_REASONS, "aside");
    if (stopReason === "aborted") writer.block({ kind: "interrupt" });
    if (stopReason === "error")
      writer.block({ kind: "api_error", text: asText(message.errorMessage) ?? "The request failed" });
  }

  private readCall(part: Fields, hasBrokenOff: boolean): void {
    const [loggedId, name, input] = [asText(part.id), asText(part.name) ?? "unknown", parseArguments(part.arguments)];
    const delegates = name === "task" || name === "codemode" || undefined;
    const id = this.writer.call(name, input, { id: loggedId, delegates });
    this.open.set(loggedId, { id, name, input: asFields(input) });
    if (name === "task") this.tasks?.started(id);
    if (hasBrokenOff) this.unrun.push(loggedId);
  }

  private readResult(message: Fields): void {
    const loggedId = asText(message.toolCallId);
    const call = this.open.get(loggedId);
    this.open.delete(loggedId);
    if (call?.name === "task") this.tasks?.ended(call.id, asFields(message.details));
    if (call) this.readNestedCalls(call, asFieldsList(asFields(message.nestedCalls).calls));
    this.writer.result(loggedId, outcomeOf(message, call, this.context.needs === "contents"));
    // A tool can ask a model too, but does not say which.
    this.count(message, undefined, {});
  }

  private readNestedCalls(script: OpenCall, calls: Fields[]): void {
    if (calls.length === 0) return;
    const writer = this.writer.below(script.id);
    writer.time = this.writer.time;
    for (const call of calls) {
      writer.call(call.name, call.arguments, { id: asText(call.id) });
      writer.result(asText(call.id), nestedOutcome(call));
    }
  }

  private readCompaction(entry: Fields): void {
    this.settle();
    this.count(entry, this.model);
    this.writer.block({ kind: "compaction", tokensBefore: asNumber(entry.tokensBefore) });
    this.writer.injected("summary", asText(entry.summary) ?? "");
  }

  private readBranchSummary(entry: Fields): void {
    this.count(entry, this.model);
    this.showRewind();
    this.writer.injected("branch summary", asText(entry.summary) ?? "");
    this.branches.advance();
  }

  private count(holder: Fields, model: string | undefined, sum?: object): void {
    const usage = usageIn(holder, model, this.writer.time);
    if (usage) this.writer.usage({ ...usage, sum });
  }
}
