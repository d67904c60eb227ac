// Routes a store's records, or bare events, to the reader of their version and thread.
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { digest } from "../shared/evaluation-runs.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { textIn } from "../shared/message-parts.js";
import { isoTime, Writer } from "../shared/writer.js";
import { Events } from "./events.js";
import { OldEvents } from "./old-events.js";
import { CONVERSATION, EVENT, isEvent, isOldEvent } from "./records.js";
import { usageIn } from "./state.js";
import { HeldUsage } from "./usage.js";

export const createReader = (context: ReaderContext): Reader => new OpenHandsReader(context);

class OpenHandsReader implements Reader {
  private readonly writer: Writer;
  private readonly usage: HeldUsage;
  private readonly delegations = new Map<string, string>();
  private readonly main: Events;
  private readonly subagents = new Map<string, Events>();
  private readonly seen = new Set<unknown>();
  private old: OldEvents | undefined;
  private id: string | undefined;

  constructor(private readonly context: ReaderContext) {
    this.writer = new Writer(context);
    this.usage = new HeldUsage(context);
    this.main = new Events(this.writer, context, this.delegations);
    this.writer.session({ agent: "openhands" });
  }

  read(record: Fields): void {
    const thread = asText(record.thread);
    if (record.type === CONVERSATION) this.readState(record, thread);
    else if (record.type === EVENT) this.readStored(asFields(record.event), record.key, thread);
    else if (Array.isArray(record.history)) this.readEvaluated(record);
    else if (isEvent(record) || isOldEvent(record)) this.readEvent(record);
    else this.context.unknown(record.type ?? record.kind);
  }

  pause(): void {
    this.writer.responseId = undefined;
    this.usage.flush(this.writer);
  }

  end(): void {
    this.pause();
    this.old?.flush();
  }

  /** The first id that is offered stays the session's. Returns it. */
  private identify(id: string | undefined): string {
    if (this.id === undefined) this.writer.session({ id });
    this.id ??= id;
    return this.id ?? "";
  }

  private readState({ id, cwd, title, branch, usage }: Fields, thread: string | undefined): void {
    if (!thread) this.writer.session({ cwd: asText(cwd), title: asText(title), branch: asText(branch) });
    this.usage.add(asFields(usage), this.identify(asText(id)), !thread);
  }

  private readStored(event: Fields, key: unknown, thread: string | undefined): void {
    // A file that was half written comes again.
    if (!isEvent(event) && !isOldEvent(event)) {
      this.context.unknown("unreadable event", "conversation");
      return;
    }
    if (this.seen.has(key)) return;
    this.seen.add(key);
    this.readEvent(event, thread);
  }

  private readEvaluated({ history, metrics, instance_id }: Fields): void {
    const events = asFieldsList(history);
    const key = digest(events[0]);
    this.identify([asText(instance_id), key.slice(0, 8)].filter(Boolean).join("-"));
    // The events of version 0 have their own usage.
    if (events.some(isEvent)) this.usage.add(usageIn({ agent: metrics }), key, true);
    for (const event of events) {
      this.context.attribute?.(event);
      this.readEvent(event);
    }
    this.end();
    this.old = undefined;
  }

  private readEvent(event: Fields, thread?: string): void {
    const time = isoTime(event.timestamp);
    this.writer.time = time ?? this.writer.time;
    if (this.id === undefined) this.identify(isEvent(event) ? asText(event.id) : digest(event));
    if (!isEvent(event)) {
      this.old ??= new OldEvents(this.writer, this.context, digest(event));
      this.old.read(event);
      return;
    }
    const events = thread === undefined ? this.main : this.subagentFor(event, thread);
    if (!events) return;
    events.writer.time = time;
    events.read(event);
    this.usage.write(events.writer);
  }

  /** Only its first message, which is its task, tells which call started it. */
  private subagentFor(event: Fields, thread: string): Events | undefined {
    const known = this.subagents.get(thread);
    if (known || (event.kind !== "MessageEvent" && event.kind !== "ActionEvent")) return known;
    const callId = this.delegations.get(textIn(asFields(event.llm_message).content));
    if (!callId) this.writer.block({ kind: "subagent", id: thread, title: "Subagent" });
    const events = new Events(this.writer.below(callId ?? thread), this.context, this.delegations);
    this.subagents.set(thread, events);
    return events;
  }
}
