import { asFields, asFieldsList, asList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { pathOfUri } from "../shared/file-uri.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { imagesIn, partsOf, textIn } from "../shared/message-parts.js";
import { reportPart, writeReplyPart } from "../shared/reply-part.js";
import { checkKnown } from "../shared/unknown-values.js";
import { isoTime, Writer } from "../shared/writer.js";
import { outcomeOf } from "./outcome.js";

export function createReader(context: ReaderContext): Reader {
  const writer = new Writer(context);
  writer.session({ agent: "amp" });
  return {
    read(record) {
      if (Array.isArray(record.messages)) new Thread(context, writer, record).write();
      else context.unknown(record.type);
    },
  };
}

class Thread {
  private readonly id: string;
  private readonly initial: Fields;
  /** The tools' names, by the ids of their calls. */
  private readonly names = new Map<unknown, unknown>();
  /** Some versions keep each request's model and time here, by its reply. */
  private readonly ledger = new Map<unknown, Fields>();
  /** When a reply's calls had all ended. */
  private readonly callEnds = new Map<unknown, unknown>();
  private lastReply: unknown;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly thread: Fields,
  ) {
    this.id = asText(thread.id) ?? "";
    this.initial = asFields(asFields(thread.env).initial);
    for (const event of asFieldsList(asFields(thread.usageLedger).events)) {
      const reply = asNumber(event.toMessageId);
      this.ledger.set(reply === undefined || this.ledger.has(reply) ? event : reply, event);
    }
    for (const { name, context: place, endTime } of asFieldsList(asFields(thread.meta).traces))
      if (name === "tools") this.callEnds.set(asFields(place).messageId, endTime);
  }

  write(): void {
    const { writer, thread } = this;
    this.writeInfo();
    asFieldsList(thread.messages).forEach((message, position) => {
      const id = asNumber(message.messageId) ?? position;
      if (message.role === "assistant") this.writeReply(message, id);
      else this.writeUser(message, position === 0 ? thread.created : undefined);
    });
    // Those that no reply has, such as for the title.
    writer.responseId = undefined;
    for (const event of this.ledger.values()) this.writeUsage({}, event, asText(event.id) ?? "ledger");
  }

  private writeInfo(): void {
    const [tree] = asFieldsList(this.initial.trees);
    const { ref, sha } = asFields(tree?.repository);
    this.writer.session({
      id: this.id,
      title: asText(this.thread.title),
      created: isoTime(this.thread.created),
      cwd: pathOfUri(tree?.uri),
      branch: asText(ref)?.replace(/^refs\/heads\//, ""),
      commit: asText(sha),
    });
  }

  private writeReply({ content, usage, state }: Fields, id: number): void {
    const { writer } = this;
    const event = this.ledger.get(id) ?? {};
    this.ledger.delete(id);
    this.lastReply = id;
    writer.responseId = `${this.id}-${id}`;
    writer.time = isoTime(asFields(usage).timestamp ?? event.timestamp) ?? writer.time;
    const { type, error } = asFields(state);
    for (const part of partsOf(content)) {
      // A reply that is still arriving comes again, whole.
      if (type === "streaming" || part.complete === false) continue;
      if (part.type !== "tool_use") {
        writeReplyPart(writer, part, this.context);
        continue;
      }
      this.names.set(part.id, part.name);
      writer.call(part.name, part.input, { id: asText(part.id) });
    }
    this.writeUsage(asFields(usage), event, `${id}`);
    if (type === "cancelled") writer.block({ kind: "interrupt" });
    if (type === "error") writer.block({ kind: "api_error", text: asText(asFields(error).message) ?? "Unknown error" });
  }

  private writeUsage(usage: Fields, event: Fields, name: string): void {
    const { input, output } = asFields(event.tokens);
    const tokens = {
      inputTokens: asNumber(usage.inputTokens ?? input) ?? 0,
      outputTokens: asNumber(usage.outputTokens ?? output) ?? 0,
      cacheReadTokens: asNumber(usage.cacheReadInputTokens) ?? 0,
      cacheWriteTokens: asNumber(usage.cacheCreationInputTokens) ?? 0,
    };
    if (!Object.values(tokens).some(Boolean)) return;
    const time = isoTime(usage.timestamp ?? event.timestamp);
    const tag = asList(this.initial.tags).find((each) => asText(each)?.startsWith("model:"));
    const model = asText(usage.model ?? event.model) ?? asText(tag)?.slice("model:".length);
    // A fork copies the time and the counts.
    const id = `amp-${time ?? `${this.id}-${name}`}-${Object.values(tokens).join("-")}`;
    this.writer.usage({ id, model, time: time ?? this.writer.time, ...tokens });
  }

  private writeUser({ role, content, meta, source, fileMentions }: Fields, start: unknown): void {
    const { writer } = this;
    const parts = partsOf(content);
    checkKnown(this.context, "role", role, ["user", "info"]);
    writer.time = isoTime(asFields(meta).sentAt ?? start ?? this.callEnds.get(this.lastReply)) ?? writer.time;
    for (const part of parts) {
      if (part.type === "tool_result") this.writeResult(part);
      else if (part.type === "manual_bash_invocation") this.writeCommand(part);
      else if (part.type === "summary") this.writeSummary(part);
      else if (part.type !== "text" && part.type !== "image") reportPart(part, this.context);
    }
    const text = textIn(parts);
    if (role !== "user" || asFields(source).type === "course-correction") writer.injected("system", text);
    else writer.prompt(text, { images: imagesIn(parts) });
    for (const file of asFieldsList(asFields(fileMentions).files))
      if (!file.isImage) writer.injected(`file ${pathOfUri(file.uri) ?? ""}`, asText(file.content) ?? "");
  }

  private writeResult({ toolUseID, run }: Fields): void {
    const outcome = outcomeOf(this.names.get(toolUseID), asFields(run), this.context);
    if (outcome) this.writer.result(asText(toolUseID), outcome);
  }

  private writeCommand({ args, toolRun }: Fields): void {
    this.writer.block({ kind: "command", text: `!${asText(asFields(args).cmd) ?? ""}` });
    const outcome = outcomeOf("Bash", asFields(toolRun), this.context);
    if (outcome)
      this.writer.block({ kind: "command_output", text: outcome.result, failed: outcome.status !== "ok" || undefined });
  }

  private writeSummary({ summary }: Fields): void {
    this.writer.block({ kind: "compaction" });
    this.writer.injected("summary", asText(summary) ?? asText(asFields(summary).summary) ?? "");
  }
}
