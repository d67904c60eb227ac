import type { BlockDraft, SessionInfo } from "../../transcript/events.js";
import { asFields, asList, asNumber, asText, type Fields, isFields, parseJson } from "../../transcript/values.js";
import { reportMissingCounts } from "../shared/counts.js";
import { checkKnown, reportOtherParts } from "../shared/unknown-values.js";
import { agentMessageBlock } from "./agent-messages.js";
import { QUIET_EVENTS, QUIET_ITEMS, QUIET_RECORDS } from "./bookkeeping.js";
import { readContent } from "./content.js";
import { Conversation } from "./conversation.js";
import { effectOf } from "./effects.js";
import { errorText } from "./errors.js";
import { InheritedHistory, parentIdIn, subagentTypeIn } from "./inherited.js";
import { Results } from "./results.js";
import { statusIn } from "./status.js";
import type { SegmentContext, ThreadState } from "./thread-state.js";
import { UsageCounter } from "./usage.js";

const COUNTS = ["input_tokens", "cached_input_tokens"];
const SPAWNED = /^\{[^{]{0,500}"agent_id"/;
const IMPORTED_TURN = "external-import-turn-";

/** Reads one rollout file. */
export class Segment {
  readonly usage: UsageCounter;
  private readonly results: Results;
  private readonly conversation: Conversation;
  private sessionId: string | undefined;
  private inherited: InheritedHistory | undefined;
  private isInherited = false;
  private ordinal = -1;
  private readonly turnIds = new Set<string>();
  private turnId: string | undefined;
  /** A fork's copy of its parent's turns may be in the same file as they are. */
  private inRepeatedTurn = false;
  private lastError: string | undefined;
  /** The roles that have a `response_item`. Their events are duplicates. */
  private readonly loggedRoles = new Set<unknown>();
  private unconfirmed: { message: Fields; record: Fields }[] = [];
  private record: Fields = {};
  private countsFirst: boolean | undefined;

  /** `position` is the file's among those of its thread, from 0. */
  constructor(
    private readonly context: SegmentContext,
    private readonly thread: ThreadState,
    private readonly position = 0,
  ) {
    this.results = new Results(context);
    this.usage = new UsageCounter((usage) => context.emit({ type: "usage", usage }));
    this.conversation = new Conversation(this.results, (block) => this.noteBlock(block));
  }

  /** Whether it only retells the parent's history to a subagent. To be asked of each record once, before it is read. */
  retells(record: Fields): boolean {
    this.ordinal = asNumber(record.ordinal) ?? this.ordinal + 1;
    this.isInherited = this.inherited?.includes(record, this.ordinal) ?? false;
    return this.isInherited && this.conversation.isSubagent;
  }

  read(record: Fields, isRetold = this.retells(record)): void {
    const payload = asFields(record.payload);
    this.record = this.results.record = record;
    this.conversation.time = asText(record.timestamp);
    const status = isRetold ? undefined : statusIn(record);
    if (status) this.context.status?.(status);
    if (record.type === "session_meta") this.readHeader(payload);
    else if (record.type === "turn_context") this.usage.readSettings(payload, false);
    else if (payload.type === "thread_settings_applied")
      this.usage.readSettings(asFields(payload.thread_settings), true);
    else if (payload.type === "token_count") this.readCount(payload);
    else if (isRetold) return;
    else if (record.type === "event_msg" && payload.type === "task_started") this.startTurn(asText(payload.turn_id));
    else if (!this.inRepeatedTurn) this.readHistory(record, payload);
  }

  /** Emits what waits for a later record. */
  flush(): void {
    this.usage.flush();
    this.results.flush();
  }

  end(): void {
    this.confirmMessages();
    this.flush();
  }

  private readHistory(record: Fields, payload: Fields): void {
    if (!this.isInherited) this.thread.subagents?.noteTime(this.conversation.time);
    if (record.type === "response_item") this.readItem(payload, "response_item/");
    else if (record.type === "event_msg") this.readEvent(payload);
    else if (record.type === "compacted") this.readCompaction(payload);
    else if (record.type === "token_usage_record") this.readUsageRecord(payload);
    else if (record.type === "inter_agent_communication") this.conversation.add(agentMessageBlock(payload));
    else if (record.type === undefined && "id" in record) this.readHeader(record);
    else if (!QUIET_RECORDS.has(record.type) && record.record_type !== "state") this.readItem(record, "");
  }

  private readHeader(header: Fields): void {
    const isFirst = this.sessionId === undefined;
    this.sessionId = asText(header.id) ?? "";
    if (!isFirst) return;
    const { conversation, position } = this;
    const parentId = parentIdIn(header);
    const { branch, commit_hash: commit } = asFields(header.git);
    const info: SessionInfo = {
      id: this.sessionId,
      parentId,
      subagentType: subagentTypeIn(header),
      cwd: asText(header.cwd),
      version: asText(header.cli_version),
    };
    if (position === 0)
      this.context.emit({ type: "session", info: { ...info, branch: asText(branch), commit: asText(commit) } });

    this.inherited = new InheritedHistory({ timestamp: conversation.time, ...header });
    this.usage.continues = header.history_base != null || header.forked_from_id != null;
    conversation.isSubagent = parentId !== undefined;
    conversation.scope =
      (parentId ? `${this.sessionId.slice(-12)}-` : "") + (position > 0 ? `part${position + 1}-` : "");
    // A revert starts a new file, which says how much of the thread it keeps.
    const kept = asNumber(asFields(header.history_base).end_ordinal_exclusive) ?? 0;
    if (kept > 0) this.ordinal = asNumber(this.record.ordinal) ?? kept;
    const abandoned = this.thread.prompts.filter(({ ordinal }) => ordinal >= kept).length;
    if (abandoned > 0) this.rewind(abandoned);
  }

  private startTurn(loggedId: string | undefined): void {
    // Every import counts its turns from 1, and a review's turn is logged by both its threads.
    const isShared = loggedId?.startsWith(IMPORTED_TURN) || this.conversation.isSubagent;
    const turnId = loggedId && isShared ? `${loggedId}-${this.sessionId?.slice(-12)}` : loggedId;
    this.usage.flush();
    this.turnId = loggedId;
    this.lastError = undefined;
    this.inRepeatedTurn = turnId !== undefined && this.turnIds.has(turnId);
    if (turnId) this.turnIds.add(turnId);
    this.conversation.setInTurn(true, this.inRepeatedTurn ? undefined : turnId);
  }

  private endTurn(event: Fields): void {
    const { conversation } = this;
    this.confirmMessages();
    this.thread.subagents?.endTurn();
    const durationMs = asNumber(event.duration_ms);
    if (event.error) this.addError(event.error);
    else if (event.type === "turn_aborted") conversation.add({ kind: "interrupt" });
    else if (durationMs !== undefined) conversation.add({ kind: "turn_end", durationMs });
    conversation.setInTurn(false);
  }

  /** A turn's end repeats the error that ended it. */
  private addError(error: unknown, mayRepeat = true): void {
    const text = errorText(error);
    if (!mayRepeat || text !== this.lastError) this.conversation.add({ kind: "api_error", text });
    this.lastError = text;
  }

  private noteBlock(block: BlockDraft): void {
    if (block.kind === "prompt") this.thread.prompts.push({ id: block.id, ordinal: this.ordinal });
    else if (block.kind === "tool_call" && block.delegates && !this.isInherited) this.thread.subagents?.called(block);
  }

  private rewind(turns: number): void {
    const { prompts } = this.thread;
    const [first] = prompts.splice(Math.max(0, prompts.length - turns));
    this.conversation.add({ kind: "rewind", targetId: first?.id });
  }

  private readItem(item: Fields, typePrefix: string): void {
    if (item.type === "message") {
      checkKnown(this.context, "role", item.role, ["user", "assistant", "developer", "system"]);
      reportOtherParts(this.context, item.content, "refusal");
      this.loggedRoles.add(item.role);
      this.unconfirmed = this.unconfirmed.filter(({ message }) => message.role !== item.role);
    }
    if (item.type !== "reasoning") this.confirmMessages();
    if (!asText(item.type)?.endsWith("_output")) this.usage.flush();
    else if (SPAWNED.test(asText(item.output) ?? ""))
      this.link(item.call_id, asFields(parseJson(`${item.output}`)).agent_id);
    if (!this.conversation.read(item)) this.context.unknown(asText(item.type) && typePrefix + item.type);
  }

  /** A message's event can come before its `response_item`, and stands in for it only if that never comes. */
  private holdMessage(role: string, content: unknown): void {
    if (!this.loggedRoles.has(role))
      this.unconfirmed.push({ message: { type: "message", role, content }, record: this.record });
  }

  private confirmMessages(): void {
    for (const { message, record } of this.unconfirmed.splice(0)) {
      this.context.attribute?.(record);
      this.conversation.read(message);
    }
    this.context.attribute?.(this.record);
  }

  /** Newer versions wrap most events as an item in `item_completed`, and name them in another style. */
  private readEvent(wrapper: Fields): void {
    const isItem = wrapper.type === "item_completed";
    const event = isItem ? asFields(wrapper.item) : wrapper;
    const callId = asText(event.call_id ?? event.event_id ?? event.id);
    switch (event.type) {
      case "user_message":
      case "UserMessage":
        this.holdMessage("user", event.message ?? event.content);
        break;
      case "agent_message":
      case "AgentMessage":
        this.holdMessage("assistant", event.message ?? event.content);
        break;
      case "task_complete":
      case "turn_aborted":
        this.endTurn(event);
        break;
      case "thread_rolled_back":
        this.rewind(asNumber(event.num_turns) ?? 1);
        break;
      case "thread_name_updated":
        if (!this.isInherited) this.context.emit({ type: "session", info: { title: asText(event.thread_name) } });
        break;
      case "entered_review_mode":
      case "EnteredReviewMode":
        this.conversation.add({ kind: "command", text: `/review ${asText(event.user_facing_hint) ?? ""}`.trimEnd() });
        break;
      case "error":
      case "stream_error":
        this.addError(event, false);
        break;
      case "warning":
        this.conversation.add({ kind: "notice", level: "warning", text: asText(event.message) ?? "Warning" });
        break;
      case "collab_agent_spawn_end":
        this.link(callId, event.new_thread_id);
        break;
      case "sub_agent_activity":
      case "SubAgentActivity":
        if (event.kind === "started") this.link(callId, event.agent_thread_id);
        break;
      case "CollabAgentToolCall":
        if (event.tool === "spawn_agent") this.link(callId, asList(event.receiver_thread_ids)[0]);
        break;
      default: {
        const effect = effectOf(event);
        // The user's own command is logged as a message too.
        if (effect && event.source !== "user_shell") this.results.noteEffect(callId, effect, this.conversation.time);
        if (effect || (isItem ? QUIET_ITEMS : QUIET_EVENTS).has(event.type)) break;
        this.context.unknown(`${isItem ? "item_completed" : "event_msg"}/${asText(event.type)}`);
      }
    }
  }

  private link(callId: unknown, threadId: unknown): void {
    const id = asText(threadId);
    if (id && !this.isInherited) this.thread.subagents?.spawned(id, asText(callId), this.results.script);
  }

  private readCompaction(compaction: Fields): void {
    this.usage.flush();
    this.conversation.add({ kind: "compaction" });
    const text = readContent(compaction.message).texts.join("\n");
    if (text) this.conversation.add({ kind: "context", source: "summary", text });
  }

  private readUsageRecord(record: Fields): void {
    reportMissingCounts(record.usage, COUNTS, this.context);
    if (!this.countsElsewhere) this.usage.readRecord(record, this.usagePlace);
  }

  private readCount({ info }: Fields): void {
    reportMissingCounts(asFields(info).last_token_usage, COUNTS, this.context);
    // Early versions, which name no turns, log a response's items only after its count.
    this.countsFirst ??= isFields(info)
      ? !this.turnId && !this.conversation.responseId && !this.usage.continues
      : undefined;
    const place = this.usagePlace;
    if (this.countsFirst) place.responseId = this.conversation.nextResponseId;
    this.usage.readCount(info, place, this.countsElsewhere);
  }

  /** In the parent's log, or in that of the agent which the turn was imported from. */
  private get countsElsewhere(): boolean {
    return this.isInherited || this.inRepeatedTurn || this.turnId?.startsWith(IMPORTED_TURN) === true;
  }

  private get usagePlace() {
    const { responseId, time } = this.conversation;
    return { id: `${this.turnId ?? this.sessionId}`, responseId, time };
  }
}
