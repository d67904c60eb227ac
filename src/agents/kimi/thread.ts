import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { reportMissingCounts } from "../shared/counts.js";
import type { ReaderContext } from "../shared/format.js";
import { parseArguments, partsOf, textIn } from "../shared/message-parts.js";
import { checkKnown, reportOtherParts } from "../shared/unknown-values.js";
import { isoTime, type Writer } from "../shared/writer.js";
import { agentsNamedIn, Calls, DELEGATING, imagesOf, outcomeOf, writePart } from "./content.js";
import { ORIGINS, writeUserMessage } from "./user.js";

/** `agent.*` and `turn.prompt` repeat what `context.*` has. */
const BOOKKEEPING =
  /^(metadata|forked|(agent|config|cron|file_history|full_compaction|micro_compaction|goal|interaction|interruptionReminder|llm|mcp|permission|plan|plan_mode|plugin|profile|prompt|runtime|staleGuard|subagent|swarm_mode|task|token_counting|tools|tower_mode|turn)\.[\w.]+|context\.update_token_count)$/;

/** What a thread tells of the subagents that it starts. */
interface SubagentListener {
  adopt(agent: string, writer: Writer): void;
  readUntil(agent: string, time?: string): void;
  backedUp(agent: string, record: Fields, time: string | undefined): void;
}

