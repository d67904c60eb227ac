import { TEXT_LINE } from "../../../sources/bytes/splitter.js";
import { asFields, asText, type Fields } from "../../../transcript/values.js";
import type { ReaderContext } from "../../shared/format.js";
import { imagesIn, partsOf, textIn } from "../../shared/message-parts.js";
import { reportOtherParts } from "../../shared/unknown-values.js";
import { isoTime, type Writer } from "../../shared/writer.js";
import { TextTranscript } from "./text.js";
import { writeUserMessage } from "./user.js";

const STOPPED_BY_USER = /^(user )?(aborted|cancell?ed)/i;

/** Told of each call, with the id that it has in the transcript. */
export type OnCall = (call: { id: string; input: unknown; delegates: boolean }) => void;

/** One transcript: a session's own, or a subagent's. */
export class Thread {
  private readonly text = new TextTranscript((record) => this.read(record));
  private calls = 0;

  /** `name` is a subagent's. It keeps the ids of its calls apart from those of the session's other logs. */
  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly onCall: OnCall,
    private readonly name?: string,
  ) {}

  read(record: Fields): void {
    const { content } = asFields(record.message);
    this.writer.time = isoTime(record.timestamp);
    if (!this.name) this.context.status?.({ isInTurn: record.type === "turn_ended" ? false : undefined });
    if (record.type === TEXT_LINE) this.text.read(asText(record.line) ?? "");
    else if (record.role === "user") this.readUser(content);
    else if (record.role === "assistant") for (const part of partsOf(content)) this.readPart(part);
    else if (record.type === "turn_ended" || record.type === "error") this.readEnd(record);
    else this.context.unknown(record.type ?? record.role);
  }

  pause(): void {
    this.text.pause();
  }

  end(): void {
    this.text.flush();
  }

  private readUser(content: unknown): void {
    reportOtherParts(this.context, content);
    writeUserMessage(this.writer, textIn(content), imagesIn(content));
  }

  private readPart(part: Fields): void {
    // Cursor writes `[REDACTED]` where the model's reasoning was.
    if (part.type === "text")
      this.writer.reply(
        "text",
        asText(part.text)
          ?.replace(/^\[REDACTED\]$/gm, "")
          .trim(),
      );
    else if (part.type === "thinking") this.writer.reply("thinking", part.thinking ?? part.text);
    else if (part.type === "tool_use") this.readCall(part);
    else this.context.unknown(`content/${asText(part.type) ?? "(no type)"}`);
  }

  private readCall(part: Fields): void {
    const { namespace, toolName, arguments: wrapped } = asFields(part.input);
    // Some built-in tools are only offered through this one.
    const isWrapped = part.name === "CallDynamicTool" && namespace === "cursor";
    const [name, input] = isWrapped ? [toolName, wrapped] : [part.name, part.input];
    const delegates = name === "Task" || name === "Subagent";
    const ownId = this.name && `${this.name.slice(-8)}-${++this.calls}`;
    const id = this.writer.call(name, input, { id: ownId, delegates: delegates || undefined });
    this.onCall({ id, input, delegates });
    this.writer.unrecorded(ownId);
  }

  private readEnd({ type, status, error }: Fields): void {
    const text = asText(error) ?? asText(asFields(error).message);
    if (status === "aborted" || STOPPED_BY_USER.test(text ?? "")) this.writer.block({ kind: "interrupt" });
    else if (status === "error" || type === "error")
      this.writer.block({ kind: "api_error", text: text ?? "The turn failed" });
  }
}
