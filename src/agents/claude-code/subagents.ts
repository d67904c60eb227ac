import type { CompanionPath } from "../../sources/companions.js";
import { type BlockDraft, blockEvent } from "../../transcript/events.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import type { ReaderContext } from "../shared/format.js";
import { flattenContent } from "./content.js";
import { parserFor } from "./skim/plans.js";
import { type SubagentFile, SubagentFiles } from "./subagent-files.js";
import { SubagentLog } from "./subagent-log.js";
import { subagentThread, type Thread } from "./thread.js";

const NEW_FILE_MS = 10_000;

/** No call starts these. */
const isCompaction = (agentId: string) => agentId.startsWith("acompact");

/** Links each subagent, in any of Claude Code's three layouts, to the call that started it. */
export class Subagents {
  private readonly files: SubagentFiles | undefined;
  /** The prompts of the calls that have no result and no subagent yet, by call id. */
  private readonly unlinkedCalls = new Map<string, string | undefined>();
  private readonly threadsByCall = new Map<string, Thread>();
  /** By agent id. */
  private readonly attached = new Map<string, SubagentLog>();
  /** The calls whose results name a subagent that has no file yet, by its id. */
  private readonly awaitedBy = new Map<string, string>();
  private readonly workflowCalls = new Map<string, string>();
  /** Inline subagents, by agent id and by the uuid of each of their records. */
  private readonly inlineThreads = new Map<string, Thread>();
  private lastInlineThread: Thread | undefined;
  private strays = new Set<string>();
  sessionId: string | undefined;

  constructor(
    private readonly context: ReaderContext,
    private readonly read: (record: Fields, thread: Thread) => void,
  ) {
    this.files = context.companions && !context.alone ? new SubagentFiles(context.companions) : undefined;
  }

  called(call: BlockDraft & { kind: "tool_call" }): void {
    const { prompt, message } = asFields(call.input);
    if (call.id) this.unlinkedCalls.set(call.id, asText(prompt ?? message));
  }

  /** Reads the call's subagent, if it has one, so that its work comes before the result. */
  answering(callId: string, details: Fields): void {
    const agentId = asText(details.agentId);
    const runId = asText(details.runId);
    if (!agentId && !runId && this.unlinkedCalls.size === 0) return;
    if (runId) this.workflowCalls.set(runId, callId);
    if (this.unlinkedCalls.has(callId)) this.resumeLogs();
    // An interrupted subagent's result names no agent.
    const isLinked = agentId !== undefined && this.attachById(agentId, callId);
    if (agentId && !isLinked) this.awaitedBy.set(agentId, callId);
    if (!isLinked && (runId || this.unlinkedCalls.get(callId))) this.linkFiles(agentId ? undefined : callId);
    this.unlinkedCalls.delete(callId);
  }

  /** A subagent's message inside a progress record: a copy where its file exists, and else its only record. */
  readEmbedded(callId: string, data: Fields): void {
    const agentId = asText(data.agentId);
    if (agentId && this.attachById(agentId, callId)) return;
    const thread = this.threadOf(callId);
    thread.agentId = agentId;
    this.read(asFields(data.message), thread);
  }

  /** The thread of an `isSidechain` record in the session's own log. */
  inlineThreadOf(record: Fields): Thread {
    // Only our own runs say it outright.
    const callId = asText(record.parentCallId);
    if (callId) return this.threadOf(callId);
    const agentId = asText(record.agentId);
    const parent = asText(record.parentUuid);
    const thread =
      this.inlineThreads.get(agentId ?? parent ?? "") ??
      (parent && !agentId ? this.lastInlineThread : undefined) ??
      this.startInlineThread(record);
    const key = agentId ?? asText(record.uuid);
    if (key) this.inlineThreads.set(key, thread);
    this.lastInlineThread = thread;
    return thread;
  }

  pause(): void {
    for (const log of this.attached.values()) log.readOn();
    this.resumeLogs();
    if (this.unlinkedCalls.size === 0) for (const log of this.attached.values()) log.releaseAll();
    const strays = this.linkFiles();
    // A new file's call may not be logged yet, so a file must outlast a pause, with no call open, to count as a stray.
    const mayBeClaimed = (file: SubagentFile) =>
      this.unlinkedCalls.size > 0 ||
      !(this.strays.has(file.agentId) || Date.now() - Date.parse(file.time ?? "") > NEW_FILE_MS);
    for (const file of strays) if (isCompaction(file.agentId) || !mayBeClaimed(file)) this.adopt(file);
    this.strays = new Set(strays.map((file) => file.agentId));
  }

