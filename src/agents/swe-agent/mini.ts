// mini-swe-agent: a list of chat messages, bare or in a document with the run's settings.
import type { Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { digest, isOwnId, writeTask } from "../shared/evaluation-runs.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { responseTokens } from "../shared/litellm-usage.js";
import { imagesIn, textIn } from "../shared/message-parts.js";
import { reportOtherParts } from "../shared/unknown-values.js";
import { commandEnd, isoTime, Writer } from "../shared/writer.js";
import { replyIn } from "./mini-reply.js";
import { miniOutcomeOf } from "./outcome.js";
import { runId, writeExit } from "./run.js";

const SUBMITS = /COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT/;
const TIMED_OUT = /^The last command <command>.*<\/command> timed out/s;
const REJECTED = /^Commands? not executed\b/;
const TYPED = /^(Interrupted by user|The user added a new task): /;

const NOTHING_TYPED = "Temporary interruption caught.";

export const createReader = (context: ReaderContext): Reader => new MiniReader(context);

/** With the Responses API, the message is the response itself. */
const responseOf = (message: Fields) => ("usage" in message ? message : asFields(asFields(message.extra).response));

class MiniReader implements Reader {
  private readonly writer: Writer;
  private open: { id: string; command: string }[] = [];
  private model: string | undefined;
  /** Tells this run from others, where the whole of it is at hand. */
  private key: string | undefined;
  /** A document that is taken for another agent's envelope arrives in pieces: without its messages, each message, and its end. */
  private split: { messages: Fields[] } | undefined;
  private replies = 0;
  private hasTask = false;
  private awaitsOwnCommand = false;

  constructor(private readonly context: ReaderContext) {
    this.writer = new Writer(context);
    this.writer.session({ agent: "swe-agent" });
  }

  read(record: Fields): void {
    const { split } = this;
    if (!Array.isArray(record.messages)) {
      if (split) split.messages.push(record);
      else this.readMessage(record);
    } else if (!split && record.messages.length === 0) {
      this.split = { ...record, messages: [] };
    } else {
      this.split = undefined;
      this.readRun(split ? { ...record, messages: split.messages } : record);
    }
  }

  end(): void {
    if (this.split) this.readRun(this.split);
  }

  private readRun(record: Fields): void {
    const [info, messages] = [asFields(record.info), asFieldsList(record.messages)];
    const { model, environment } = asFields(info.config);
    const billed = messages.find((message) => responseOf(message).usage);
    const isFirst = this.key === undefined;
    this.key = digest(billed ?? messages.find(({ extra }) => asFields(extra).timestamp) ?? messages);
    this.model = asText(asFields(model).model_name);
    this.hasTask = false;
    const id = runId(record, this.context.address, this.key);
    // A version says that tokens are to be expected, and the first ones kept none.
    const version = billed && asText(info.mini_version);
    if (isFirst) this.writer.session({ id, version, cwd: asText(asFields(environment).cwd) });
    // Only replies and results have times.
    this.writer.time = isoTime(billed && (responseOf(billed).created ?? asFields(billed.extra).timestamp));
    for (const message of messages) {
      this.context.attribute?.(message);
      this.readMessage(message);
    }
    if (messages.at(-1)?.role !== "exit") writeExit(this.writer, info.exit_status);
  }

  private readMessage(message: Fields): void {
    const { writer } = this;
    const { role, type, content } = message;
    const [extra, response] = [asFields(message.extra), responseOf(message)];
    writer.time = isoTime(extra.timestamp ?? response.created) ?? writer.time;
    const isReply = role === "assistant" || Array.isArray(message.output);
    reportOtherParts(this.context, content);
    if (isReply || response.usage) this.startResponse(response);
    if (isReply) this.readReply(message);
    else if (role === "system") writer.injected("system prompt", textIn(content));
    else if (role === "exit") this.readExit(textIn(content), extra);
    else if (role === "user" || role === "tool" || type === "function_call_output") this.readAnswer(message, extra);
    else this.context.unknown(role ?? type);

    // A reply in the wrong format is dropped, and its usage stays with the complaint.
    const tokens = responseTokens(response.usage);
    const model = asText(response.model) ?? this.model;
    const recordedCost = asNumber(extra.cost) || undefined;
    if (tokens && writer.responseId) writer.usage({ id: writer.responseId, model, ...tokens, recordedCost });
  }

  private startResponse(response: Fields): void {
    const id = asText(response.id) ?? "";
    this.replies++;
    this.writer.responseId = isOwnId(id) ? id : `${this.key ?? digest(response)}-${this.replies}`;
  }

  private readReply(message: Fields): void {
    const { writer } = this;
    const { thinking, text, commands } = replyIn(message);
    writer.reply("thinking", thinking);
    // Its last words come last, or the run would seem to stop in mid-work.
    const handsIn = commands.some(({ command }) => SUBMITS.test(command));
    if (!handsIn) writer.reply("text", text);
    this.open = commands.map(({ id, command }, at) => ({ id: id ?? this.callId(at), command }));
    for (const { id, command } of this.open) writer.call("bash", { command }, { id });
    if (handsIn) writer.reply("text", text);
  }

  /** Each is used once, so that a call which got no result does not take the next one's. */
  private callId(position: number): string {
    return `${this.key ?? "step"}-${this.replies}-${position + 1}`;
  }

  private readAnswer(message: Fields, extra: Fields): void {
    const { writer } = this;
    const text = textIn(message.content ?? message.output);
    const reported = miniOutcomeOf(text, extra);
    const [typed] = TYPED.exec(text) ?? [];
    const ownCommand = asText(asFieldsList(extra.actions)[0]?.command);
    if (ownCommand) writer.block({ kind: "command", text: `!${ownCommand}` });
    else if (this.awaitsOwnCommand && reported)
      writer.block({
        kind: "command_output",
        text: reported.output ?? text,
        failed: reported.status !== "ok" || undefined,
      });
    else if (typed) this.readTyped(text.slice(typed.length), typed.startsWith("Interrupted"));
    else if (this.open.length > 0)
      this.answer(reported ?? unreportedEnd(text), message.tool_call_id ?? message.call_id);
    else if (this.hasTask) writer.injected(asText(extra.interrupt_type) ?? "harness", text);
    else writeTask(writer, text, { images: imagesIn(message.content) });
    this.hasTask = true;
    this.awaitsOwnCommand = ownCommand !== undefined;
  }

  private readTyped(text: string, interrupts: boolean): void {
    // It asks for a new task when the last one is handed in.
    while (this.open.length > 0) this.answer(interrupts ? { status: "cancelled", result: "" } : commandEnd("", 0));
    if (interrupts) this.writer.block({ kind: "interrupt" });
    if (text !== NOTHING_TYPED) this.writer.prompt(text);
  }

  private readExit(text: string, { exit_status: status, traceback }: Fields): void {
    const submitting = status === "Submitted" ? this.open.find(({ command }) => SUBMITS.test(command)) : undefined;
    // Only a command that succeeds can hand in.
    if (submitting) this.answer(commandEnd(text, 0), submitting.id);
    writeExit(this.writer, status, asText(traceback));
  }

  /** Without an id, it is for the earliest call. */
  private answer(outcome: Outcome, callId?: unknown): void {
    const position = this.open.findIndex(({ id }) => id === callId);
    const [call] = this.open.splice(Math.max(0, position), 1);
    this.writer.result(call?.id, outcome);
  }
}

/** Version 1 has no report on a command that did not end, nor on the one that hands in. */
function unreportedEnd(result: string): Outcome {
  if (TIMED_OUT.test(result)) return { status: "error", result };
  return REJECTED.test(result) ? { status: "denied", result } : commandEnd(result, undefined);
}
