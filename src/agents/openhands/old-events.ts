// The actions and observations of version 0. An observation names its action as its `cause`.
import type { Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { digest, isOwnId, writeTask } from "../shared/evaluation-runs.js";
import type { ReaderContext } from "../shared/format.js";
import { addTokens, noTokens, responseTokens, tokensBeyond } from "../shared/litellm-usage.js";
import { parseArguments } from "../shared/message-parts.js";
import { checkKnown } from "../shared/unknown-values.js";
import { commandEnd, type Writer } from "../shared/writer.js";
import { imagesAt, writeCondensation } from "./events.js";
import { recordedChange, terminalEnd } from "./outcome.js";
import { tokensIn } from "./usage.js";

/** The tool for each action, where the model's own call is not kept. */
const TOOLS = new Map<unknown, string>(
  Object.entries({
    run: "execute_bash",
    run_ipython: "execute_ipython_cell",
    read: "read_file",
    write: "write_file",
    edit: "str_replace_editor",
    browse: "web_read",
    browse_interactive: "browser",
    delegate: "delegate",
    think: "think",
    task_tracking: "task_tracker",
  }),
);
const SILENT = new Set<unknown>([
  "null",
  "change_agent_state",
  "recall",
  "condensation_request",
  "loop_recovery",
  "start",
  "initialize",
]);
const OBSERVATIONS =
  `run run_ipython read write edit browse delegate think task_tracking mcp download chat message success
  error user_rejected condense recall loop_detection`.split(/\s+/);
const NUDGE = /^Please continue working on the task on whatever approach/;

export class OldEvents {
  /** The ids of the calls that await a result, by the ids of their actions. */
  private readonly open = new Map<unknown, string>();
  /** The id of the latest action of each type. */
  private readonly latest = new Map<unknown, unknown>();
  private readonly billed = new Set<string>();
  private readonly counted = noTokens();
  private hasFolder = false;
  private ownCommand: unknown;
  private total: Fields = {};
  private model: string | undefined;

  /** `key` tells the conversation from others. */
  constructor(
    private readonly writer: Writer,
    private readonly context: ReaderContext,
    private readonly key: string,
  ) {}

  read(event: Fields): void {
    this.writer.responseId = undefined;
    if (typeof event.action === "string") this.readAction(event, asFields(event.args));
    else this.readObservation(event, asFields(event.extras));
    if (event.llm_metrics) this.total = asFields(asFields(event.llm_metrics).accumulated_token_usage);
  }

  /** Only a response that calls a tool is kept. The others are in the running total. */
  flush(): void {
    const total = tokensIn(this.total);
    const rest = total && tokensBeyond(total, this.counted);
    if (rest)
      this.writer.usage({ id: `openhands ${this.key}`, responseId: undefined, model: this.model, ...rest, sum: {} });
  }

  private readAction(event: Fields, args: Fields): void {
    const { writer } = this;
    const { action, source } = event;
    const text = asText(args.content) ?? "";
    if (action === "system") writer.injected("system prompt", text);
    else if (action === "condensation") writeCondensation(writer, args.summary);
    else if (action === "message" && source === "agent") writer.reply("text", text);
    else if (action === "message" && (source !== "user" || NUDGE.test(text))) writer.injected("harness", text);
    else if (action === "message") writeTask(writer, text, { images: imagesAt(args.image_urls ?? args.images_urls) });
    else if (
      action === "change_agent_state" &&
      source === "user" &&
      /^(stopped|paused)$/.test(asText(args.agent_state) ?? "")
    )
      writer.block({ kind: "interrupt" });
    else if (SILENT.has(action)) return;
    else if (source === "agent") this.readCall(event, args);
    else if (action === "run" && source === "user" && args.hidden !== true) {
      writer.block({ kind: "command", text: `!${asText(args.command) ?? ""}` });
      this.ownCommand = event.id;
    } else if (!TOOLS.has(action)) this.context.unknown(action);
  }

  private readCall(event: Fields, { thought, ...args }: Fields): void {
    const { writer } = this;
    const { action } = event;
    const { function_name, tool_call_id, model_response } = asFields(event.tool_call_metadata);
    const response = asFields(model_response);
    const message = asFields(asFieldsList(response.choices)[0]?.message);
    const responseId = asText(response.id) ?? "";
    const isEnd = action === "finish" || action === "reject";
    const name = asText(function_name) ?? (action === "call_tool_mcp" ? asText(args.name) : TOOLS.get(action));
    if (!name && !isEnd) {
      this.context.unknown(action, "conversation");
      return;
    }

    writer.responseId = isOwnId(responseId) ? responseId : digest(this.key, model_response ?? event.id);
    const isNew = !this.billed.has(writer.responseId);
    this.billed.add(writer.responseId);
    if (isNew) writer.reply("thinking", message.reasoning_content);
    writer.reply("text", action === "think" ? isNew && message.content : thought);

    if (name) {
      const called = asFieldsList(message.tool_calls).find(({ id }) => id === tool_call_id);
      const input = parseArguments(asFields(called?.function).arguments) ?? (action === "think" ? { thought } : args);
      // Without function calling, the ids only count up.
      const id = isOwnId(asText(tool_call_id) ?? "")
        ? String(tool_call_id)
        : digest(this.key, event.id, event.timestamp);
      writer.call(name, input, { id });
      if (isEnd) writer.result(id, { status: "ok", result: "" });
      else this.open.set(event.id, id);
      this.latest.set(action, event.id);
    }
    if (isEnd) writer.reply("text", args.final_thought ?? asFields(args.outputs).content);
    const tokens = isNew ? responseTokens(response.usage) : undefined;
    if (!tokens) return;
    this.model = asText(response.model);
    addTokens(this.counted, tokens);
    writer.usage({ id: writer.responseId, model: this.model, ...tokens });
  }

  private readObservation(event: Fields, extras: Fields): void {
    const { writer } = this;
    const { observation, cause } = event;
    const text = asText(event.content) ?? "";
    if (observation === "null" || observation === "agent_state_changed") {
      this.readState(extras);
      return;
    }
    // A delegate's end, and in early versions any observation, names no cause.
    const action = cause ?? this.latest.get(observation);
    const callId = this.open.get(action);
    this.open.delete(action);
    const isKnown = checkKnown(this.context, "observation", observation, OBSERVATIONS);
    if (callId)
      writer.result(callId, isKnown ? this.outcomeOf(observation, text, extras) : commandEnd(text, undefined));
    else if (observation === "error") writer.block({ kind: "notice", level: "error", text });
    else if (observation === "condense") writeCondensation(writer, text);
    else if (observation === "recall") this.readRecall(extras);
    else if (cause !== undefined && cause === this.ownCommand)
      writer.block({ kind: "command_output", text, failed: terminalEnd(text, extras).status !== "ok" || undefined });
  }

  private readState({ agent_state, reason }: Fields): void {
    if (agent_state === "error")
      this.writer.block({ kind: "api_error", text: asText(reason) ?? "The agent stopped with an error" });
  }

  private readRecall({ repo_instructions, microagent_knowledge, working_dir, repo_directory }: Fields): void {
    const cwd = asText(working_dir) ?? asText(repo_directory);
    if (cwd) this.writer.session({ cwd });
    this.hasFolder ||= cwd !== undefined;
    const texts = [repo_instructions, ...asFieldsList(microagent_knowledge).map(({ content }) => content)];
    this.writer.injected("microagents", texts.filter(asText).join("\n\n"));
  }

  /** Early versions name the folder only after each command. */
  private noteFolder({ command, metadata }: Fields): void {
    const hasMoved = /\bcd /.test(asText(command) ?? "");
    if (!this.hasFolder && !hasMoved) this.writer.session({ cwd: asText(asFields(metadata).working_dir) });
    this.hasFolder = true;
  }

  private outcomeOf(observation: unknown, content: string, extras: Fields): Outcome {
    const result = asText(extras.formatted_output_and_error) ?? content;
    if (observation === "run") {
      this.noteFolder(extras);
      return terminalEnd(result, extras);
    }
    if (observation === "user_rejected") return { status: "denied", result };
    if (observation === "error" || extras.error === true || result.startsWith("ERROR:"))
      return { status: "error", result };
    // A cell's exception is only a part of its output.
    const exitUnknown = observation === "run_ipython" || undefined;
    return { status: "ok", result, exitUnknown, changes: recordedChange(extras, this.context.needs) };
  }
}
