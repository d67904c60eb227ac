import { type BlockDraft, blockEvent, type Emit } from "../../transcript/events.js";
import { asFieldsList, asText, type Fields, isFields } from "../../transcript/values.js";
import { OUTPUT_OF } from "../shared/format.js";
import { leadingTag } from "../shared/tags.js";
import { outcomeOfCall } from "./outcome.js";
import { imagesOf, partsOf, textsOf } from "./parts.js";
import { tokensOf } from "./tokens.js";

const INJECTED_TAGS = new Set(["session_context", "hook_context"]);

/** The user message that stands in for the history after a compaction. */
export function isSnapshot(message: Fields): boolean {
  const [text = ""] = message.type === "user" ? textsOf(message.content) : [];
  return /^\s*<(scratchpad|state_snapshot)>/.test(text) && text.includes("</state_snapshot>");
}

/** Turns messages into events. Given a later version of a message, it emits only what that adds. */
export class MessageWriter {
  parentId: string | undefined;
  isSubagent = false;
  /** The hash of each text that was emitted, by block id. */
  private readonly written = new Map<string, number>();
  private readonly calls = new Map<string, { name: unknown; isAnswered: boolean }>();

  constructor(
    private readonly emit: Emit,
    /** Reads a subagent's own log, so that its work comes before the call's result. */
    private readonly readSubagent: (agentId: string, callId: string) => void,
    private readonly unknown?: (what: string) => void,
  ) {}

  /** False if the message's type is unknown. */
  write(id: string, message: Fields): boolean {
    const text = textsOf(message.content).join("");
    switch (message.type) {
      case "user":
        this.writeUser(id, message);
        break;
      case "gemini":
        this.writeResponse(id, message, text);
        break;
      case "info":
      case "warning":
      case "error":
        if (text === "Request cancelled.") this.add(id, message, { kind: "interrupt" });
        else if (/^\[?API Error/.test(text)) this.add(id, message, { kind: "api_error", text });
        else if (text) this.add(id, message, { kind: "notice", level: message.type, text });
        break;
      case "$rewindTo":
        this.add(id, message, { kind: "rewind", targetId: asText(message.targetId) });
        break;
      default:
        return false;
    }
    return true;
  }

  private add(id: string, message: Fields, block: BlockDraft): void {
    const hash = hashOf("text" in block ? block.text : "");
    const before = this.written.get(id);
    if (before === hash) return;
    this.written.set(id, hash);
    // What is emitted cannot be taken back, so text that changes afterwards becomes a block of its own.
    block.id = before === undefined ? id : `${id}:${hash >>> 0}`;
    block.parentId = this.parentId;
    block.time = asText(message.timestamp);
    this.emit(blockEvent(block));
  }

  private writeUser(id: string, message: Fields): void {
    const parts = partsOf(message.content);
    const responses = parts.map((part) => part.functionResponse).filter(isFields);
    for (const response of responses) {
      const callId = asText(response.id) ?? "";
      const name = this.calls.get(callId)?.name ?? response.name;
      // A response without an id cannot be told from the copy in `toolCalls`.
      if (callId) this.answer(callId, { id: callId, name, result: { functionResponse: response } });
    }
    if (isSnapshot(message)) this.add(`${id}:compaction`, message, { kind: "compaction" });

    const words: string[] = [];
    let source = isSnapshot(message) ? "summary" : responses.length > 0 ? "tool" : undefined;
    for (const [position, text] of textsOf(message.content).entries()) {
      // All that follows this line is the content of files that the prompt named with `@`.
      if (/^\s*--- Content from referenced \w+ ---/.test(text)) source = "files";
      const tag = leadingTag(text) ?? "";
      const injected = INJECTED_TAGS.has(tag) ? tag : text === "System: Please continue." ? "system" : source;
      if (injected) this.add(`${id}:${position}`, message, { kind: "context", source: injected, text });
      else words.push(text);
    }
    const images = responses.length > 0 ? undefined : imagesOf(parts);
    if (words.length === 0 && !images) return;
    const text = words.join("\n");
    const shell =
      /^I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n(.*)\n```\s*$/s.exec(
        text,
      );
    if (this.isSubagent) {
      this.add(id, message, { kind: "brief", text });
    } else if (shell) {
      this.add(id, message, { kind: "command", text: `!${shell[1]}` });
      this.add(`${id}:output`, message, { kind: "command_output", text: shell[2] ?? "" });
    } else {
      this.add(id, message, { kind: "prompt", text, images });
    }
  }

  private writeResponse(id: string, message: Fields, text: string): void {
    const { parentId } = this;
    const time = asText(message.timestamp);
    const thoughts = asFieldsList(message.thoughts).map(({ subject, description }) =>
      [asText(subject) && `**${subject}**`, asText(description)].filter(Boolean).join("\n"),
    );
    if (thoughts.length > 0) {
      this.add(`${id}:thoughts`, message, { kind: "thinking", responseId: id, text: thoughts.join("\n\n") });
    }
    if (/\S/.test(text)) this.add(id, message, { kind: "text", responseId: id, text });

    const calls = asFieldsList(message.toolCalls).map((call, n) => ({ call, callId: asText(call.id) ?? `${id}:${n}` }));
    for (const { call, callId } of calls) {
      if (this.calls.has(callId)) continue;
      const name = asText(call.name) ?? "unknown";
      const delegates = Boolean(call.agentId) || undefined;
      const place = { id: callId, parentId, responseId: id, time };
      this.calls.set(callId, { name, isAnswered: false });
      this.emit(
        blockEvent({ kind: "tool_call", ...place, name, input: call.args ?? {}, status: "running", delegates }),
      );
    }
    for (const { call, callId } of calls) this.answer(callId, call);

    if (isFields(message.tokens)) {
      const tokens = tokensOf(message.tokens);
      const model = asText(message.model);
      this.emit({ type: "usage", usage: { id, responseId: id, parentId, model, time, ...tokens } });
    }
  }

  /** Results are logged twice: in `toolCalls`, and in the next user message. */
  private answer(callId: string, call: Fields): void {
    const outcome = this.calls.get(callId)?.isAnswered ? undefined : outcomeOfCall(call);
    if (!outcome) return;
    this.calls.set(callId, { name: call.name, isAnswered: true });
    if (outcome.exitUnknown && !outcome.inBackground) this.unknown?.(OUTPUT_OF + asText(call.name));
    const agentId = asText(call.agentId);
    if (agentId) this.readSubagent(agentId, callId);
    this.emit({ type: "result", callId, parentId: this.parentId, outcome });
  }
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}
