import { asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import type { ReaderContext } from "../shared/format.js";
import { checkKnown } from "../shared/unknown-values.js";
import { isoTime, type Writer } from "../shared/writer.js";
import { hasRequest, messageIn, writeCheckpoint, writeInput, writeMessage } from "./asides.js";
import { callIn, type LoggedCall } from "./call.js";
import { hasTimes, outcomeOf, withoutTimes } from "./outcome.js";
import { indexOf, StepOrder } from "./step-order.js";

const CONTEXT_TYPES = /^(EPHEMERAL_MESSAGE|CONVERSATION_HISTORY|KNOWLEDGE_\w+|DIRECTORY_RULES)$/;
const RESULT_TYPES =
  /^(GENERIC|RUN_COMMAND|CODE_ACTION|VIEW_FILE|LIST_DIRECTORY|GREP_SEARCH|SEARCH_WEB|ASK_QUESTION|INVOKE_SUBAGENT)$/;
const STATUSES = [undefined, "DONE", "RUNNING", "ERROR", "CANCELED", "INTERRUPTED"];

export interface CallWatcher {
  called(call: LoggedCall): void;
  spokeWith(conversationId: string): void;
  /** `text` names the conversations that the call started. */
  delegated(callId: string, text: string): void;
}

/** The steps of one conversation. */
export class Thread {
  private readonly order = new StepOrder((step) => this.write(step));
  /** The latest reply's calls, by the index of the step that is to answer each. */
  private readonly open = new Map<number, LoggedCall & { id: string }>();
  private readonly prompts: { index: number; id: string }[] = [];
  private latestIndex = -1;
  private count = 0;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly watcher: CallWatcher,
    private readonly conversationId = "",
  ) {}

  read(record: Fields): void {
    if (typeof record.step_index === "number") this.order.push(record);
    else this.context.unknown(record.type);
  }

  /** A result stays back until its call has come. */
  pause(): void {
    this.order.release((first) => !isResult(first) || this.open.has(indexOf(first)));
  }

  end(): void {
    this.order.flush();
  }

  /** Nothing in a log has an id, and step numbers repeat after a rewind. */
  private newId(): string {
    return `${this.conversationId.slice(0, 8)}-${++this.count}`;
  }

  private write(step: Fields): void {
    const { writer } = this;
    const [type, content] = [asText(step.type) ?? "", withoutTimes(step.content)];
    this.context.attribute?.(step);
    writer.time = isoTime(step.created_at);
    if (type === "USER_INPUT") this.writePrompt(indexOf(step), content);
    else if (type === "PLANNER_RESPONSE") this.writeReply(step);
    else if (type === "ERROR_MESSAGE") this.writeError(step, content);
    else if (type === "SYSTEM_MESSAGE") this.writeMessage(indexOf(step), content);
    else if (type === "CHECKPOINT") writeCheckpoint(writer, content);
    else if (CONTEXT_TYPES.test(type)) writer.injected(type.toLowerCase(), content);
    else if (isResult(step)) this.writeResult(step);
    // The user's own edits, views and commands, of which the model is told.
    else if ((step.source === "USER_EXPLICIT" || step.source === "USER_IMPLICIT") && !hasRequest(content))
      writer.injected("user_action", content);
    else this.context.unknown(step.type);
    this.latestIndex = type === "USER_INPUT" ? indexOf(step) : Math.max(this.latestIndex, indexOf(step));
  }

  private writePrompt(index: number, content: string): void {
    let targetId: string | undefined;
    while ((this.prompts.at(-1)?.index ?? -1) >= index && this.prompts.length > 0) targetId = this.prompts.pop()?.id;
    if (index <= this.latestIndex) this.writer.block({ kind: "rewind", targetId });
    const id = this.newId();
    this.prompts.push({ index, id });
    this.open.clear();
    writeInput(this.writer, id, content);
  }

  /** A subagent's conversation can begin with one from its parent. */
  private writeMessage(index: number, content: string): void {
    const { sender, body } = messageIn(content);
    if (index === 0 && sender) {
      this.watcher.spokeWith(sender);
      this.writer.prompt(body);
    } else {
      writeMessage(this.writer, body);
    }
  }

  private writeReply(step: Fields): void {
    const { writer } = this;
    writer.responseId = this.newId();
    writer.reply("thinking", asText(step.thinking)?.trim());
    writer.reply("text", step.content);
    this.open.clear();
    for (const [at, call] of asFieldsList(step.tool_calls).map(callIn).entries()) {
      const delegates = call.name === "invoke_subagent" || undefined;
      const id = writer.call(call.name, call.input, { id: this.newId(), delegates });
      this.open.set(indexOf(step) + 1 + at, { ...call, id });
      this.watcher.called(call);
    }
    const [inputTokens, outputTokens, cacheReadTokens] = ["input", "output", "cache_read"].map((kind) =>
      asNumber(step[`${kind}_tokens`]),
    );
    if (!inputTokens && !outputTokens) return;
    // A fork has the same steps under another conversation's id.
    const id = ["antigravity", writer.time, indexOf(step), inputTokens, cacheReadTokens, outputTokens].join(" ");
    const model = asText(step.model)?.replace(/-(minimal|low|medium|x?high)$/, "");
    writer.usage({ id, model, inputTokens, outputTokens, cacheReadTokens });
  }

  private writeError(step: Fields, content: string): void {
    if (this.open.has(indexOf(step)) && /tool call/.test(content)) this.writeResult(step);
    else this.writer.block({ kind: "api_error", text: asText(step.error) ?? content.replace(/^Error: /, "") });
  }

  private writeResult(step: Fields): void {
    // Another step can take a number between a call and its result.
    const index = this.open.has(indexOf(step)) ? indexOf(step) : this.open.keys().next().value;
    const call = index === undefined ? undefined : this.open.get(index);
    this.open.delete(index ?? -1);
    // Each tool can have a type of its own, so only its looks tell that a step of a new type is no result.
    const looksLikeResult = call || hasTimes(step.content) || RESULT_TYPES.test(asText(step.type) ?? "");
    if (step.tool_calls || !looksLikeResult) this.context.unknown(step.type, "conversation");
    const outcome = outcomeOf(step, call, this.context.needs === "contents");
    if (!checkKnown(this.context, "status", step.status, STATUSES)) outcome.exitUnknown = true;
    if (call?.name === "invoke_subagent") this.watcher.delegated(call.id, outcome.result);
    if (call) this.writer.result(call.id, outcome);
    else this.writer.block({ kind: "tool_result", callId: this.newId(), ...outcome });
  }
}

const isResult = ({ source = "MODEL", type }: Fields) => source === "MODEL" && type !== "PLANNER_RESPONSE";