/** One agent's log: the main one's, or a subagent's. */
export class Thread {
  private readonly calls: Calls;
  /** The ids that we gave the calls which can start subagents, by the log's. */
  private readonly delegations = new Map<unknown, string>();
  private readonly turns: string[] = [];
  private turnCount = 0;
  private request: Fields = {};
  private compactionSource: string | undefined;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly agent: string,
    private readonly subagents: SubagentListener,
  ) {
    this.calls = new Calls(writer);
  }

  read(record: Fields): void {
    const { writer } = this;
    writer.time = isoTime(record.time ?? record.created_at) ?? writer.time;
    switch (record.type) {
      case "context.append_message":
        this.readMessage(asFields(record.message));
        break;
      case "context.append_loop_event":
        this.readEvent(asFields(record.event));
        break;
      case "llm.request":
        this.request = record;
        break;
      case "usage.record":
        this.readUsage(record);
        break;
      case "subagent.spawned":
        this.adopt(record.parentToolCallId, asText(record.subagentId));
        break;
      case "task.terminated":
        this.readEndedTask(asFields(record.info), asText(record.outputTail));
        break;
      case "file_history.tracked":
        this.subagents.backedUp(this.agent, record, writer.time);
        break;
      case "full_compaction.begin":
        this.compactionSource = asText(record.source);
        break;
      case "context.apply_compaction":
        writer.block({
          kind: "compaction",
          trigger: this.compactionSource,
          tokensBefore: asNumber(record.tokensBefore),
        });
        writer.injected("summary", asText(record.summary) ?? textIn(asFields(record.summary).content));
        break;
      case "context.undo":
        writer.block({ kind: "rewind", targetId: this.turns.splice(-(asNumber(record.count) || 1))[0] });
        break;
      case "context.clear":
        writer.block({ kind: "notice", level: "info", text: "The conversation was cleared" });
        break;
      case "turn.cancel":
        if (record.target !== "queued") writer.block({ kind: "interrupt" });
        break;
      case "turn.ended":
        this.readTurnEnd(record);
        break;
      default:
        if (!BOOKKEEPING.test(asText(record.type) ?? "")) this.context.unknown(record.type);
    }
  }

  /** Only a session that was taken over from Kimi CLI has its replies and results as whole messages. */
  private readMessage(message: Fields): void {
    const { writer, context } = this;
    if (message.role !== "assistant") reportOtherParts(context, message.content);
    if (message.role === "assistant") {
      writer.responseId = undefined;
      for (const part of partsOf(message.content)) writePart(writer, part, context);
      for (const call of asFieldsList(message.toolCalls)) {
        const { name, arguments: input } = { ...call, ...asFields(call.function) };
        this.calls.start(call.id, name, parseArguments(input));
      }
    } else if (message.role === "tool") {
      const result = textIn(message.content);
      const hasFailed = message.isError === true || result.startsWith("<system>ERROR");
      this.calls.end(message.toolCallId, { status: hasFailed ? "error" : "ok", result });
    } else if (message.role === "user") {
      checkKnown(context, "origin", asFields(message.origin).kind ?? "user", ORIGINS, "aside");
      const id = `${this.agent}-turn-${++this.turnCount}`;
      if (writeUserMessage(writer, message, id)) this.turns.push(id);
    } else {
      checkKnown(context, "role", message.role, ["system"]);
      writer.injected("system", textIn(message.content));
    }
  }

  private readEvent(event: Fields): void {
    const { writer, calls } = this;
    const { type, toolCallId } = event;
    // A step's words are logged before its calls are.
    if (!writer.parentId && (type === "step.begin" || type === "step.end"))
      this.context.status?.({ isInTurn: type === "step.begin" || undefined });
    if (type === "step.begin") writer.responseId = asText(event.uuid);
    else if (type === "content.part") writePart(writer, asFields(event.part), this.context);
    else if (type === "tool.call") {
      const id = calls.start(toolCallId, event.name, parseArguments(event.args));
      if (DELEGATING.has(event.name)) this.delegations.set(toolCallId, id);
    } else if (type === "tool.result") {
      const { output, note, isError } = asFields(event.result);
      const [tool, text] = [calls.toolOf(toolCallId), textIn(output)];
      reportOtherParts(this.context, output);
      if (DELEGATING.has(tool)) for (const agent of agentsNamedIn(text)) this.adopt(toolCallId, agent, true);
      calls.end(toolCallId, { ...outcomeOf(tool, text, asText(note), isError === true), images: imagesOf(output) });
    } else if (type !== "step.end") this.context.unknown(`event/${asText(type)}`);
  }

  private adopt(loggedId: unknown, agent: string | undefined, hasReturned = false): void {
    const callId = this.delegations.get(loggedId);
    if (!agent || !callId) return;
    this.subagents.adopt(agent, this.writer.below(callId));
    if (hasReturned) this.subagents.readUntil(agent, this.writer.time);
  }

  /** `step.end` has the same counts, but none for a compaction. */
  private readUsage({ usage, model, usageScope, time }: Fields): void {
    reportMissingCounts(usage, ["inputOther", "output"], this.context);
    const counts = ["inputOther", "output", "inputCacheRead", "inputCacheCreation"].map((name) =>
      asNumber(asFields(usage)[name]),
    );
    if (!counts.some(Boolean)) return;
    const [inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens] = counts;
    this.writer.usage({
      id: `kimi ${this.agent} ${asNumber(time)} ${counts}`,
      // The record has only the user's own name for the model.
      model: asText(model === this.request.modelAlias ? this.request.model : undefined) ?? asText(model),
      responseId: usageScope === "session" ? undefined : this.writer.responseId,
      ...{ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens },
    });
  }

  private readEndedTask(info: Fields, detail: string | undefined): void {
    if (info.detached === false) return;
    const [taskId, exitCode, agent] = [asText(info.taskId), asNumber(info.exitCode), asText(info.agentId)];
    if (agent) this.subagents.readUntil(agent, this.writer.time);
    this.writer.block({
      kind: "notice",
      level: info.status === "failed" ? "error" : "info",
      text: `Background task ${asText(info.status) ?? "ended"}: ${asText(info.description) ?? taskId}`,
      detail,
      endedTask: taskId && exitCode !== undefined ? { taskId, exitCode } : undefined,
    });
  }

  private readTurnEnd({ reason, error, durationMs }: Fields): void {
    const duration = asNumber(durationMs);
    if (!this.writer.parentId) this.context.status?.({ isInTurn: undefined });
    if (reason === "failed")
      this.writer.block({ kind: "api_error", text: asText(asFields(error).message) ?? "The turn failed" });
    if (duration && this.writer.parentId === undefined) this.writer.block({ kind: "turn_end", durationMs: duration });
  }
}