  end(): void {
    for (const log of this.attached.values()) log.readOn();
    this.resumeLogs();
    for (const file of this.linkFiles()) this.adopt(file);
    for (const log of this.attached.values()) log.releaseAll();
  }

  private threadOf(callId: string): Thread {
    const thread = this.threadsByCall.get(callId) ?? subagentThread(callId);
    this.threadsByCall.set(callId, thread);
    this.unlinkedCalls.delete(callId);
    return thread;
  }

  private callWithPrompt(prompt: string | undefined): string | undefined {
    return prompt ? [...this.unlinkedCalls].find(([, candidate]) => candidate === prompt)?.[0] : undefined;
  }

  private startInlineThread(root: Fields): Thread {
    const callId =
      this.unlinkedCalls.size > 0 && this.callWithPrompt(flattenContent(asFields(root.message).content).text);
    if (callId) return this.threadOf(callId);
    const agentId = asText(root.agentId) ?? asText(root.uuid)?.slice(0, 8) ?? String(this.inlineThreads.size);
    return this.announce({ agentId, time: asText(root.timestamp) });
  }

  private attachById(agentId: string, callId: string): boolean {
    const log = this.attached.get(agentId);
    const path = log ? undefined : this.files?.pathOf(agentId);
    if (path) this.attach(agentId, path, this.threadOf(callId));
    log?.readOn();
    if (log?.nextBrief && this.unlinkedCalls.has(callId)) log.resume(this.threadOf(callId));
    return Boolean(log ?? path);
  }

  private attach(agentId: string, path: CompanionPath, thread: Thread): void {
    const { companions } = this.context;
    const log = new SubagentLog(thread, this.read);
    this.attached.set(agentId, log);
    if (companions) log.readOn = companions.open(path, log.take, parserFor(this.context));
    log.readOn();
  }

  /** Hands each later job of a subagent to the open call that gave its brief. */
  private resumeLogs(): void {
    for (const log of this.attached.values()) {
      const callId = this.callWithPrompt(log.nextBrief);
      if (callId) log.resume(this.threadOf(callId));
    }
  }

  /** Attaches the files whose call is open, or is this call, or started their workflow. Returns the others. */
  private linkFiles(onlyCallId?: string): SubagentFile[] {
    const unlinked: SubagentFile[] = [];
    for (const file of this.files?.list(this.sessionId, (agentId) => this.attached.has(agentId)) ?? []) {
      // Reading one file can attach another, for a subagent's own subagent.
      if (this.attached.has(file.agentId)) continue;
      const awaitedBy = this.awaitedBy.get(file.agentId);
      const callId = awaitedBy ?? file.callId ?? this.callWithPrompt(file.brief);
      const workflowCallId = this.workflowCalls.get(file.path.at(-2) ?? "");
      const isOpen = callId !== undefined && (this.unlinkedCalls.has(callId) || this.threadsByCall.has(callId));
      if (workflowCallId) this.adopt(file, workflowCallId);
      else if (callId && (isOpen || awaitedBy) && callId === (onlyCallId ?? callId))
        this.attach(file.agentId, file.path, this.threadOf(callId));
      else unlinked.push(file);
    }
    return unlinked;
  }

  private adopt(file: SubagentFile, parentId?: string): void {
    if (!this.attached.has(file.agentId)) this.attach(file.agentId, file.path, this.announce(file, parentId));
  }

  private announce({ agentId, description, brief, time }: Omit<SubagentFile, "path">, parentId?: string): Thread {
    const id = `agent-${agentId}`;
    const purpose = isCompaction(agentId) ? "compaction" : brief === "Warmup" ? "warm-up" : undefined;
    const title = description ?? purpose ?? agentId;
    this.context.emit(blockEvent({ kind: "subagent", id, parentId, time, title }));
    return { parentId: id, isSubagent: true };
  }
}
