// The events of the SDK, which is version 1.
import type { Image, Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asList, asText, type Fields, isFields } from "../../transcript/values.js";
import { writeTask } from "../shared/evaluation-runs.js";
import type { ReaderContext } from "../shared/format.js";
import { imagesIn, parseArguments, textIn } from "../shared/message-parts.js";
import { reportOtherParts } from "../shared/unknown-values.js";
import type { Writer } from "../shared/writer.js";
import { recordedChange, terminalEnd } from "./outcome.js";

/** What the agent says in the user's name, with no other sign of that. */
const NUDGE =
  /^(The task appears incomplete \(iteration \d|Your last response did not include a function call|Your previous response was blocked)/;
const FOLDER = /^Your current working directory is: (.+)$/m;
const SILENT = new Set<unknown>([
  "ConversationStateUpdateEvent",
  "CondensationRequest",
  "CondensationSummaryEvent",
  "LLMCompletionLogEvent",
  "StreamingDeltaEvent",
  "TokenEvent",
]);

export const imagesAt = (urls: unknown): Image[] | undefined =>
  imagesIn(asList(urls).map((url) => ({ type: "image_url", image_url: url })));
const imagesOf = (content: unknown) => imagesAt(asFieldsList(content).flatMap(({ image_urls }) => asList(image_urls)));

/** One conversation's, or one subagent's. */
export class Events {
  /** The prompts that the conversation has now, and how many of them it had at each event. */
  private readonly prompts: (string | undefined)[] = [];
  private readonly promptsAt = new Map<unknown, number>();

  constructor(
    readonly writer: Writer,
    private readonly context: ReaderContext,
    /** The calls that handed out tasks, by the text of each. */
    private readonly delegations: Map<string, string>,
  ) {}

  read(event: Fields): void {
    const { writer } = this;
    const { kind } = event;
    const callId = asText(event.tool_call_id);
    writer.responseId = asText(event.llm_response_id);
    if (kind === "MessageEvent") this.readMessage(event);
    else if (kind === "ActionEvent") this.readAction(event);
    else if (kind === "ObservationEvent") this.readObservation(callId, asFields(event.observation));
    else if (kind === "AgentErrorEvent") writer.result(callId, { status: "error", result: asText(event.error) ?? "" });
    else if (kind === "UserRejectObservation")
      writer.result(callId, { status: "denied", result: asText(event.rejection_reason) ?? "" });
    else if (kind === "SystemPromptEvent") this.readSystemPrompt(event);
    else if (kind === "Condensation") writeCondensation(writer, event.summary);
    else if (kind === "PauseEvent" || kind === "InterruptEvent") writer.block({ kind: "interrupt" });
    else if (kind === "ConversationErrorEvent" || kind === "ServerErrorEvent")
      writer.block({ kind: "api_error", text: [event.code, event.detail].filter(asText).join(": ") });
    else if (kind === "HookExecutionEvent") this.readHook(event);
    else if (kind === "ACPToolCallEvent") this.readGuestCall(event);
    else if (!SILENT.has(kind)) this.context.unknown(kind);
    writer.injected("extended context", textIn(event.extended_content));
    this.promptsAt.set(event.id, this.prompts.length);
  }

  private readSystemPrompt({ system_prompt, dynamic_context }: Fields): void {
    const text = textIn([system_prompt, dynamic_context]);
    const cwd = FOLDER.exec(text)?.[1];
    if (cwd && this.writer.parentId === undefined) this.writer.session({ cwd });
    this.writer.injected("system prompt", text);
  }

  private readMessage({ id, source, llm_message, parent_id }: Fields): void {
    const { writer } = this;
    const message = asFields(llm_message);
    const text = textIn(message.content);
    reportOtherParts(this.context, message.content);
    if (source === "agent") {
      this.readThinking(message);
      writer.reply("text", text);
    } else if (source !== "user" || NUDGE.test(text)) {
      writer.injected("harness", text);
    } else {
      const abandoned = this.prompts.splice(this.promptsAt.get(parent_id) ?? this.prompts.length);
      if (abandoned.length > 0) writer.block({ kind: "rewind", targetId: abandoned[0] });
      this.prompts.push(asText(id));
      writeTask(writer, text, { id: asText(id), images: imagesOf(message.content) });
    }
  }

  private readThinking({ reasoning_content, thinking_blocks, responses_reasoning_item }: Fields): void {
    const blocks = asFieldsList(thinking_blocks).map(({ thinking }) => thinking);
    const parts = [...blocks, ...asList(asFields(responses_reasoning_item).summary)];
    this.writer.reply("thinking", asText(reasoning_content) ?? parts.filter(asText).join("\n"));
  }

  private readAction(event: Fields): void {
    const { writer } = this;
    const { kind: _, ...action } = asFields(event.action);
    const call = asFields(event.tool_call);
    const input = parseArguments(call.arguments ?? asFields(call.function).arguments) ?? action;
    const name = event.tool_name;
    const tasks = name === "task" ? [action.prompt] : name === "delegate" ? Object.values(asFields(action.tasks)) : [];
    this.readThinking(event);
    reportOtherParts(this.context, event.thought);
    writer.reply("text", textIn(event.thought));
    const id = writer.call(name, input, { id: asText(event.tool_call_id), delegates: tasks.length > 0 || undefined });
    for (const task of tasks) if (typeof task === "string") this.delegations.set(task, id);
  }

  private readObservation(callId: string | undefined, observation: Fields): void {
    reportOtherParts(this.context, observation.content);
    const outcome = this.outcomeOf(observation);
    const isLastWord = observation.kind === "FinishObservation" && outcome.status === "ok";
    this.writer.result(callId, isLastWord ? { ...outcome, output: "" } : outcome);
    if (isLastWord) this.writer.reply("text", outcome.result);
  }

  private outcomeOf(observation: Fields): Outcome {
    const { content, output, message, error, is_error } = observation;
    const result = textIn(content ?? output ?? message) || (asText(error) ?? "");
    const hasFailed = is_error === true || asText(error) !== undefined;
    if (isFields(observation.metadata) && "command" in observation) {
      const end = terminalEnd(result, observation);
      return hasFailed ? { ...end, status: "error", exitUnknown: undefined } : end;
    }
    if (hasFailed) return { status: "error", result };
    const changes = recordedChange(observation, this.context.needs);
    return { status: "ok", result, images: imagesOf(content), changes };
  }

  private readHook({ hook_event_type, success, blocked, reason, error, stderr }: Fields): void {
    if (success !== false && blocked !== true) return;
    const text = `${asText(hook_event_type) ?? "A"} hook ${blocked === true ? "blocked" : "failed"}`;
    this.writer.block({
      kind: "notice",
      level: "warning",
      text,
      detail: [reason, error, stderr].map(asText).find(Boolean),
    });
  }

  /** Another agent's call, which is reported again at each change. Only its end is taken. */
  private readGuestCall({ tool_call_id, status, tool_kind, title, raw_input, raw_output, is_error }: Fields): void {
    if (status !== "completed" && status !== "failed") return;
    const id = asText(tool_call_id);
    this.writer.call(
      tool_kind === "execute" ? "terminal" : (tool_kind ?? title),
      { summary: title, ...asFields(raw_input) },
      { id },
    );
    const hasFailed = status === "failed" || is_error === true;
    this.writer.result(id, { status: hasFailed ? "error" : "ok", result: textIn(raw_output) });
  }
}

export function writeCondensation(writer: Writer, summary: unknown): void {
  writer.block({ kind: "compaction" });
  writer.injected("summary", asText(summary) ?? "");
}
