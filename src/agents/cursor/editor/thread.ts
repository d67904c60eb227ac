import { firstOf } from "../../../render/presenters/parts.js";
import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../../transcript/values.js";
import type { ReaderContext } from "../../shared/format.js";
import { parseArguments } from "../../shared/message-parts.js";
import { checkKnown } from "../../shared/unknown-values.js";
import { isoTime, type Writer } from "../../shared/writer.js";
import { inputOf, outcomeOf } from "./call.js";
import { childOf } from "./records.js";

const [USER, ASSISTANT] = [1, 2];
const SUMMARIZATION = 22;
/** The editor chose the model, and does not say which. */
const AUTO = "default";
const UNFINISHED = [undefined, "loading", "pending", "running"];

/** What has been written of a bubble, whose row comes again whenever it changes. */
interface Progress {
  text: number;
  thinking: number;
  callId?: string;
  done: Set<string>;
}

/** The bubbles of one composer. */
export class Thread {
  model: string | undefined;
  isGenerating = false;
  private readonly progress = new Map<unknown, Progress>();
  /** The latest bubble, which may be only half written. */
  private held: Fields | undefined;

  /** `callsByChild` gains the ids of the calls that start subagents. */
  constructor(
    private readonly context: ReaderContext,
    readonly writer: Writer,
    private readonly callsByChild: Map<unknown, string>,
  ) {}

  read(record: Fields): void {
    const isUpdate = record.key !== undefined && record.key === this.held?.key;
    if (this.progress.has(record.key)) return void this.write(record);
    if (!isUpdate) this.flush();
    this.held = record;
  }

  pause(): void {
    const { type, toolFormerData } = asFields(this.held?.bubble);
    const { status, params } = asFields(toolFormerData);
    if (!this.isGenerating || type === USER || (params && status !== "loading")) this.flush();
  }

  flush(): void {
    if (this.held) this.write(this.held);
    this.held = undefined;
  }

  private write(record: Fields): void {
    const { writer } = this;
    const bubble = asFields(record.bubble);
    const progress = this.progress.get(record.key) ?? { text: 0, thinking: 0, done: new Set() };
    if (record.key !== undefined) this.progress.set(record.key, progress);
    const isNew = (part: string) => !progress.done.has(part) && Boolean(progress.done.add(part));
    this.context.attribute?.(record);
    writer.time = isoTime(bubble.createdAt ?? asFields(bubble.timingInfo).clientRpcSendTime);
    this.model = asText(asFields(bubble.modelInfo).modelName) ?? this.model;

    if (bubble.type === USER) {
      if (isNew("prompt")) this.writePrompt(bubble);
    } else if (bubble.type === ASSISTANT) {
      if (bubble.capabilityType === SUMMARIZATION && isNew("summary")) writer.block({ kind: "compaction" });
      this.writeReply(bubble, progress);
      this.writeCall(bubble, asFields(record.contents), progress);
      this.writeEnd(bubble, isNew);
    } else if (isNew("unknown")) {
      this.context.unknown(`bubble/${asNumber(bubble.type) ?? "(no type)"}`, "conversation");
    }
  }

  private writePrompt({ text, bubbleId, images, isSimulatedMsg }: Fields): void {
    const said = asText(text) ?? "";
    if (isSimulatedMsg === true) this.writer.injected("system_notification", said);
    else this.writer.prompt(said, { id: asText(bubbleId), images: asFieldsList(images).map(() => ({})) });
  }

  private writeReply(bubble: Fields, progress: Progress): void {
    const thoughts = asFieldsList(bubble.allThinkingBlocks).map(firstOf("text", "thinking"));
    const texts = {
      thinking: asText(asFields(bubble.thinking).text) ?? thoughts.join("\n\n"),
      text: asText(bubble.text) ?? "",
    };
    for (const kind of ["thinking", "text"] as const) {
      this.writer.reply(kind, texts[kind].slice(progress[kind]).trim());
      progress[kind] = Math.max(progress[kind], texts[kind].length);
    }
  }

  private writeCall(bubble: Fields, contents: Fields, progress: Progress): void {
    const call = asFields(bubble.toolFormerData);
    // Bubbles that are no call can have a stub of one.
    if (!asText(call.name) || progress.done.has("result")) return;
    const id = asText(call.toolCallId) ?? asText(bubble.bubbleId);
    const delegates = call.name === "task_v2" || undefined;
    progress.callId ??= this.writer.call(call.name, inputOf(call), { id, delegates });
    const child = childOf(bubble);
    if (child) this.callsByChild.set(child, progress.callId);
    const outcome = outcomeOf(call, contents, this.context.needs === "contents");
    if (!outcome) {
      checkKnown(this.context, "status", call.status, UNFINISHED);
      return;
    }
    progress.done.add("result");
    // The bubble's own time is the call's start.
    const start = this.writer.time;
    this.writer.time = isoTime(bubble.completedAtMs);
    this.writer.result(id, outcome);
    this.writer.time = start;
  }

  private writeEnd(bubble: Fields, isNew: (part: string) => boolean): void {
    const { writer, model } = this;
    const error = asFields(bubble.errorDetails);
    const details = asFields(asFields(parseArguments(error.error)).details);
    const complaint = firstOf("detail", "title")(details) ?? asText(error.message);
    if (complaint && isNew("error")) writer.block({ kind: "api_error", text: complaint });

    // A turn's last bubble has its output. The input beside it is that of one request, with nothing on the cache.
    const outputTokens = asNumber(asFields(bubble.tokenCount).outputTokens);
    const id = asText(bubble.usageUuid ?? bubble.bubbleId);
    if (outputTokens && id && isNew("usage")) {
      const named = model === AUTO ? undefined : model;
      writer.usage({ id: `${id} ${outputTokens}`, model: named, outputTokens, lacksInput: true, sum: {} });
    }
    const durationMs = asNumber(bubble.turnDurationMs);
    if (durationMs && isNew("end")) writer.block({ kind: "turn_end", durationMs });
  }
}
