import type { Outcome } from "../../transcript/blocks.js";
import { type BlockDraft, blockEvent } from "../../transcript/events.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { OUTPUT_OF, type Reader, type ReaderContext } from "../shared/format.js";
import { effectOf } from "./effects.js";
import { errorText } from "./errors.js";
import { tokensOf } from "./tokens.js";

const CALL_TYPES = new Set<unknown>([
  "command_execution",
  "file_change",
  "mcp_tool_call",
  "collab_tool_call",
  "web_search",
  "todo_list",
]);
const OUTCOME_FIELDS = new Set(["id", "type", "status", "aggregated_output", "exit_code", "result", "error"]);

export const createReader = (context: ReaderContext): Reader => new CodexStreamReader(context);

class CodexStreamReader implements Reader {
  private threadId: string | undefined;
  private readonly openCalls = new Set<string>();
  private responseCount = 0;
  private lastError: string | undefined;

  constructor(private readonly context: ReaderContext) {
    context.emit({ type: "session", info: { agent: "codex" } });
  }

  read(record: Fields): void {
    switch (record.type) {
      case "thread.started":
        this.threadId = asText(record.thread_id);
        this.context.emit({ type: "session", info: { id: this.threadId } });
        break;
      case "turn.started":
        this.responseCount++;
        this.lastError = undefined;
        break;
      case "item.started":
      case "item.updated":
      case "item.completed":
        this.readItem(asFields(record.item), record.type === "item.completed");
        break;
      case "turn.completed":
        // The thread's running total. Under one id, the ledger keeps the last.
        this.context.emit({ type: "usage", usage: { id: this.threadId ?? "thread", ...tokensOf(record.usage) } });
        break;
      case "error":
      case "turn.failed": {
        const text = errorText(record.error ?? record);
        if (text !== this.lastError) this.add({ kind: "api_error", text });
        this.lastError = text;
        break;
      }
      default:
        this.context.unknown(record.type);
    }
  }

  private add(block: BlockDraft): void {
    this.context.emit(blockEvent(block));
  }

  private readItem(item: Fields, isComplete: boolean): void {
    const responseId = `response-${this.responseCount}`;
    if (item.type === "error") {
      this.add({ kind: "notice", level: "warning", text: asText(item.message) ?? "Error" });
    } else if (item.type === "agent_message" || item.type === "reasoning") {
      const kind = item.type === "reasoning" ? "thinking" : "text";
      if (isComplete) this.add({ kind, responseId, text: asText(item.text) ?? "" });
    } else {
      this.readCall(item, responseId, isComplete);
    }
  }

  private readCall(item: Fields, responseId: string, isComplete: boolean): void {
    const id = asText(item.id) ?? "item";
    if (!this.openCalls.has(id)) {
      const isMcp = item.type === "mcp_tool_call";
      const name = isMcp ? `mcp__${asText(item.server)}__${asText(item.tool)}` : (asText(item.type) ?? "unknown");
      const fields = Object.fromEntries(Object.entries(item).filter(([key]) => !OUTCOME_FIELDS.has(key)));
      const input = isMcp ? (item.arguments ?? {}) : fields;
      this.openCalls.add(id);
      this.add({ kind: "tool_call", id, responseId, name, input, status: "running" });
    }
    if (!isComplete) return;
    this.openCalls.delete(id);
    this.responseCount++;
    const { output = "", failed = item.status === "failed", declined, exitCode, changes } = effectOf(item) ?? {};
    const outcome: Outcome = {
      status: declined ? "denied" : failed ? "error" : "ok",
      result: output,
      exitCode,
      changes,
    };
    const isCommand = item.type === "command_execution";
    if (isCommand && outcome.status === "ok" && exitCode === undefined) outcome.exitUnknown = true;
    const isStillRunning = item.status === "in_progress";
    if (outcome.exitUnknown && isStillRunning) outcome.inBackground = true;
    else if (outcome.exitUnknown || !CALL_TYPES.has(item.type)) this.context.unknown(OUTPUT_OF + asText(item.type));
    this.context.emit({ type: "result", callId: id, outcome });
  }
}
