import type { BlockDraft } from "../../transcript/events.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { reportMissingCounts } from "../shared/counts.js";
import type { ReaderContext } from "../shared/format.js";
import { reportOtherParts } from "../shared/unknown-values.js";
import { blocksOfAside, errorBlock } from "./asides.js";
import { callIn, delegates } from "./call.js";
import { Calls } from "./calls.js";
import type { Message, Part } from "./message.js";
import { DAMAGED } from "./record-types.js";
import { blocksOfEscape, blocksOfPart, damageNotice, isWritten } from "./reply.js";
import { usageOf } from "./usage.js";
import { announcesEscape, blocksOfUser, KNOWN_USER_PARTS, partsOfUser } from "./user.js";

const KNOWN_STATUSES = new Set<unknown>(["pending", "streaming", "running", "completed", "error"]);

/** Turns one session's messages into events. Given a later state of a message, it emits only what that adds. */
export class Thread {
  readonly calls: Calls;
  version: string | undefined;
  /** For a subagent: the block that its work goes under. */
  parentId: string | undefined;
  /** The ids of the messages, parts, blocks and usage that have been seen. */
  private readonly seen = new Set<string>();
  /** The message that is still being written, and the first of its parts that is. */
  private unfinished: { message: Message; record: Fields; part?: Part } | undefined;
  private streamed = { partId: "", length: 0 };
  private expectsEscape = false;
  private readonly escapes = new Set<string>();
  /** The error that ended the last reply. `idle` repeats it. */
  private lastError: string | undefined;
  private cwd: string | undefined;
  /** Earlier messages are still updated after this one has begun. */
  private latestId: string | undefined;

  constructor(
    private readonly context: ReaderContext,
    callIds: Set<string>,
  ) {
    this.calls = new Calls(context, callIds);
  }

  hasSeen({ id }: Message): boolean {
    return this.seen.has(`message ${id}`);
  }

  write(message: Message, record: Fields, isLastState = false): void {
    const { id, kind } = message;
    this.context.attribute?.(record);
    if (this.unfinished?.message.id === id) this.unfinished = undefined;
    const isNew = this.isFirst(`message ${id}`);
    if (isNew) this.reportMovedFields(message);
    if (isNew && (kind === "user" || kind === "assistant" || kind === "idle")) this.latestId = id;
    if (id === this.latestId && this.parentId === undefined) this.context.status?.({ isInTurn: isInTurnAt(message) });
    if (kind === "user") {
      this.writeUser(message);
    } else if (kind === "assistant") {
      if (isNew && this.expectsEscape) this.escapes.add(id);
      if (isNew) [this.expectsEscape, this.lastError] = [false, undefined];
      this.writeReply(message, record, isLastState);
    } else if (kind === DAMAGED) {
      // It may only have been caught while it was being written.
      if (isLastState) this.add([damageNotice(id)], message);
      else this.unfinished ??= { message, record };
    } else {
      this.writeAside(message);
    }
    for (const usage of usageOf(message, this.version)) {
      if (this.isFirst(usage.id)) this.context.emit({ type: "usage", usage: { ...usage, parentId: this.parentId } });
    }
  }

  /** No more will come of the unfinished message, so what there is of it is emitted. */
  finish(): void {
    if (this.unfinished) this.write(this.unfinished.message, this.unfinished.record, true);
  }

  /** Shows how far a text has come. */
  stream(): void {
    const { id = "", fields } = this.unfinished?.part ?? {};
    if (fields?.type !== "text" && fields?.type !== "reasoning") return;
    const whole = asText(fields.text) ?? "";
    const text = whole.slice(this.streamed.partId === id ? this.streamed.length : 0);
    this.streamed = { partId: id, length: whole.length };
    const kind = fields.type === "text" ? "text" : "thinking";
    if (text) this.context.emit({ type: "streaming", kind, text, parentId: this.parentId });
  }

