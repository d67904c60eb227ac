import { createHash } from "node:crypto";
import { stringify } from "../../../text/json.js";
import type { FileChange, Image } from "../../../transcript/blocks.js";
import { asFields, asText, type Fields } from "../../../transcript/values.js";
import type { ReaderContext } from "../../shared/format.js";
import { imagesIn, partsOf, textIn } from "../../shared/message-parts.js";
import { reportPart, writeReplyPart } from "../../shared/reply-part.js";
import type { Tools } from "../../shared/tool-spec.js";
import { reportOtherParts } from "../../shared/unknown-values.js";
import type { Writer } from "../../shared/writer.js";
import { savedText } from "./file-texts.js";
import { ENVIRONMENT } from "./makers.js";
import { NOT_RUN, outcomeOf } from "./outcome.js";
import { headedResult, isApproval, sourceOf, wordsIn, wordsInResult } from "./user-text.js";
import { piecesOf } from "./xml-calls.js";

/** The tools by which the model talks to the user, with the field that has its words. */
const SPOKEN = new Map([
  ["attempt_completion", "result"],
  ["plan_mode_respond", "response"],
  ["plan_mode_response", "response"],
  ["act_mode_respond", "response"],
]);
const CUT_SHORT = /\[Response interrupted by ([^\]\n]*)\]\s*$/;
const RESUMED = /^\s*(\[TASK RESUMPTION\]|New instructions for task continuation)/;
/** Texts that are never a result. */
const REMINDER = /^\s*(# (task_progress|todo list)|\[ERROR\] You did not|<task>|<explicit_instructions)/i;

const hashOf = (text: string) => createHash("sha1").update(text).digest("hex").slice(0, 14);

interface OpenCall {
  /** Calls in XML have none. */
  loggedId?: string;
  /** The writer's. */
  id: string;
  name: string;
  input: Fields;
}

/** What only the files around a history can give. */
interface Surroundings {
  /** Reads the subtask that was given this message, below the call. */
  delegate?(message: string, callId: string): void;
  /** Whether there was no such file before the task wrote it. */
  isNewFile?(path: string): boolean | undefined;
}

interface Result {
  call: OpenCall | undefined;
  /** The tool's, as its heading has it. */
  name?: string;
  text: string;
  images?: Image[];
  isFlagged?: boolean;
}

/** A task's messages, as blocks. Results seldom name their call, so they are paired by the tool's name and by order. */
export class Conversation {
  /** For calls, once a task has been resumed in another folder. */
  cwd: string | undefined;
  private open: OpenCall[] = [];
  /** Sets its ids apart from other tasks'. It is made from the first message, which has the time in it. */
  private mark = "";
  private replyCount = 0;
  /** How often each call without an id has been made. */
  private readonly repeats = new Map<string, number>();

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly tools: Tools,
    private readonly surroundings: Surroundings = {},
  ) {}

  write(message: Fields): void {
    this.mark ||= hashOf(textIn(message.content).replace(/\s/g, ""));
    if (message.isSummary || message.isTruncationMarker) {
      this.writer.block({ kind: "compaction" });
      this.writer.injected("summary", textIn(message.content));
    } else if (message.role === "assistant") {
      this.writeReply(message);
    } else {
      this.writeUser(partsOf(message.content));
    }
  }

  /** An answer to the user is whole without a result, which it gets only if the user goes on. */
  finish(): void {
    this.close(({ name }) => SPOKEN.has(name), "ok");
  }

  private writeReply({ content, reasoning_content }: Fields): void {
    this.finish();
    this.open = [];
    this.writer.responseId = `${this.mark}-${++this.replyCount}`;
    const parts = partsOf(content);
    const isNative = parts.some(({ type }) => type === "tool_use");
    if (!parts.some(({ type }) => type === "reasoning")) this.writer.reply("thinking", reasoning_content);
    for (const part of parts) {
      if (part.type === "tool_use")
        this.writeCall(asText(part.name) ?? "unknown", asFields(part.input), asText(part.id));
      else if (part.type === "text") this.writeText(asText(part.text) ?? "", isNative);
      else if (part.type !== "thoughtSignature") writeReplyPart(this.writer, part, this.context);
    }
  }

  private writeText(text: string, isNative: boolean): void {
    const cut = CUT_SHORT.exec(text);
    const wasAnswered = cut?.[1]?.startsWith("a tool use result") === true;
    const isTool = (name: string) => !isNative && Object.hasOwn(this.tools, name);
    for (const piece of piecesOf(text.slice(0, cut?.index), isTool, wasAnswered)) {
      if (piece.kind === "call") this.writeCall(piece.name, piece.input);
      else if (piece.text === "Failure: I did not provide a response.")
        this.writer.block({ kind: "api_error", text: "The model gave no response" });
      else this.writer.reply(piece.kind, piece.text);
    }
    if (cut?.[1] === "user") this.writer.block({ kind: "interrupt" });
  }

  private writeCall(name: string, input: Fields, loggedId?: string): void {
    const brief = name === "new_task" ? asText(input.message) : undefined;
    const id = loggedId ?? this.newCallId(name, input);
    const callId = this.writer.call(name, input, { id, cwd: this.cwd, delegates: brief ? true : undefined });
    this.open.push({ loggedId, id, name, input });
    this.writer.reply("text", SPOKEN.has(name) && input[SPOKEN.get(name) ?? ""]);
    if (brief) this.surroundings.delegate?.(brief, callId);
  }

  /** It is the same in a copy of the task, even one that leaves out some messages. */
  private newCallId(name: string, input: Fields): string {
    const hash = hashOf(stringify([this.mark, name, input]));
    const count = (this.repeats.get(hash) ?? 0) + 1;
    this.repeats.set(hash, count);
    return `call-${hash}-${count}`;
  }

  private writeUser(parts: Fields[]): void {
    const results: Result[] = [];
    const texts: string[] = [];
    const images: Image[] = [];
    /** The result that the part before began or went on with. */
    let last: Result | undefined;
    const headings = new Set(parts.map(({ text }) => headedResult(asText(text) ?? "")?.name));
    for (const part of parts) {
      const text = asText(part.text) ?? "";
      const result =
        part.type === "tool_result"
          ? this.nativeResult(part)
          : this.textResult(text, results.length + texts.length === 0, headings);
      if (result) {
        results.push(result);
        last = result;
      } else if (part.type === "image") {
        if (last) last.images = [...(last.images ?? []), ...(imagesIn([part]) ?? [])];
        else images.push(...(imagesIn([part]) ?? []));
      } else if (part.type !== "text") {
        reportPart(part, this.context);
      } else if (last?.text === "" && !text.startsWith(ENVIRONMENT)) {
        last.text = text;
      } else {
        texts.push(text);
        last = undefined;
      }
    }
    const words = results.map(({ call, name = call?.name, text }) =>
      name === "ask_followup_question" ? "" : wordsInResult(text, name),
    );
    results.forEach((result, at) => {
      this.writeResult(result, results[at + 1]);
    });
    this.finish();
    if (texts.some((text) => RESUMED.test(text))) this.close(() => true, "cancelled");
    for (const text of words) this.writer.prompt(text ?? "");
    this.writeTexts(texts, images);
  }

  private nativeResult({ tool_use_id, content, is_error }: Fields): Result {
    const text = textIn(content);
    reportOtherParts(this.context, content);
    const call = this.take(({ loggedId }) => loggedId === tool_use_id);
    return { call, text: headedResult(text)?.body ?? text, images: imagesIn(content), isFlagged: is_error === true };
  }

  /** `headings` are the tools that the message has headed results of. What the user said can come before those. */
  private textResult(text: string, isFirst: boolean, headings: Set<unknown>): Result | undefined {
    const headed = headedResult(text);
    if (headed) return { call: this.take(({ name }) => name === headed.name), name: headed.name, text: headed.body };
    // A result with a picture has no heading.
    const isBare =
      isFirst && text !== "" && !text.startsWith(ENVIRONMENT) && !RESUMED.test(text) && !REMINDER.test(text);
    const mayBeBare = ({ name }: OpenCall) => !SPOKEN.has(name) && !(headings.has(name) && wordsInResult(text));
    const call = isBare ? this.take(mayBeBare) : NOT_RUN.test(text.slice(0, 2000)) ? this.take(() => true) : undefined;
    return call && { call, text };
  }

  private take(fits: (call: OpenCall) => boolean): OpenCall | undefined {
    const at = this.open.findIndex(fits);
    return at < 0 ? undefined : this.open.splice(at, 1)[0];
  }

  private writeResult({ call, name, text, images, isFlagged = false }: Result, next: Result | undefined): void {
    if (call && next && !next.call && next.name === call.name && isApproval(text)) {
      next.call = call;
      return;
    }
    // Roo Code can answer a call twice, as it does for an error and for a subtask.
    if (!call) {
      if (!wordsInResult(text, name)) this.writer.injected("result", text);
      return;
    }
    const own = text.startsWith("{") && isApproval(text) ? text.replace(/^.*\n\n/, "") : text;
    const outcome = outcomeOf(call.name, call.input, own, isFlagged);
    if (call.name === "write_to_file" && outcome.status === "ok") outcome.changes = this.written(call.input, own);
    const isOk = outcome.status === "ok";
    // What the user said to it follows as a prompt.
    this.writer.result(call.id, { ...outcome, images, ...(isOk && SPOKEN.has(call.name) && { output: "" }) });
    if (
      isOk &&
      (call.name === "summarize_task" || (call.name === "condense" && text.startsWith("The user has accepted")))
    )
      this.writer.block({ kind: "compaction", trigger: call.name === "condense" ? "manual" : "auto" });
  }

  private written({ path, absolutePath = path }: Fields, result: string): FileChange[] | undefined {
    const [file, content] = [asText(absolutePath), savedText(result)];
    const isNew = file && content !== undefined ? this.surroundings.isNewFile?.(file) : undefined;
    if (!file || isNew === undefined) return undefined;
    return [isNew ? { path: file, action: "create", content } : { path: file, action: "update", after: content }];
  }

  /** The user's words come first, so that what the agent added is in their turn. */
  private writeTexts(texts: string[], images: Image[]): void {
    const split = texts.map((text) => {
      const isOwn = text.startsWith(ENVIRONMENT) || /^\s*(# |\[ERROR\]|Files attached|<file_content)/.test(text);
      return (isOwn ? undefined : wordsIn(text)) ?? { words: wordsInResult(text) ?? "", rest: text };
    });
    const words = split.flatMap((each) => each.words || []).join("\n\n");
    this.writer.prompt(words, { images });
    for (const { rest } of split) this.writer.injected(sourceOf(rest), rest);
  }

  private close(fits: (call: OpenCall) => boolean, status: "ok" | "cancelled"): void {
    for (const { id } of this.open.filter(fits)) this.writer.result(id, { status, result: "" });
    this.open = this.open.filter((call) => !fits(call));
  }
}
