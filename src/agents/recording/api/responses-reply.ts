import { asFields, asFieldsList, asText, type Fields, isFields } from "../../../transcript/values.js";
import { callOf } from "../../codex/call.js";
import { readContent } from "../../codex/content.js";
import { type ApiMessage, type OnPiece, openaiUsage, type ReplyBuilder } from "./reply.js";

/** The field of an item that each kind of delta adds to, until the whole item comes. */
const DELTA_FIELDS = new Map<unknown, string>([
  ["response.output_text.delta", "content"],
  ["response.refusal.delta", "content"],
  ["response.reasoning_text.delta", "summary"],
  ["response.reasoning_summary_text.delta", "summary"],
  ["response.function_call_arguments.delta", "arguments"],
  ["response.custom_tool_call_input.delta", "input"],
]);
const BILLED_CALL = /^(web_search|file_search|code_interpreter|image_generation)_call$/;
const STOP_REASONS = new Map<unknown, string>([
  ["completed", "end_turn"],
  ["incomplete", "max_tokens"],
  ["failed", "error"],
]);

/** A reply of OpenAI's Responses API. */
export class ResponsesReply implements ReplyBuilder {
  private response: Fields = {};
  private status: unknown;
  private readonly items: Record<string, unknown>[] = [];
  /** The items that have begun and not ended, by their place in the output. */
  private readonly open = new Map<unknown, Record<string, unknown>>();

  constructor(private readonly onPiece?: OnPiece) {}

  push(event: Fields): void {
    const field = DELTA_FIELDS.get(event.type);
    if (event.object === "response" || isFields(event.response)) {
      this.response = { ...this.response, ...asFields(event.response ?? event) };
      this.status = event.response ? asText(event.type)?.replace("response.", "") : (event.status ?? "completed");
    } else if (event.type === "response.output_item.added") {
      this.itemAt(event.output_index, event.item);
    } else if (event.type === "response.output_item.done") {
      this.itemAt(event.output_index, event.item);
      this.open.delete(event.output_index);
    } else if (field) {
      const item = this.itemAt(event.output_index, undefined);
      const piece = asText(event.delta) ?? "";
      item[field] = (asText(item[field]) ?? "") + piece;
      if (field === "content" || field === "summary") this.onPiece?.(field === "content" ? "text" : "thinking", piece);
    }
  }

  /** In this API's own shape, to send back to it. */
  output(): Fields[] {
    const whole = asFieldsList(this.response.output);
    return whole.length > 0 ? whole : this.items;
  }

  message(): ApiMessage {
    const { id, model, usage, service_tier } = this.response;
    const items = this.output();
    const counts = asFields(usage);
    const tokens = openaiUsage(counts.input_tokens, counts.output_tokens, counts.input_tokens_details);
    return {
      id: asText(id),
      model: asText(model),
      role: "assistant",
      content: items.flatMap(responsesContent),
      stop_reason: STOP_REASONS.get(this.status),
      usage: usage ? { ...tokens, service_tier, server_tool_use: billedTools(items), cost: counts.cost } : undefined,
    };
  }

  private itemAt(index: unknown, news: unknown): Record<string, unknown> {
    let item = this.open.get(index);
    if (!item) {
      item = {};
      this.open.set(index, item);
      this.items.push(item);
    }
    for (const [name, value] of Object.entries(asFields(news))) if (name !== "__proto__") item[name] = value;
    return item;
  }
}

/** OpenAI's usage does not count its own tools. Of the web's, only a search has a fee, and not a page that is opened. */
function billedTools(items: Fields[]): Fields | undefined {
  const uses: Record<string, number> = {};
  for (const { type, status, action } of items) {
    const [, tool] = BILLED_CALL.exec(asText(type) ?? "") ?? [];
    const isFree = status === "failed" || (tool === "web_search" && (asFields(action).type ?? "search") !== "search");
    if (tool && !isFree) uses[`${tool}_requests`] = (uses[`${tool}_requests`] ?? 0) + 1;
  }
  return Object.keys(uses).length > 0 ? uses : undefined;
}

/** An item from the model as content blocks. */
export function responsesContent(item: Fields): Fields[] {
  const type = asText(item.type) ?? "message";
  const { texts } = readContent(item.content);
  if (type === "message") return texts.map((text) => ({ type: "text", text }));
  if (type === "reasoning")
    return [{ type: "thinking", thinking: [...readContent(item.summary).texts, ...texts].join("\n\n") }];
  if (!type.endsWith("_call")) return [];
  const call = callOf(item);
  if (item.call_id) return [{ type: "tool_use", ...call }];
  // A tool that runs at the provider has no `call_id`, as nobody need answer it.
  const content = asText(item.output) ?? asText(item.error) ?? "";
  const result = { type: "server_tool_result", tool_use_id: call.id, content, is_error: item.status === "failed" };
  return [{ type: "server_tool_use", ...call }, result];
}
