import { type Scope, scopesOf } from "../shell/checks/scope.js";
import { formatsCode } from "../shell/writes.js";
import { entryOf } from "../text/groups.js";
import { pathFrom, resolveIn } from "../text/paths.js";
import { type Block, isUnrecorded, type NoticeBlock, type ToolCallBlock } from "../transcript/blocks.js";
import type { Action, CheckRun } from "../transcript/facts.js";
import { isScratch } from "./findings/paths.js";
import { type Place, placeOf, type Step } from "./report.js";

/** A run of a check, at the place of the call that started it. */
export interface Run extends Place, Omit<CheckRun, "callId"> {
  /** One for each check that it may have been. */
  scopes: Scope[];
  /** Those of the command that its task stands for. */
  aliases: Scope[];
  /** How many calls with checks, steps and edits came before its start. It has not seen the later ones. */
  runCount: number;
  stepCount: number;
  editCount: number;
  /** The turn in which its outcome was logged. */
  knownIn: number;
}

export interface TurnEnd {
  turn: number;
  editCount: number;
  /** The main conversation's last block, if it is a reply that came after the last check's outcome. */
  reply?: Place & { text: string };
}

/** A session's checks in the order of their starts, with what happened between them. */
export class CheckLog {
  /** Not yet made safe: few of them are ever shown. */
  readonly steps: Step[] = [];
  editCount = 0;
  readonly formatterRuns: Start[] = [];
  /** The runs of each call, and its place among them. */
  private readonly calls: Run[][] = [];
  private readonly places = new Map<string, number>();
  /** Also those whose checks only their end will show. */
  private readonly inBackground = new Map<string, Start>();
  private readonly ends: TurnEnd[] = [];
  private readonly scopes = new Map<string, Scope[]>();
  private turn = 1;
  private reply: TurnEnd["reply"];
  private hasTurnEnded = false;

  constructor(readonly sessionFolder: () => string | undefined) {}

  get runCount(): number {
    return this.calls.length;
  }

  get runs(): Run[] {
    return this.calls.flat();
  }

  latestRuns(calls: number): Run[] {
    return this.calls.slice(-calls).flat();
  }

  get turnEnds(): TurnEnd[] {
    const { turn, editCount, reply } = this;
    return this.hasTurnEnded ? [...this.ends, { turn, editCount, reply }] : this.ends;
  }

  added(block: Block): void {
    if (block.kind === "notice") this.addRuns(block);
    if (block.parentId !== undefined) return;
    if ((block.kind === "prompt" && !block.queued) || block.kind === "command") {
      if (block.turn > this.turn) this.ends.push({ turn: this.turn, editCount: this.editCount, reply: this.reply });
      [this.turn, this.reply, this.hasTurnEnded] = [block.turn, undefined, false];
    } else if (block.kind === "text" || block.kind === "tool_call") {
      this.reply = block.kind === "text" ? { ...placeOf(block), text: block.text.slice(0, 500) } : undefined;
      this.hasTurnEnded = block.kind === "text";
    } else if (block.kind === "turn_end" || block.kind === "interrupt" || block.kind === "api_error") {
      this.hasTurnEnded = true;
    }
  }

  ended(call: ToolCallBlock): void {
    const actions = call.actions ?? call.changes?.map(({ path }) => ({ type: "write" as const, path })) ?? [];
    // A script's checks come after what it writes, unless a patch follows its last command.
    const end = actions.findLastIndex(({ type }) => type === "shell") + 1;
    for (const { path, byShell } of call.changes ?? []) if (byShell) this.edited(call, path);
    this.addSteps(call, actions.slice(0, end));
    if (call.status === "ok" && actions.some((each) => each.type === "shell" && formatsCode(each.command)))
      this.formatterRuns.push(this.startAt(call));
    if (call.taskId) {
      this.inBackground.set(call.id, this.startAt(call));
      this.setRuns(call.id, []);
    }
    this.addRuns(call);
    this.addSteps(call, actions.slice(end));
  }

  private addSteps(call: ToolCallBlock, actions: Action[]): void {
    if (call.status !== "ok" && call.status !== "error" && !isUnrecorded(call)) return;
    for (const action of actions) {
      if (action.type === "shell" && !call.checks)
        this.steps.push({ ...placeOf(call), type: "command", text: action.command });
      else if (action.type === "write" && (call.status === "ok" || call.changes)) this.edited(call, action.path);
    }
  }

  private edited(call: ToolCallBlock, path: string): void {
    if (isScratch(pathFrom(this.sessionFolder(), path, call.cwd))) return;
    this.editCount++;
    this.steps.push({ ...placeOf(call), type: "edit", text: resolveIn(call.cwd, path) });
  }

  private addRuns(block: ToolCallBlock | NoticeBlock): void {
    const { checks = [] } = block;
    const startedBy = checks[0]?.callId;
    if (checks.length === 0) return;
    const start = this.inBackground.get(startedBy ?? block.id) ?? this.startAt(block);
    const earlier = (startedBy && this.calls[this.places.get(startedBy) ?? -1]) || [];
    const runs = checks.map(({ callId: _, ...check }): Run => {
      const known = earlier.find(({ command }) => command === check.command);
      // A look at a part of the output takes nothing back.
      if (known?.outcome === "failed" && check.lines.length === 0) return known;
      const [scopes = [], aliases = []] = [check.command, check.runs].map((command) => this.scopesOf(command, check));
      return {
        ...check,
        ...start,
        scopes,
        aliases,
        knownIn: known?.outcome === check.outcome ? known.knownIn : this.turn,
      };
    });
    // Some local models give every call the same id.
    this.setRuns(startedBy || this.inBackground.has(block.id) ? start.blockId : `${block.index}`, runs);
    // What the agent said before it knew is no claim about this run.
    if (startedBy) this.reply = undefined;
  }

  private setRuns(callId: string, runs: Run[]): void {
    this.calls[entryOf(this.places, callId, () => this.calls.length)] = runs;
  }

  private startAt(block: Block): Start {
    return { ...placeOf(block), runCount: this.runCount, stepCount: this.steps.length, editCount: this.editCount };
  }

  private scopesOf(command: string | undefined, check: Pick<CheckRun, "cwd" | "kind">): Scope[] {
    if (!command) return [];
    return entryOf(this.scopes, `${check.cwd}\n${command}`, () => scopesOf(command, check, this.sessionFolder()));
  }
}

export type Start = Place & Pick<Run, "runCount" | "stepCount" | "editCount">;