  private writeUser(message: Message): void {
    const parts = partsOfUser(message).filter(({ id }) => this.isFirst(`part ${id}`));
    if (parts.length > 0) this.expectsEscape = announcesEscape(message);
    const wordsId = this.seen.has(message.id) ? `${parts[0]?.id}:more` : message.id;
    this.add(blocksOfUser(parts, wordsId, this.parentId !== undefined), message);
    for (const { id, fields } of parts) {
      if (fields.type === DAMAGED) this.add([damageNotice(id)], message);
      else if (!KNOWN_USER_PARTS.has(fields.type)) this.reportPart(fields);
    }
  }

  private writeReply(message: Message, record: Fields, isLastState: boolean): void {
    const { id, info, parts } = message;
    const place = { parentId: this.parentId, cwd: asText(asFields(info.path).cwd) ?? this.cwd, record };
    let open: Part | undefined;
    for (const part of parts) {
      const call = part.fields.type === "tool" ? callIn(part.fields) : undefined;
      const isWhole = isLastState || message.isStreamed || (call ? call.stage !== "pending" : isWritten(part, message));
      if (!isWhole) open ??= part;
      // What follows waits, to keep the order. A subagent's blocks do not wait, so its call cannot.
      if (!isWhole || (open && !(call && delegates(call)))) continue;
      if (call && !this.escapes.has(id)) {
        this.calls.write(call, part, message, place);
        continue;
      }
      const blocks = call ? blocksOfEscape(id, call) : blocksOfPart(part, message);
      if (blocks) this.add(blocks, message);
      else if (this.isFirst(part.id)) this.reportPart(part.fields);
    }
    if (open) this.unfinished = { message, record, part: open };
    if (!info.error) return;
    const block = errorBlock(`${id}:error`, info.error);
    this.lastError = errorKey(block);
    this.add([block], message);
  }

  private writeAside(message: Message): void {
    const { id, kind, info } = message;
    const blocks = blocksOfAside(message);
    if (!blocks && this.isFirst(id)) this.context.unknown(kind);
    this.add(blocks?.filter((block) => kind !== "idle" || errorKey(block) !== this.lastError) ?? [], message);
    if (kind === "location-switched") this.cwd = asText(asFields(info.location).directory);
  }

  private reportMovedFields({ kind, info, parts }: Message): void {
    if (kind === "assistant" && parts.length === 0 && asFields(info.tokens).output)
      this.context.unknown("assistant/no-content", "conversation");
    reportMissingCounts(info.tokens, ["input", "output"], this.context);
    for (const { fields } of parts) {
      const { status, content } = asFields(fields.state);
      reportOtherParts(this.context, content);
      if (fields.type === "tool" && !KNOWN_STATUSES.has(status))
        this.context.unknown(`tool/${asText(status) ?? "no-status"}`, "conversation");
    }
  }

  /** The message around it always looks like conversation, so the part is judged by itself. */
  private reportPart(part: Fields): void {
    const isConversation = ["text", "callID", "state", "tokens"].some((name) => name in part);
    this.context.unknown(part.type, isConversation ? "conversation" : "aside");
  }

  private add(blocks: BlockDraft[], message: Message): void {
    for (const block of blocks.filter(({ id = "" }) => this.isFirst(id))) {
      block.parentId = this.parentId;
      block.time ??= message.time;
      this.context.emit({ type: "block", block });
    }
  }

  private isFirst(id: string): boolean {
    const isFirst = !this.seen.has(id);
    this.seen.add(id);
    return isFirst;
  }
}

/** A reply's words are whole long before the input of its call is. */
function isInTurnAt({ kind, info, isStreamed }: Message): boolean | undefined {
  if (kind !== "assistant") return undefined;
  return !isStreamed || (info.finish === "stop" ? false : undefined);
}

const errorKey = (block: BlockDraft) => (block.kind === "api_error" ? block.text : block.kind);
