import { entryOf } from "../../../text/groups.js";
import { asFields, asNumber, asText, type Fields, isFields, parseJson } from "../../../transcript/values.js";
import type { ReaderContext } from "../../shared/format.js";
import { parseArguments, textIn } from "../../shared/message-parts.js";
import { reportOtherParts } from "../../shared/unknown-values.js";
import { isoTime, type Writer } from "../../shared/writer.js";
import { agentsNamedIn, Calls, DELEGATING, imagesOf, outcomeOf, writePart } from "../content.js";
import { WIRE } from "../folders.js";
import { ELEMENTS } from "../user.js";

const BOOKKEEPING =
  /^(TurnEnd|StepRetry|CompactionBegin|PlanDisplay|ToolCallRequest|(Hook|MCP|Btw|Approval|Question)\w+)$/;
const COUNTS = ["input_other", "output", "input_cache_read", "input_cache_creation"];
/** A log can nest subagents' events without limit. */
const MAX_DEPTH = 8;

/** One conversation in Kimi CLI's log. A subagent's events are wrapped in its parent's. */
export class CliThread {
  private readonly calls: Calls;
  private readonly callIds = new Map<unknown, string>();
  private readonly subagents = new Map<unknown, CliThread>();
  /** For subagents in the background, whose events are only in logs of their own. */
  private readonly logs = new Map<string, () => void>();
  /** A call whose arguments are still arriving. */
  private unfinished: { id: unknown; name: unknown; json: string } | undefined;
  private wasInterrupted = false;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly depth = 0,
  ) {
    this.calls = new Calls(writer);
  }

  read(record: Fields): void {
    if (isFields(record.message)) this.readMessage(record.message, record.timestamp);
    else if (record.type !== "metadata") this.context.unknown(record.type);
  }

  pause(): void {
    for (const readOn of this.logs.values()) readOn();
  }

  end(): void {
    this.finishCall();
    this.pause();
    for (const subagent of this.subagents.values()) subagent.end();
  }

  private readMessage(message: Fields, timestamp: unknown): void {
    const { writer } = this;
    const [type, payload] = [asText(message.type), asFields(message.payload)];
    writer.time = isoTime(timestamp);
    if (type === "StepBegin" || type === "TurnBegin" || type === "ToolCall") this.finishCall();
    if (type === "TurnBegin" && this.wasInterrupted) this.cancelCalls();
    switch (type) {
      case "TurnBegin":
      case "SteerInput":
        this.readInput(payload.user_input);
        break;
      case "StepBegin":
        writer.responseId = `${writer.parentId ?? "step"} ${asNumber(timestamp)} ${asNumber(payload.n)}`;
        break;
      case "ContentPart":
        writePart(writer, payload, this.context);
        break;
      case "ToolCall":
        this.unfinished = { id: payload.id, name: asFields(payload.function).name, json: "" };
        this.addArguments(asFields(payload.function).arguments);
        break;
      case "ToolCallPart":
        this.addArguments(payload.arguments_part);
        break;
      case "ToolResult":
        this.readResult(payload.tool_call_id, asFields(payload.return_value));
        break;
      case "StatusUpdate":
        this.readUsage(payload, timestamp);
        break;
      case "SubagentEvent":
        this.subagentOf(payload.parent_tool_call_id ?? payload.task_tool_call_id)?.readMessage(
          asFields(payload.event),
          timestamp,
        );
        break;
      case "StepInterrupted":
        this.wasInterrupted = true;
        writer.block({ kind: "interrupt" });
        break;
      case "CompactionEnd":
        writer.block({ kind: "compaction" });
        break;
      case "Notification":
        writer.block({
          kind: "notice",
          level: "info",
          text: asText(payload.title) ?? "",
          detail: asText(payload.body),
        });
        break;
      default:
        if (!BOOKKEEPING.test(type ?? "")) this.context.unknown(type);
    }
  }

  /** The calls of an interrupted step get no results. A subagent in the background goes on. */
  private cancelCalls(): void {
    this.wasInterrupted = false;
    this.finishCall();
    for (const [loggedId, callId] of this.callIds)
      if (this.calls.toolOf(loggedId)) this.subagents.get(callId)?.cancelCalls();
    this.calls.cancelAll();
  }

  private readInput(input: unknown): void {
    const { writer } = this;
    reportOtherParts(this.context, input);
    const text = writer.withoutElements(textIn(input), ELEMENTS);
    if (this.depth === 0 && /^\/[\w:-]+(\s|$)/.test(text)) writer.block({ kind: "command", text });
    else writer.prompt(text, { images: imagesOf(input) });
  }

  private addArguments(piece: unknown): void {
    const call = this.unfinished;
    if (!call) return;
    call.json += asText(piece) ?? "";
    if (asText(piece)?.trimEnd().endsWith("}") && parseJson(call.json)) this.finishCall();
  }

  private finishCall(): void {
    const call = this.unfinished;
    this.unfinished = undefined;
    if (!call) return;
    const id = this.calls.start(call.id, call.name, parseArguments(call.json || "{}"));
    if (DELEGATING.has(call.name)) this.callIds.set(call.id, id);
  }

  private readResult(loggedId: unknown, { output, message, is_error }: Fields): void {
    if (this.unfinished?.id === loggedId) this.finishCall();
    const [tool, text] = [this.calls.toolOf(loggedId), textIn(output)];
    if (DELEGATING.has(tool) && text.startsWith("task_id: ")) this.openLog(loggedId, agentsNamedIn(text)[0]);
    reportOtherParts(this.context, output);
    const outcome = outcomeOf(tool, text, asText(message), is_error === true);
    this.calls.end(loggedId, { ...outcome, images: imagesOf(output) });
  }

  private subagentOf(loggedId: unknown): CliThread | undefined {
    if (this.unfinished?.id === loggedId) this.finishCall();
    const callId = this.callIds.get(loggedId);
    if (!callId || this.depth >= MAX_DEPTH) return undefined;
    return entryOf(
      this.subagents,
      callId,
      () => new CliThread(this.context, this.writer.below(callId), this.depth + 1),
    );
  }

  private openLog(loggedId: unknown, agent: string | undefined): void {
    const [thread, { companions }] = [this.subagentOf(loggedId), this.context];
    if (!thread || !agent || !companions || this.logs.has(agent)) return;
    this.logs.set(
      agent,
      companions.open(["subagents", agent, WIRE], (record) => thread.read(record)),
    );
  }

  private readUsage({ token_usage, message_id }: Fields, timestamp: unknown): void {
    const counts = COUNTS.map((name) => asNumber(asFields(token_usage)[name]));
    if (!counts.some(Boolean)) return;
    const [inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens] = counts;
    const messageId = asText(message_id) ?? "";
    // A subagent's own log repeats a response at another time.
    const id = `kimi ${messageId.length >= 16 ? messageId : asNumber(timestamp)} ${counts}`;
    this.writer.usage({ id, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens });
  }
}
