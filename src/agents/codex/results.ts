import type { Outcome } from "../../transcript/blocks.js";
import { type BlockDraft, blockEvent, type ResultEvent, type TranscriptEvent } from "../../transcript/events.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { OUTPUT_OF, type ReaderContext } from "../shared/format.js";
import { kindOf, type ToolKind } from "./call.js";
import { type Effect, withEffects } from "./effects.js";
import { processTask, scriptTask } from "./header.js";
import { joinOutputs } from "./outcome.js";
import { pollsProcess, processPolledBy, runsCommands } from "./script.js";

interface Call {
  block: BlockDraft & { kind: "tool_call" };
  kind: ToolKind;
  effects: Effect[];
  /** The running command or script that this call looks in on. */
  polls?: Task;
  /** Its result, while that waits for what the log says later, and the record that it came from. */
  held?: { event: ResultEvent; record: Fields | undefined };
}

/** A command or script that outlasted the call which started it. */
interface Task {
  id: string;
  call: Call;
  /** All that it has printed. */
  output: string;
  /** Its end has been told, so no later poll fails for it. */
  hasEnded?: true;
}

/**
 * Passes events on, and completes each result with what later records say of its command. A failure belongs to the call
 * that started the command, and its polls do not fail. If that call's result is already out, the first to see the end has it.
 */
export class Results {
  /** The record being read. */
  record: Fields | undefined;
  /** The calls whose result has not been passed on, by id. */
  private readonly calls = new Map<string, Call>();
  private readonly callIds = new Set<string | undefined>();
  private readonly tasks = new Map<string, Task>();
  private readonly tasksByCall = new Map<string | undefined, Task>();
  /** An event that comes after a finished call's output comes right after it, so these wait only for the next block. */
  private readonly justAnswered: Call[] = [];
  /** Of an output in an unknown shape, only an event can tell the end, so these wait for their turn's. */
  private readonly unclear: Call[] = [];

  constructor(private readonly context: Pick<ReaderContext, "emit" | "unknown" | "attribute">) {}

  readonly push = (event: TranscriptEvent): void => {
    const call = event.type === "result" ? this.calls.get(event.callId) : undefined;
    if (event.type === "result" && call && !call.held) {
      this.answer(call, event);
      return;
    }
    if (event.type === "block") {
      for (const each of this.justAnswered.splice(0)) this.release(each);
      if (event.block.kind === "tool_call") this.open(event.block);
    }
    this.context.emit(event);
  };

  /** The id of the script that is running, if any. */
  get script(): string | undefined {
    return this.runningScript()?.block.id;
  }

  /** An effect inside a script has an id of its own. */
  noteEffect(callId: string | undefined, effect: Effect, time: string | undefined): void {
    const isOfCall = this.callIds.has(callId);
    const named = this.calls.get(callId ?? "");
    const task = isOfCall
      ? (this.tasksByCall.get(callId) ?? named?.polls)
      : this.tasks.get(keyOf({}, effect.processId));
    const call = task?.call ?? (isOfCall ? named : this.runningScript());
    if (call && this.isOpen(call)) {
      call.effects.push(effect);
      if (effect.exitCode === undefined && !effect.failed) return;
      if (task) this.endBy(task, effect);
      else if (isOfCall && call.kind !== "script") this.release(call);
    } else if (effect.failed && (task ? !task.hasEnded : !isOfCall && effect.ran)) {
      const poll = task && [...this.calls.values()].find((each) => each.polls === task);
      if (poll) poll.effects.push(effect);
      else this.emitFailureNotice(task, effect, time);
    }
  }

  endTurn(): void {
    for (const call of this.unclear.splice(0)) this.release(call);
  }

  /** Passes on all that waits. */
  flush(): void {
    for (const call of this.calls.values()) this.release(call);
  }

  private open(block: Call["block"]): void {
    const kind = kindOf(block.name);
    const namesake = this.calls.get(block.id ?? "");
    if (namesake) this.release(namesake);
    const polls = this.tasks.get(keyOf(block, taskPolledBy(kind, block.input)));
    this.callIds.add(block.id ?? "");
    this.calls.set(block.id ?? "", { block, kind, effects: [], polls });
  }

  private answer(call: Call, event: ResultEvent): void {
    const { outcome } = event;
    const { block, kind, polls } = call;
    if (outcome.exitUnknown && !outcome.inBackground) this.context.unknown(OUTPUT_OF + block.name);
    call.held = { event, record: this.record };
    if (polls) {
      this.notePoll(polls, call, outcome);
    } else if (outcome.taskId) {
      const task = { id: outcome.taskId, call, output: textOf(outcome) };
      this.tasks.set(keyOf(block, task.id), task);
      this.tasksByCall.set(block.id, task);
      const end = call.effects.find(({ processId }) => kind !== "script" || processId === task.id);
      if (end) this.endBy(task, end);
      if (kind !== "poll" && kind !== "wait") return;
    } else if (this.record && mayHearMore(call, outcome)) {
      this.tasksByCall.set(block.id, { id: event.callId, call, output: textOf(outcome) });
      (outcome.exitUnknown && kind === "command" ? this.unclear : this.justAnswered).push(call);
      return;
    }
    this.release(call);
  }

