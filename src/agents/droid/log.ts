import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { readFields } from "../shared/json-file.js";
import { imagesIn, partsOf, textIn } from "../shared/message-parts.js";
import { reportPart, writeReplyPart } from "../shared/reply-part.js";
import { checkKnown, reportOtherParts } from "../shared/unknown-values.js";
import { isoTime, Writer } from "../shared/writer.js";
import { outcomeOf } from "./outcome.js";

/** The list of tasks repeats a call's input. */
const BOOKKEEPING = new Set<unknown>(["todo_state", "agent_turn_outcome", "session_end"]);
const OWN_ELEMENTS = new Set(["system-reminder", "system-notification"]);
const MENTIONED_FILE = /^Contents of (.+) \(lines \d+[-–]\d+ of \d+\):\n/;
const INTERRUPTED = /^Request (cancelled|interrupted) by user$/;
const CHILD_ID = /^(?:session_id|task_id): ([\da-f-]{36})$/m;

export function createReader(context: ReaderContext): Reader {
  const writer = new Writer(context);
  writer.session({ agent: "droid" });
  return new SessionReader(context, writer, context.companions?.logName, new Set());
}

/** A session's own log, or a subagent's, which lies beside it. */
class SessionReader implements Reader {
  /** By the log's id. */
  private readonly openCalls = new Map<string | undefined, { name: unknown; id: string }>();
  /** The transcript's ids of the calls that start subagents, by the log's. */
  private readonly delegations = new Map<unknown, string>();
  private readonly children: { reader: SessionReader; readOn(): void }[] = [];
  private id: string | undefined;
  private model: string | undefined;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    /** Of its file, less the extension. */
    private readonly name: string | undefined,
    /** The logs that are being read. */
    private readonly opened: Set<unknown>,
  ) {
    opened.add(name);
  }

  read(record: Fields): void {
    const { type } = record;
    this.writer.time = isoTime(record.timestamp) ?? this.writer.time;
    if (type === "message") this.readMessage(asText(record.id), asFields(record.message));
    else if (type === "session_start") this.readStart(record);
    else if (type === "compaction_state") this.readCompaction(record);
    else if (!BOOKKEEPING.has(type)) this.context.unknown(type);
  }

  pause(): void {
    const settings = readFields(this.context.companions, [`${this.name}.settings.json`]);
    // A subagent that was cut short is named by no result.
    for (const id of Object.keys(asFields(settings.childInclusiveTokenUsageBySessionId))) this.openChild(id);
    for (const { reader, readOn } of this.children) {
      readOn();
      reader.pause();
    }
    this.writeUsage(settings);
  }

  end(): void {
    this.pause();
  }

  private readStart({ id, cwd, title, sessionTitle, callingSessionId }: Fields): void {
    this.id ??= asText(id);
    if (this.writer.parentId !== undefined) return;
    // Early versions keep the first prompt as `title`.
    const named = asText(sessionTitle ?? title);
    const info = { id: this.id, cwd: asText(cwd), parentId: asText(callingSessionId) };
    this.writer.session({ ...info, title: named === "New Session" ? undefined : named });
  }

  private readCompaction({ summaryText, summaryKind }: Fields): void {
    // A change of provider only restates the history.
    if (summaryKind !== "provider_switch_serialization") this.writer.block({ kind: "compaction" });
    this.writer.injected("summary", asText(summaryText) ?? "");
  }

  private readMessage(id: string | undefined, message: Fields): void {
    const parts = partsOf(message.content);
    if (message.role === "assistant") {
      this.writer.responseId = id;
      this.model = asText(message.modelId) ?? this.model;
      for (const part of parts) {
        if (part.type === "tool_use") this.writeCall(part);
        else writeReplyPart(this.writer, part, this.context);
      }
      return;
    }
    checkKnown(this.context, "role", message.role, ["user", "system", "tool"]);
    for (const part of parts) {
      if (part.type === "tool_result") this.writeResult(part);
      else if (part.type !== "text" && part.type !== "image" && part.type !== "document")
        reportPart(part, this.context);
    }
    this.writeUserTexts(
      id,
      message,
      parts.filter(({ type }) => type === "text" || type === "image"),
    );
  }

  private writeCall({ id: loggedId, name, input }: Fields): void {
    const delegates = name === "Task" || undefined;
    const id = this.writer.call(name, input, { id: asText(loggedId), delegates });
    this.openCalls.set(asText(loggedId), { name, id });
    if (delegates) this.delegations.set(loggedId, id);
  }

  private writeResult(part: Fields): void {
    const loggedId = asText(part.tool_use_id);
    const call = this.openCalls.get(loggedId);
    this.openCalls.delete(loggedId);
    reportOtherParts(this.context, part.content);
    const outcome = outcomeOf(call?.name, part);
    const child = call?.name === "Task" ? CHILD_ID.exec(outcome.result)?.[1] : undefined;
    if (child) this.openChild(child, call?.id);
    this.writer.result(loggedId, outcome);
  }

  /** Droid's own notes to the user are messages of the user's too, with a `visibility`. */
  private writeUserTexts(id: string | undefined, { role, visibility }: Fields, parts: Fields[]): void {
    const { writer } = this;
    const whole = textIn(parts);
    if (INTERRUPTED.test(whole)) {
      writer.block({ kind: "interrupt" });
    } else if (visibility === "llm_only" || role !== "user") {
      for (const { text } of parts) writer.injected("system", writer.withoutElements(asText(text) ?? "", OWN_ELEMENTS));
    } else if (visibility === "user_only" || (visibility === "both" && whole.startsWith("Error: "))) {
      if (whole) writer.block({ kind: "notice", level: whole.startsWith("Error") ? "warning" : "info", text: whole });
    } else {
      const texts = parts.flatMap(({ text }) => asText(text) ?? []);
      const mentions = texts.filter((text) => MENTIONED_FILE.test(text));
      const words = texts.flatMap(
        (text) => (!MENTIONED_FILE.test(text) && writer.withoutElements(text, OWN_ELEMENTS)) || [],
      );
      writer.prompt(words.join("\n"), { id, images: imagesIn(parts) });
      for (const text of mentions) writer.injected("file", text);
    }
  }

  private openChild(id: string, knownCall?: string): void {
    const { companions, alone } = this.context;
    if (!companions || alone || this.opened.has(id)) return;
    const file = [`${id}.jsonl`];
    const callId = knownCall ?? this.delegations.get(companions.firstRecord(file)?.callingToolUseId);
    if (callId === undefined || !companions.has(file)) return;
    const reader = new SessionReader(this.context, this.writer.below(callId), id, this.opened);
    const readOn = companions.open(file, (record) => {
      this.context.attribute?.(record);
      reader.read(record);
    });
    this.children.push({ reader, readOn });
    readOn();
    reader.pause();
    this.context.attribute?.(undefined);
  }

  /** One running total, of this log alone: a fork's starts anew. The output includes the thinking. */
  private writeUsage({ tokenUsage, model }: Fields): void {
    const count = (name: string) => asNumber(asFields(tokenUsage)[name]) ?? 0;
    const tokens = {
      inputTokens: count("inputTokens"),
      outputTokens: count("outputTokens"),
      cacheReadTokens: count("cacheReadTokens"),
      cacheWriteTokens: count("cacheCreationTokens"),
    };
    if (!Object.values(tokens).some(Boolean)) return;
    const id = `droid-${this.id ?? this.name}`;
    this.writer.usage({ id, responseId: undefined, model: this.model ?? asText(model), ...tokens, sum: {} });
  }
}
