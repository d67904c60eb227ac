import { type BlockDraft, blockEvent } from "../../transcript/events.js";
import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { checkKnown } from "../shared/unknown-values.js";
import { outcomeOf } from "./outcome.js";
import { SHELL_TOOL } from "./shell-report.js";
import { tokensOf } from "./tokens.js";

export const createReader = (context: ReaderContext): Reader => new GeminiStreamReader(context);

class GeminiStreamReader implements Reader {
  /** A reply arrives in pieces, and is whole when anything else follows. */
  private reply: { text: string; time: string | undefined } | undefined;
  private responseCount = 0;
  private runId = "";
  private readonly shellCalls = new Set<string | undefined>();

  constructor(private readonly context: ReaderContext) {
    context.emit({ type: "session", info: { agent: "gemini" } });
  }

  read(record: Fields): void {
    const time = asText(record.timestamp);
    if (record.type === "message" && record.role === "assistant") {
      this.reply ??= { text: "", time };
      this.reply.text += asText(record.content) ?? "";
      return;
    }
    switch (record.type) {
      case "init":
        this.runId = `${asText(record.session_id)}:${time}`;
        this.context.emit({ type: "session", info: { id: asText(record.session_id) } });
        break;
      case "message":
        checkKnown(this.context, "role", record.role, ["user"]);
        this.add({ kind: "prompt", time, text: asText(record.content) ?? "" });
        this.responseCount++;
        break;
      case "tool_use": {
        const call = { id: asText(record.tool_id), name: asText(record.tool_name) ?? "unknown" };
        const responseId = this.responseId();
        if (call.name === SHELL_TOOL) this.shellCalls.add(call.id);
        this.add({ kind: "tool_call", ...call, responseId, time, input: record.parameters ?? {}, status: "running" });
        break;
      }
      case "tool_result": {
        const text = asText(asFields(record.error).message) ?? asText(record.output) ?? "";
        const outcome = { ...outcomeOf(undefined, text, record.status), endTime: time };
        if (!checkKnown(this.context, "status", record.status, ["success", "error", "cancelled"]))
          outcome.exitUnknown = true;
        // The stream has what the user saw of a command, which lacks its exit code.
        if (this.shellCalls.delete(asText(record.tool_id)) && outcome.status === "ok") outcome.exitUnknown = true;
        // The stream leaves out the results of the tools that read and write files.
        if (!text) outcome.output = "(no output in this stream)";
        this.endReply();
        this.context.emit({ type: "result", callId: asText(record.tool_id) ?? "", outcome });
        this.responseCount++;
        break;
      }
      case "error": {
        const level = record.severity === "warning" ? "warning" : "error";
        this.add({ kind: "notice", time, level, text: asText(record.message) ?? "Error" });
        break;
      }
      case "result":
        this.readResult(record, time);
        break;
      default:
        this.context.unknown(record.type);
    }
  }

  end(): void {
    this.endReply();
  }

  private responseId(): string {
    return `response-${this.responseCount}`;
  }

  private add(block: BlockDraft): void {
    this.endReply();
    this.context.emit(blockEvent(block));
  }

  private endReply(): void {
    if (this.reply?.text) this.context.emit(blockEvent({ kind: "text", responseId: this.responseId(), ...this.reply }));
    this.reply = undefined;
  }

  private readResult(record: Fields, time: string | undefined): void {
    const stats = asFields(record.stats);
    const error = asText(asFields(record.error).message);
    if (error) this.add({ kind: "api_error", time, text: error });
    this.add({ kind: "turn_end", time, durationMs: asNumber(stats.duration_ms) ?? 0 });
    for (const [model, counts] of Object.entries(asFields(stats.models))) {
      const { input_tokens: input, output_tokens: output, total_tokens: total, cached } = asFields(counts);
      const thoughts = Math.max(0, (asNumber(total) ?? 0) - (asNumber(input) ?? 0) - (asNumber(output) ?? 0));
      const tokens = tokensOf({ input, cached, output, thoughts });
      this.context.emit({ type: "usage", usage: { id: `${this.runId}:${model}`, model, time, ...tokens, sum: {} } });
    }
  }
}
