import { stringify } from "../../text/json.js";
import { asFieldsList, asText, type Fields, isFields } from "../../transcript/values.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { otherChats } from "./chat-files.js";
import { reportMovedFields } from "./drift.js";
import { folderNamedAbove } from "./folders.js";
import { hashOf, isSnapshot, MessageWriter } from "./messages.js";
import { textsOf } from "./parts.js";

/** How much of the log is held back for later records to change. */
const MAX_HELD_BYTES = 16 * 2 ** 20;

/** Copies are written together with the snapshot, so a message that comes later is new. */
const MAX_COPYING_MS = 1000;

const SNAPSHOT_REPLY = "Got it. Thanks for the additional context!";

export const createReader = (context: ReaderContext): Reader => new ChatReader(context);

/**
 * A `.jsonl` chat is a log to replay: a message is appended again whenever it changes, and `$set`, `$patch` and
 * `$rewindTo` edit the history. Edits apply to the messages still held; nothing that they remove is dropped.
 */
class ChatReader implements Reader {
  private readonly writer: MessageWriter;
  private readonly held = new Map<string, { message: Fields; size: number }>();
  private heldBytes = 0;
  private readonly ids = new Set<string>();
  private readonly contents = new Set<number>();
  /** A compaction logs the messages that it keeps again, under new ids. */
  private inCopies = false;
  private snapshotTime = 0;
  private readonly copyIds = new Set<string>();
  private sessionId: string | undefined;
  private unnamedCount = 0;
  private writing: Fields = {};
  private readonly otherChats: (() => void)[] = [];

  constructor(
    private readonly context: ReaderContext,
    private readonly ancestors: { callId: string; agentId: string }[] = [],
  ) {
    this.writer = new MessageWriter(
      context.emit,
      (agentId, callId) => this.readSubagent(agentId, callId),
      context.unknown,
    );
    this.writer.parentId = ancestors.at(-1)?.callId;
    if (ancestors.length > 0) return;
    const cwd = context.companions && folderNamedAbove(context.companions.folder);
    context.emit({ type: "session", info: { agent: "gemini", cwd } });
  }

  read(record: Fields, size: number): void {
    if (typeof record.$rewindTo === "string") {
      this.readMessage({ type: "$rewindTo", targetId: record.$rewindTo }, size);
    } else if (isFields(record.$patch)) {
      for (const update of [record.$patch, ...asFieldsList(record.$patch.updates)]) this.patch(update);
      this.inCopies = false;
    } else if (isFields(record.$set)) {
      this.readState(record.$set, size);
    } else if ("sessionId" in record && !("type" in record)) {
      this.readState(record, size);
    } else {
      this.readMessage(record, size);
    }
    this.release(MAX_HELD_BYTES);
  }

  pause(): void {
    for (const readOn of this.otherChats) readOn();
    this.release(-1);
  }

  end(): void {
    this.pause();
  }

  private begin(sessionId: string): void {
    this.sessionId = sessionId;
    const { companions, alone } = this.context;
    if (!companions || alone || this.ancestors.length > 0) return;
    const { earlier, later } = otherChats(companions, sessionId, this.read.bind(this));
    for (const readOn of earlier) readOn();
    this.otherChats.push(...earlier, ...later);
  }

  private readState(state: Fields, size: number): void {
    const sessionId = asText(state.sessionId);
    if (sessionId && !this.sessionId) this.begin(sessionId);
    if (state.kind === "subagent" || this.ancestors.length > 0) this.writer.isSubagent = true;
    if (this.ancestors.length === 0 && (state.projectHash || state.summary)) {
      const info = { id: this.sessionId, cwdHash: asText(state.projectHash), title: asText(state.summary) };
      this.context.emit({ type: "session", info });
    }
    const messages = asFieldsList(state.messages);
    for (const message of messages) this.readMessage(message, size / messages.length);
    if (messages.length > 0) this.inCopies = false;
  }

  private readMessage(message: Fields, size: number): void {
    const id = asText(message.id) ?? `message-${++this.unnamedCount}`;
    const text = textsOf(message.content).join("");
    const content = hashOf(`${asText(message.type)} ${text}`);
    const callIds = asFieldsList(message.toolCalls).map((call) => `call ${asText(call.id)}`);
    if (!this.ids.has(id)) {
      const time = Date.parse(asText(message.timestamp) ?? "");
      const isLater = time - this.snapshotTime > MAX_COPYING_MS;
      const isKnown = !text || text === SNAPSHOT_REPLY || this.contents.has(content);
      this.inCopies &&= isKnown && !isLater && callIds.every((callId) => this.ids.has(callId));
      if (this.inCopies) this.copyIds.add(id);
      if (isSnapshot(message)) [this.inCopies, this.snapshotTime] = [true, time];
    }
    for (const each of [id, ...callIds]) this.ids.add(each);
    this.contents.add(content);
    if (this.copyIds.has(id)) return;

    // A rewritten history leaves out fields such as `thoughts`, so versions are merged.
    const earlier = this.held.get(id);
    this.held.set(id, { message: { ...earlier?.message, ...message }, size });
    this.heldBytes += size - (earlier?.size ?? 0);
  }

  private patch(update: Fields): void {
    const id = asText(update.id) ?? "";
    const entry = this.held.get(id);
    if (!entry) return;
    const results = new Map(asFieldsList(update.toolCalls).map((call) => [call.id, call.result]));
    const toolCalls = asFieldsList(entry.message.toolCalls).map((call) => {
      const result = results.get(call.id);
      // Masking an old output saves the model's context. It is no correction of what the tool said.
      return result && !stringify(result).includes("<tool_output_masked>") ? { ...call, result } : call;
    });
    entry.message = { ...entry.message, content: update.content ?? entry.message.content, toolCalls };
  }

  private release(maxHeldBytes: number): void {
    for (const [id, { message, size }] of this.held) {
      if (this.heldBytes <= maxHeldBytes && maxHeldBytes >= 0) return;
      this.held.delete(id);
      this.heldBytes -= size;
      this.writing = message;
      this.context.attribute?.(message);
      reportMovedFields(message, this.context);
      if (!this.writer.write(id, message)) this.context.unknown(message.type);
    }
  }

  private readSubagent(agentId: string, callId: string): void {
    if (this.context.alone || this.ancestors.some((ancestor) => ancestor.agentId === agentId)) return;
    const reader = new ChatReader(this.context, [...this.ancestors, { callId, agentId }]);
    this.context.companions?.open([this.sessionId ?? "", `${agentId}.jsonl`], reader.read.bind(reader))();
    reader.end();
    this.context.attribute?.(this.writing);
  }
}
