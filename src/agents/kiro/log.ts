// A session's file: `{version, kind, data}` on each line.
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { checkKnown } from "../shared/unknown-values.js";
import { isoTime, Writer } from "../shared/writer.js";
import { childrenOf, type Details, detailsOf } from "./details.js";
import { imagesOf, outcomeOf, writeReply } from "./outcome.js";

const DELEGATING: unknown[] = ["subagent", "use_subagent", "delegate"];

export function createReader(context: ReaderContext): Reader {
  const [writer, details] = [new Writer(context), detailsOf(context.companions)];
  writer.session({ agent: "kiro", ...details.info });
  return new SessionReader(context, writer, details);
}

class SessionReader implements Reader {
  /** The ids of the calls that start subagents. */
  private readonly delegations = new Set<string>();
  private children: ReturnType<typeof childrenOf> | undefined;
  private readonly shownChildren = new Set<string>();

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly details: Details,
  ) {}

  read(record: Fields): void {
    const { writer } = this;
    const data = asFields(record.data);
    const turn = this.details.turns.get(data.message_id);
    const turnEnd = turn?.lastId === data.message_id ? turn : undefined;
    writer.time = isoTime(asFields(data.meta).timestamp) ?? turnEnd?.end;
    if (record.kind === "Prompt") this.readPrompt(data);
    else if (record.kind === "AssistantMessage") this.readReply(data);
    else if (record.kind === "ToolResults") this.readResults(data);
    else if (record.kind === "Clear") writer.block({ kind: "command", text: "/clear" });
    else if (record.kind === "Compaction") this.readCompaction(data);
    else this.context.unknown(record.kind ?? record.type);
    if (turnEnd?.durationMs && writer.parentId === undefined)
      writer.block({ kind: "turn_end", durationMs: turnEnd.durationMs });
  }

  private readPrompt(data: Fields): void {
    const parts = asFieldsList(data.content);
    const text = parts.flatMap(({ kind, data }) => (kind === "text" && asText(data)) || []).join("\n");
    this.readResults(data);
    const images = imagesOf(parts.filter(({ kind }) => kind === "image"));
    this.writer.prompt(text, { id: asText(data.message_id), images });
  }

  private readReply({ message_id: id, content }: Fields): void {
    const { writer } = this;
    writer.responseId = asText(id);
    for (const { kind, data } of asFieldsList(content)) {
      if (kind === "text") writeReply(writer, data);
      else if (kind === "thinking") writer.reply("thinking", asText(data) ?? asFields(data).text);
      else if (kind === "toolUse") this.readCall(asFields(data));
      else this.context.unknown(`content/${asText(kind) ?? "(no kind)"}`);
    }
  }

  private readCall({ toolUseId, name, input }: Fields): void {
    const delegates = DELEGATING.includes(name) || undefined;
    const id = this.writer.call(name, input, { id: asText(toolUseId), delegates });
    if (delegates) this.delegations.add(id);
  }

  private readResults({ message_id: messageId, content, results }: Fields): void {
    for (const { kind, data } of asFieldsList(content)) {
      checkKnown(this.context, "content", kind, ["text", "image", "toolResult"]);
      if (kind !== "toolResult") continue;
      const id = asText(asFields(data).toolUseId);
      const { result } = asFields(asFields(results)[id ?? ""]);
      if (id && this.delegations.has(id)) this.readSubagents(id, this.details.turns.get(messageId)?.end);
      this.writer.result(id, outcomeOf(asFields(data), this.context, result === "Cancelled"));
    }
  }

  private readCompaction({ summary }: Fields): void {
    this.writer.block({ kind: "compaction" });
    this.writer.injected("summary", asText(summary) ?? "");
  }

  /** A subagent names its session and not its call, so a call gets those that began in its turn. */
  private readSubagents(id: string, turnEnd: string | undefined): void {
    const { companions, alone, attribute } = this.context;
    const { info } = this.details;
    if (!companions || alone || !info.id || this.writer.parentId !== undefined) return;
    this.children ??= childrenOf(companions, info.id);
    for (const child of this.children) {
      if (this.shownChildren.has(child.name) || (turnEnd && (child.info.created ?? "") > turnEnd)) continue;
      this.shownChildren.add(child.name);
      const reader = new SessionReader(this.context, this.writer.below(id), child);
      companions.open([`${child.name}.jsonl`], (record) => {
        attribute?.(record);
        reader.read(record);
      })();
    }
  }

  /** A live session can start more. */
  pause(): void {
    this.children = undefined;
  }
}
