import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../../transcript/values.js";
import type { Reader, ReaderContext } from "../../shared/format.js";
import { readFields } from "../../shared/json-file.js";
import { textIn } from "../../shared/message-parts.js";
import { isoTime, Writer } from "../../shared/writer.js";
import { Conversation } from "../tasks/conversation.js";
import { makerOfMessage } from "../tasks/makers.js";
import { taskTools } from "../tasks/tools.js";
import { Thread } from "./thread.js";

const MESSAGES = ".messages";
const AFTER_TASK = /^(<user_input|Warning: this is a legacy conversation)/;

export const createReader = (context: ReaderContext): Reader => new SessionReader(context);

interface Subagent {
  name: string;
  task: string;
  messages: Fields[];
}

/** The file is written anew at each change, so nothing is held back for later records. */
class SessionReader implements Reader {
  private readonly writer: Writer;
  private readonly thread: Thread;
  private readonly manifest: Fields;
  /** The latest only. The messages that it replaced stay in the log. */
  private readonly compaction: Fields;
  /** Reads the copy of a task that the session starts with. Its tokens count in the task's own log. */
  private task: Conversation | undefined;
  /** Those that no call has taken yet, the earliest first. */
  private subagents: Subagent[] | undefined;
  private id: string | undefined;
  private isSubagent = false;
  private messageCount = 0;

  constructor(private readonly context: ReaderContext) {
    const { companions } = context;
    const stem = companions?.logName.endsWith(MESSAGES) && companions.logName.slice(0, -MESSAGES.length);
    this.manifest = stem ? readFields(companions, [`${stem}.json`]) : {};
    this.compaction = stem ? readFields(companions, [`${stem}.compaction.json`]) : {};
    this.writer = new Writer(context);
    this.thread = this.threadOf(this.writer);
    this.writer.session({ agent: "cline" });
  }

  read(record: Fields): void {
    if (Array.isArray(record.messages)) {
      this.readHeader(record);
      for (const message of asFieldsList(record.messages)) this.readMessage(message);
    } else {
      this.readMessage(record);
    }
  }

  end(): void {
    this.task?.finish();
    for (let left = this.unclaimed().shift(); left; left = this.unclaimed().shift()) {
      this.writer.block({ kind: "subagent", id: left.name, title: left.name, time: isoTime(left.messages[0]?.ts) });
      this.writeSubagent(left, left.name);
    }
    if (this.manifest.status !== "running" && !asFields(this.manifest.metadata).legacyTask) this.stateTotals();
  }

  private readHeader({ sessionId, agent, origin }: Fields): void {
    if (this.id) return;
    this.id = asText(sessionId);
    this.isSubagent = agent === "subagent" || agent === "teammate";
    const { version, parentThreadId, subagent } = asFields(origin);
    const { cwd, metadata, started_at } = this.manifest;
    const { title, fork } = asFields(metadata);
    this.writer.session({
      id: this.id,
      cwd: asText(cwd),
      title: asText(title),
      version: asText(version),
      created: fork ? isoTime(started_at) : undefined,
      parentId: this.isSubagent ? (asText(parentThreadId) ?? this.id?.split("__")[0]) : undefined,
      subagentType: agent === "teammate" ? asText(subagent) : undefined,
    });
  }

  private readMessage(message: Fields): void {
    if (message.role !== "user" && message.role !== "assistant") {
      this.context.unknown(message.type ?? message.role);
      return;
    }
    if (this.messageCount++ === 0 && makerOfMessage(message))
      this.task = new Conversation(this.context, this.writer, taskTools);
    if (this.task && AFTER_TASK.test(textIn(message.content))) {
      this.task.finish();
      this.task = undefined;
    }
    if (this.task) this.task.write(message);
    else this.thread.write(message);
    if (this.messageCount === asNumber(this.compaction.source_message_count)) this.writeCompaction();
  }

  private writeCompaction(): void {
    const summary = asFieldsList(this.compaction.messages).find(
      ({ metadata }) => asFields(metadata).kind === "compaction_summary",
    );
    const tokensBefore = asNumber(asFields(summary?.metadata).tokensBefore);
    this.writer.block({ kind: "compaction", tokensBefore });
    this.writer.injected("summary", textIn(summary?.content));
  }

  private threadOf(writer: Writer): Thread {
    // Neither side names the other, but the subagent's first message is the call's task.
    return new Thread(this.context, writer, (task, callId) => {
      const waiting = this.unclaimed();
      const at = waiting.findIndex((subagent) => subagent.task.includes(task));
      for (const subagent of at < 0 ? [] : waiting.splice(at, 1)) this.writeSubagent(subagent, callId);
    });
  }

  private writeSubagent({ messages }: Subagent, parentId: string): void {
    const thread = this.threadOf(this.writer.below(parentId));
    this.context.attribute?.(undefined);
    for (const message of messages) thread.write(message);
  }

  private unclaimed(): Subagent[] {
    const { companions, alone } = this.context;
    if (!companions || alone || this.isSubagent) return [];
    const startOf = ({ messages }: Subagent) => asNumber(messages[0]?.ts) ?? 0;
    this.subagents ??= companions
      .list([])
      .flatMap(([file = ""]) => {
        const name = /^(.+)\.messages\.json$/.exec(file)?.[1];
        const log = name && name + MESSAGES !== companions.logName ? readFields(companions, [file]) : {};
        const messages = asFieldsList(log.messages);
        const isOurs = name && asText(log.sessionId)?.startsWith(`${this.id}__`) && messages.length > 0;
        return isOurs ? { name, task: textIn(messages[0]?.content), messages } : [];
      })
      .sort((a, b) => startOf(a) - startOf(b));
    return this.subagents;
  }

  /** These include the subagents', and the input includes the cache. */
  private stateTotals(): void {
    const { inputTokens, outputTokens } = asFields(asFields(this.manifest.metadata).aggregateUsage);
    const totals = { inputTokens: asNumber(inputTokens), outputTokens: asNumber(outputTokens) };
    if (totals.inputTokens && totals.outputTokens) this.context.stated?.(totals);
  }
}
