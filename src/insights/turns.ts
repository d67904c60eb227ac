import { commitsBy } from "../shell/commits.js";
import { millisecondsOf } from "../text/dates.js";
import { pathFrom, resolveIn } from "../text/paths.js";
import type { Block, ToolCallBlock } from "../transcript/blocks.js";
import { changedFiles } from "../transcript/changed-files.js";
import type { CommitAfter } from "./breakages.js";
import { excerptOf } from "./labels.js";
import { type EditedFile, type Place, placeOf } from "./report.js";

export interface Turn extends Place {
  prompt: string;
  /** It is a prompt, and no slash command. */
  isAsked: boolean;
  /** In milliseconds, from its prompt to the last that the agent did in it. */
  start?: number;
  end?: number;
  calls: number;
  files: Set<string>;
}

/** What was asked, edited and committed in each turn. */
export class Turns {
  readonly all = new Map<number, Turn>();
  readonly commits: CommitAfter[] = [];
  private readonly edited = new Map<string, EditedFile>();

  constructor(private readonly sessionFolder: () => string | undefined) {}

  /** The most changed first. */
  get files(): EditedFile[] {
    const size = ({ added = 0, removed = 0 }: EditedFile) => added + removed;
    return [...this.edited.values()]
      .map((file) => ({ ...file, path: this.shown(file.path) }))
      .sort((a, b) => size(b) - size(a));
  }

  shown(path: string): string {
    return pathFrom(this.sessionFolder(), path);
  }

  added(block: Block): void {
    const typed =
      block.parentId === undefined && (block.kind === "prompt" || block.kind === "command") ? block : undefined;
    if (typed || !this.all.has(block.turn)) {
      const prompt = excerptOf(typed?.text.trimStart() ?? "");
      this.all.set(block.turn, {
        ...placeOf(block),
        prompt,
        isAsked: typed?.kind === "prompt",
        calls: 0,
        files: new Set(),
      });
    }
    const turn = this.all.get(block.turn) as Turn;
    if (block.kind === "tool_call") turn.calls++;
    if (typed || block.responseId !== undefined) extend(turn, block.time);
  }

  /** `runCount` places its commits among the checks. */
  ended(call: ToolCallBlock, runCount: number): void {
    const turn = this.all.get(call.turn);
    if (turn) extend(turn, call.endTime);
    for (const { hash, subject } of commitsBy(call, call))
      this.commits.push({ ...placeOf(call), hash, subject: subject && excerptOf(subject), runCount });
    for (const change of changedFiles(call, call)) {
      const path = resolveIn(call.cwd ?? this.sessionFolder(), change.movedTo ?? change.path);
      const known = this.edited.get(path) ?? { ...placeOf(call), path, edits: 0, added: 0, removed: 0 };
      const sum = (name: "added" | "removed") => (known[name] ?? Number.NaN) + (change[name] ?? Number.NaN);
      const [added, removed] = [sum("added"), sum("removed")].map((count) => (Number.isNaN(count) ? undefined : count));
      this.edited.set(path, { ...known, edits: known.edits + 1, added, removed });
      turn?.files.add(path);
    }
  }
}

function extend(turn: Turn, logged: string | undefined): void {
  const time = millisecondsOf(logged);
  if (!time) return;
  turn.start ??= time;
  turn.end = Math.max(turn.end ?? time, time);
}
