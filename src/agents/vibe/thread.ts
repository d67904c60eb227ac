import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import type { ReaderContext } from "../shared/format.js";
import { parseArguments, textIn } from "../shared/message-parts.js";
import { tagContent } from "../shared/tags.js";
import { reportOtherParts } from "../shared/unknown-values.js";
import type { Writer } from "../shared/writer.js";
import { outcomeOf } from "./outcome.js";

const ELEMENTS = new Set(["vibe_warning", "vibe_stop_event", "user_cancellation"]);
const SHELL_ESCAPE = /^Manual `!` command result[^\n]*\s+Command: `(.*?)`\s+Working directory: [^\n]*\s*/s;

/** The log has only their paths. */
const imagesOf = (images: unknown) => asFieldsList(images).map(({ mime_type }) => ({ mediaType: asText(mime_type) }));

/** Reads the log of the subagent that a `task` call started. */
export type ReadSubagent = (loggedId: string | undefined, task: string, writer: Writer) => void;

export class Thread {
  private readonly open = new Map<unknown, { name: unknown; task: string; id: string }>();

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly readSubagent?: ReadSubagent,
  ) {}

  read(message: Fields): void {
    reportOtherParts(this.context, message.content);
    if (message.role === "user") this.readUser(message);
    else if (message.role === "assistant") this.readReply(message);
    else if (message.role === "tool") this.readResult(message);
    else if (message.role !== "system") this.context.unknown(message.type ?? message.role);
  }

  private readUser({ content, images, injected, message_id }: Fields): void {
    const { writer } = this;
    const text = textIn(content);
    const [head, command] = SHELL_ESCAPE.exec(text) ?? [];
    const summary = injected === true ? tagContent(text, "compaction_summary") : undefined;
    if (head) {
      const report = text.slice(head.length);
      writer.block({ kind: "command", text: `!${command}` });
      writer.block({ kind: "command_output", text: report, failed: /^Exit code: -?[1-9]/m.test(report) || undefined });
    } else if (summary !== undefined) {
      writer.block({ kind: "compaction" });
      writer.injected("summary", text);
    } else if (injected === true) writer.injected("vibe", text);
    else writer.prompt(writer.withoutElements(text, ELEMENTS), { id: asText(message_id), images: imagesOf(images) });
  }

  private readReply({ content, reasoning_content, tool_calls, message_id }: Fields): void {
    const { writer } = this;
    writer.responseId = asText(message_id);
    writer.reply("thinking", reasoning_content);
    writer.reply("text", textIn(content));
    for (const call of asFieldsList(tool_calls)) {
      const { name, arguments: logged } = asFields(call.function);
      const input = parseArguments(logged);
      const id = writer.call(name, input, { id: asText(call.id), delegates: name === "task" || undefined });
      this.open.set(call.id, { name, id, task: asText(asFields(input).task) ?? "" });
    }
  }

  private readResult({ content, name, tool_call_id, tool_result }: Fields): void {
    const [call, loggedId] = [this.open.get(tool_call_id), asText(tool_call_id)];
    this.open.delete(tool_call_id);
    if (call?.name === "task") this.readSubagent?.(loggedId, call.task, this.writer.below(call.id));
    const outcome = outcomeOf(call?.name ?? name, textIn(content));
    if (asFields(tool_result).cancelled === true && outcome.status === "ok") outcome.status = "cancelled";
    this.writer.result(loggedId, outcome);
  }
}