  private notePoll(task: Task, poll: Call, outcome: Outcome): void {
    const { exitCode, status, taskId } = outcome;
    // The poll itself went wrong, or its output is of no known shape.
    const isScriptsEnd = poll.kind === "wait" && outcome.output !== undefined;
    if (exitCode === undefined && !taskId && !isScriptsEnd) return;
    if (this.isOpen(task.call))
      task.output += (task.call.kind === "script" && task.output ? "\n" : "") + textOf(outcome);
    if (taskId) {
      // A script can end and leave a process behind.
      task.id = taskId;
      this.tasks.set(keyOf(poll.block, taskId), task);
      outcome.taskId = undefined;
      return;
    }
    if (task.hasEnded || this.isOpen(task.call)) Object.assign(outcome, { status: "ok", exitCode: undefined });
    if (exitCode !== undefined) outcome.endedTask = { taskId: task.id, exitCode };
    this.end(task, { status, exitCode });
  }

  private endBy(task: Task, { output, exitCode }: Effect): void {
    if (task.call.kind !== "script") task.output = output || task.output;
    else if (!task.output.includes(output.trimEnd())) task.output = joinOutputs([task, { output }]);
    this.end(task, { exitCode });
  }

  private end(task: Task, { status = "ok", exitCode }: Partial<Outcome>): void {
    const outcome = task.hasEnded ? undefined : task.call.held?.event.outcome;
    task.hasEnded = true;
    if (outcome) {
      const stillRunning = { inBackground: undefined, exitUnknown: undefined, taskId: undefined };
      Object.assign(outcome, stillRunning, {
        exitCode,
        output: task.output === outcome.result ? undefined : task.output,
      });
      if (outcome.status === "ok") outcome.status = exitCode ? "error" : status;
      this.release(task.call);
    }
  }

  /** For a failure that no call is left to take. */
  private emitFailureNotice(task: Task | undefined, { ran, exitCode, output }: Effect, time: string | undefined): void {
    if (task) task.hasEnded = true;
    const callId = task?.call.block.id;
    const text = `${ran?.command ?? task?.call.block.name} failed${exitCode ? ` with exit code ${exitCode}` : ""}`;
    const endedTask = task && exitCode ? { taskId: task.id, exitCode } : undefined;
    const notice = { id: callId && `${callId}-end`, time, text, detail: output || undefined, callId, endedTask };
    this.context.emit(blockEvent({ kind: "notice", level: "error", ...notice }));
  }

  private release(call: Call): void {
    const { held, block, kind, effects } = call;
    if (!held) return;
    call.held = undefined;
    const task = this.tasksByCall.get(block.id);
    if (task) task.output = "";
    this.calls.delete(block.id ?? "");
    const outcome = withEffects(held.event.outcome, effects.splice(0), kind === "script" || kind === "wait");
    const lacksCode = outcome.status === "ok" && outcome.exitCode === undefined;
    const script = (kind === "script" && asText(block.input)) || "";
    if (lacksCode && (runsCommands(script) || (pollsProcess(script) && !call.polls?.hasEnded)))
      outcome.exitUnknown = true;
    if (held.record !== this.record) this.context.attribute?.(held.record);
    this.context.emit({ ...held.event, outcome });
    if (held.record !== this.record) this.context.attribute?.(this.record);
  }

  private isOpen(call: Call): boolean {
    return this.calls.get(call.block.id ?? "") === call;
  }

  /** One that has yet to return, or else the latest that may have left something running. */
  private runningScript(): Call | undefined {
    const scripts = [...this.calls.values()].filter(({ kind }) => kind === "script" || kind === "wait");
    const call = scripts.findLast(({ held }) => !held) ?? scripts.at(-1);
    return call?.kind === "wait" && call.polls && this.isOpen(call.polls.call) ? call.polls.call : call;
  }
}

const textOf = ({ output, result }: Outcome) => output ?? result;

/** Recorded traffic holds several conversations, and each counts its scripts from 1. */
const keyOf = ({ conversation }: Pick<BlockDraft, "conversation">, taskId: string | undefined) =>
  `${conversation} ${taskId}`;

function taskPolledBy(kind: ToolKind, input: unknown): string | undefined {
  const { session_id: process, cell_id: cell } = asFields(input);
  const id = kind === "script" ? processPolledBy(asText(input) ?? "") : kind === "wait" ? cell : process;
  if (typeof id !== "string" && typeof id !== "number") return undefined;
  return kind === "wait" ? scriptTask(id) : kind === "poll" || kind === "script" ? processTask(id) : undefined;
}

function mayHearMore({ kind, effects }: Call, { status, exitCode }: Outcome): boolean {
  // Each of a script's commands has its own item.
  if (kind === "script") return true;
  return effects.length === 0 && status === "ok" && kind !== "other" && (exitCode === undefined || kind === "patch");
}
