import { lastingId } from "../../../transcript/usage.js";
import { asFields, asNumber, asText, type Fields } from "../../../transcript/values.js";
import type { ReaderContext } from "../../shared/format.js";
import { imagesIn, partsOf } from "../../shared/message-parts.js";
import { reportPart, writeReplyPart } from "../../shared/reply-part.js";
import { checkKnown } from "../../shared/unknown-values.js";
import { isoTime, type Writer } from "../../shared/writer.js";
import { outcomeOf } from "./outcome.js";

const OWN_ELEMENTS = new Set(["mode_notice"]);
const OWN_TEXT = /^(\[SYSTEM\]|Warning: this is a legacy conversation)/;
const USER_INPUT = /<user_(input|command)(?: [^<>]*)?>/;

/** Reads the subagent that was given this task, below the call. */
export type Delegate = (task: string, callId: string) => void;

/** The messages of a session, or of one of its subagents. */
export class Thread {
  private readonly openCalls = new Map<string | undefined, Fields>();

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly delegate: Delegate,
  ) {}

  write(message: Fields): void {
    this.writer.time = isoTime(message.ts);
    if (message.role === "assistant") this.writeReply(message);
    else if (checkKnown(this.context, "role", message.role, ["user"])) this.writeUser(message);
  }

  private writeReply({ id, content, modelInfo, metrics }: Fields): void {
    const { writer } = this;
    writer.responseId = asText(id);
    const tasks: [task: string, callId: string][] = [];
    for (const part of partsOf(content)) {
      if (part.type === "tool_use") this.writeCall(part, tasks);
      else writeReplyPart(writer, part, this.context);
    }
    this.writeUsage(asFields(metrics), asText(asFields(modelInfo).id));
    for (const [task, callId] of tasks) this.delegate(task, callId);
  }

  private writeCall(part: Fields, tasks: [string, string][]): void {
    const { name, input } = part;
    const [id, task] = [asText(part.id), asText(asFields(input).task)];
    this.openCalls.set(id, part);
    const callId = this.writer.call(name, input, { id, delegates: task ? true : undefined });
    if (task) tasks.push([task, callId]);
    if (name === "submit_and_exit") this.writer.reply("text", asFields(input).summary);
  }

  private writeUsage(metrics: Fields, model: string | undefined): void {
    const count = (name: string) => asNumber(metrics[name]) ?? 0;
    const [input, outputTokens] = [count("inputTokens"), count("outputTokens")];
    const cache = { cacheReadTokens: count("cacheReadTokens"), cacheWriteTokens: count("cacheWriteTokens") };
    const cached = cache.cacheReadTokens + cache.cacheWriteTokens;
    if (input + outputTokens + cached === 0) return;
    const { responseId, time } = this.writer;
    // A fork keeps the ids, which are short but random.
    const id = `cline-${lastingId({ id: responseId ?? `${input}-${outputTokens}`, time })}`;
    const inputTokens = input >= cached ? input - cached : input;
    this.writer.usage({ id, model, inputTokens, outputTokens, ...cache, recordedCost: count("cost") || undefined });
  }

  private writeUser({ id, content, metadata }: Fields): void {
    const { writer } = this;
    const parts = partsOf(content);
    const texts = parts.flatMap(({ type, text }) => (type === "text" && asText(text)) || []);
    const { kind, userRunSpan, displayRole } = asFields(metadata);
    for (const part of parts) if (part.type === "tool_result") this.writeResult(part);

    const text = texts.join("\n");
    const isOwn = userRunSpan === 0 || displayRole === "system" || displayRole === "status" || OWN_TEXT.test(text);
    if (kind === "compaction_summary") writer.block({ kind: "compaction" });
    if (isOwn || kind === "compaction_summary") writer.injected(asText(kind) ?? "system", text);
    else this.writePrompt(text, asText(id), content);

    for (const part of parts) {
      if (part.type === "file") writer.injected(`file ${asText(part.path) ?? ""}`, asText(part.content) ?? "");
      else if (part.type !== "text" && part.type !== "image" && part.type !== "tool_result")
        reportPart(part, this.context);
    }
  }

  private writePrompt(text: string, id: string | undefined, content: unknown): void {
    const { writer } = this;
    const opening = USER_INPUT.exec(text);
    const start = opening ? opening.index + opening[0].length : 0;
    const close = `</user_${opening?.[1]}>`;
    const end = opening ? text.lastIndexOf(close) : -1;
    const words = end < start ? text : text.slice(start, end);
    writer.prompt(writer.withoutElements(words, OWN_ELEMENTS), { id, images: imagesIn(content) });
    if (end >= start) writer.injected("system", text.slice(0, opening?.index) + text.slice(end + close.length));
  }

  private writeResult(part: Fields): void {
    const id = asText(part.tool_use_id);
    const call = this.openCalls.get(id) ?? { name: part.name };
    this.openCalls.delete(id);
    this.writer.result(id, outcomeOf(call, part, this.context.needs === "contents"));
  }
}
