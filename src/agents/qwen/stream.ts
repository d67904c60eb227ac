// What `--output-format stream-json` and `json` print: Claude Code's messages, with Qwen Code's tools and counts.
import { entryOf } from "../../text/groups.js";
import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import { tokensOf } from "../gemini/tokens.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { partsOf, textIn } from "../shared/message-parts.js";
import { reportOtherParts } from "../shared/unknown-values.js";
import { Writer } from "../shared/writer.js";
import { outcomeOf } from "./outcome.js";
import { DELEGATING } from "./thread.js";

export const createReader = (context: ReaderContext): Reader => new StreamReader(context);

class StreamReader implements Reader {
  private readonly main: Writer;
  private readonly subagents = new Map<string, Writer>();
  private readonly toolNames = new Map<unknown, unknown>();

  constructor(private readonly context: ReaderContext) {
    this.main = new Writer(context);
    this.main.session({ agent: "qwen" });
  }

  read(record: Fields): void {
    const parentId = asText(record.parent_tool_use_id);
    const writer = parentId ? entryOf(this.subagents, parentId, () => this.main.below(parentId)) : this.main;
    if (record.type === "assistant") this.readReply(writer, asFields(record.message));
    else if (record.type === "user") this.readUser(writer, asFields(record.message));
    else if (record.type === "result") readEnd(writer, record);
    else if (record.type === "system" && record.subtype === "init") {
      const [id, cwd, version] = [record.session_id, record.cwd, record.qwen_code_version].map(asText);
      writer.session({ id, cwd, version });
    } else if (!/^(system|stream_event|control_\w+)$/.test(asText(record.type) ?? ""))
      this.context.unknown(record.type);
  }

  private readReply(writer: Writer, { id, model, content, usage }: Fields): void {
    writer.responseId = asText(id);
    reportOtherParts(this.context, content, "thinking", "tool_use");
    for (const part of partsOf(content)) {
      writer.reply("thinking", part.thinking);
      writer.reply("text", part.text);
      if (part.type !== "tool_use") continue;
      this.toolNames.set(part.id, part.name);
      const delegates = DELEGATING.has(part.name) || undefined;
      writer.call(part.name, part.input, { id: asText(part.id), delegates });
    }
    // The totals in `result` are of the whole session, with its earlier runs.
    const { input_tokens: input, output_tokens: output, cache_read_input_tokens: cached } = asFields(usage);
    const tokens = tokensOf({ input, cached, output });
    if (writer.responseId && tokens.outputTokens > 0)
      writer.usage({ id: writer.responseId, model: asText(model), ...tokens });
  }

  private readUser(writer: Writer, { content }: Fields): void {
    reportOtherParts(this.context, content, "tool_result");
    writer.prompt(textIn(content));
    for (const part of partsOf(content).filter(({ type }) => type === "tool_result")) {
      const response = { [part.is_error ? "error" : "output"]: textIn(part.content) };
      const functionResponse = { name: this.toolNames.get(part.tool_use_id), response };
      const outcome = outcomeOf({ functionResponse }, { status: part.is_error ? "error" : "success" });
      this.toolNames.delete(part.tool_use_id);
      writer.result(asText(part.tool_use_id), outcome);
    }
  }
}

function readEnd(writer: Writer, { error, duration_ms }: Fields): void {
  const [text, durationMs] = [asText(asFields(error).message), asNumber(duration_ms)];
  if (text) writer.block({ kind: "api_error", text });
  if (durationMs && writer.parentId === undefined) writer.block({ kind: "turn_end", durationMs });
}
