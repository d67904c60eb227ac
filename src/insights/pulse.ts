import { displayNameOf, inputFields } from "../render/presenters/table.js";
import { millisecondsOf } from "../text/dates.js";
import type { Block, ToolCallBlock } from "../transcript/blocks.js";
import type { Marks } from "../transcript/state.js";
import { asFieldsList, asText } from "../transcript/values.js";
import { excerptOf, labelOf } from "./labels.js";

/** The last thing that a conversation did. After a `step`, such as a prompt or a result, the model is due to reply. */
export type Beat = "step" | "reply" | "turn_end" | "error" | "interrupt";

/** Times are in milliseconds, and missing where the log has none. */
interface Moment {
  text: string;
  time?: number;
}

/** As much of a log's end as tells what its session is doing. */
export interface Pulse extends Omit<Marks, "hasBusySubagent"> {
  last?: Moment & { beat: Beat };
  /** The latest call without a result, a subagent's before the one that started it. */
  call?: Moment & { isQuestion?: true };
  /** When the user last started a turn. */
  turnStart?: number;
  /** When a subagent that has not finished last did something. */
  subagentTime?: number;
  /** The agent's. */
  version?: string;
}

const BEATS: Partial<Record<Block["kind"], Beat>> = {
  prompt: "step",
  brief: "step",
  thinking: "step",
  tool_call: "step",
  text: "reply",
  turn_end: "turn_end",
  api_error: "error",
  interrupt: "interrupt",
};

export class PulseFinder {
  /** How many blocks have told something. */
  beats = 0;
  private last: Pulse["last"];
  private turnStart: number | undefined;
  private lastSubagentTime: number | undefined;
  private readonly open = new Map<string, ToolCallBlock>();
  /** By the call that started each. */
  private readonly busySubagents = new Map<string, number | undefined>();

  added(block: Block): void {
    const beat = BEATS[block.kind];
    if (!beat) return;
    this.beats++;
    const { parentId } = block;
    const time = millisecondsOf(block.time);
    // A model that replies again, or a turn that is over, has left its earlier calls behind.
    const isOver = beat !== "step" && beat !== "reply";
    for (const call of this.open.values()) {
      const isLaterReply = block.responseId ? block.responseId !== call.responseId : block.kind === "text";
      const isNewTurn = block.kind === "prompt" && !block.queued;
      if (call.parentId === parentId && (isOver || isLaterReply || isNewTurn)) this.open.delete(call.id);
    }
    if (block.kind === "tool_call") this.open.set(block.id, block);
    if (parentId !== undefined) {
      this.lastSubagentTime = time ?? this.lastSubagentTime;
      if (beat === "step") this.busySubagents.set(parentId, time);
      else this.endSubagent(parentId, isOver);
      return;
    }
    if (block.kind === "prompt" && !block.queued) this.turnStart = time;
    // A turn's end says nothing of how it went, and follows an error or an interruption too.
    if (beat === "turn_end" && (this.last?.beat === "error" || this.last?.beat === "interrupt")) return;
    const said = block.kind === "text" || block.kind === "api_error" ? excerptOf(block.text.trimStart()) : "";
    this.last = { beat, time, text: beat === "turn_end" ? (this.last?.text ?? "") : said };
  }

  updated(call: ToolCallBlock): void {
    // A call is also updated with its progress, and as `unanswered` only because the log ends here.
    if (call.result === undefined) return;
    const wasOpen = this.open.delete(call.id);
    const time = millisecondsOf(call.endTime ?? call.time);
    if (call.status !== "ok") this.endSubagent(call.id, true);
    if (call.parentId !== undefined) {
      if (this.busySubagents.has(call.parentId)) this.busySubagents.set(call.parentId, time);
    } else if (wasOpen && this.last?.beat === "step") this.last = { beat: "step", text: "", time };
  }

  pulseWith({ isInTurn, hasBusySubagent, awaitsApproval, hasExited }: Marks): Pulse {
    const open = [...this.open.values()];
    const call = open.findLast(isQuestion) ?? open.findLast(({ delegates }) => !delegates) ?? open.at(-1);
    const marked = hasBusySubagent ? this.lastSubagentTime : undefined;
    const times = [...this.busySubagents.values(), marked].filter((time) => time !== undefined);
    return {
      ...{ isInTurn, awaitsApproval, hasExited },
      last: this.last,
      call: call && {
        text: callText(call),
        time: millisecondsOf(call.time),
        isQuestion: isQuestion(call) || undefined,
      },
      turnStart: this.turnStart,
      subagentTime: times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined,
    };
  }

  private endSubagent(id: string, withItsCalls: boolean): void {
    this.busySubagents.delete(id);
    if (withItsCalls) for (const call of this.open.values()) if (call.parentId === id) this.open.delete(call.id);
  }
}

/** For a session whose subagents' logs were read apart from its own. */
export function withSubagents(own: Pulse, subagents: Pulse[]): Pulse {
  const pulse = { ...own };
  for (const { last, call, subagentTime, isInTurn } of subagents) {
    const time = subagentTime ?? ((isInTurn ?? last?.beat === "step") ? last?.time : undefined);
    const wasStopped = own.last?.beat === "interrupt" && (own.last.time ?? 0) >= (time ?? 0);
    if (time === undefined || wasStopped || time < (pulse.subagentTime ?? 0)) continue;
    pulse.subagentTime = time;
    if (call && !own.call?.isQuestion && time >= (own.turnStart ?? 0)) pulse.call = call;
  }
  return pulse;
}

const isQuestion = ({ actions }: ToolCallBlock) => actions?.some(({ type }) => type === "question") ?? false;

/** A label has only the start of a question, and a description in place of a command. */
export function callText(call: Pick<ToolCallBlock, "name" | "input" | "agent" | "actions">): string {
  const input = inputFields(call.input);
  const question = asText(asFieldsList(input.questions)[0]?.question ?? input.question);
  const [action, another] = call.actions ?? [];
  if (question) return excerptOf(question);
  return action?.type === "shell" && !another ? `${displayNameOf(call)}(${excerptOf(action.command)})` : labelOf(call);
}
