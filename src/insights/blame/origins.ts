// Which of a session's prompts each added line of its net diff came from.
import { entryOf } from "../../text/groups.js";
import { pathFrom, resolveIn } from "../../text/paths.js";
import type { Block, ToolCallBlock } from "../../transcript/blocks.js";
import type { FileDiff } from "../files/net-diff.js";
import { excerptOf } from "../labels.js";
import { type Place, placeOf } from "../report.js";
import { Attribution } from "./attribution.js";
import type { Edit } from "./match.js";
import { writtenBy } from "./passages.js";

const ANY_TIME = { authored: Number.POSITIVE_INFINITY, committed: Number.POSITIVE_INFINITY };

export interface Origins {
  /** Each is some added lines in a row, from `row` of the file's hunks on, counted from 0. */
  lines: { path: string; row: number; count: number; turn: number }[];
  /** Of the turns that those name. */
  prompts: (Place & { text: string })[];
}

type TurnEdit = Edit & { turn: number };

export class OriginFinder {
  private readonly edits: { path: string; edit: TurnEdit }[] = [];
  private readonly prompts = new Map<number, Origins["prompts"][number]>();

  constructor(private readonly sessionFolder: () => string | undefined) {}

  added(block: Block): void {
    if (block.parentId === undefined && (block.kind === "prompt" || block.kind === "command"))
      this.prompts.set(block.turn, { ...placeOf(block), text: excerptOf(block.text.trimStart()) });
    if (block.kind === "tool_call") this.updated(block);
  }

  updated({ changes = [], cwd, turn, index }: ToolCallBlock): void {
    const folder = this.sessionFolder();
    for (const change of changes) {
      const written = writtenBy(change);
      const path = resolveIn(cwd ?? folder, change.movedTo ?? change.path);
      if (written) this.edits.push({ path, edit: { ...written, turn, time: index, isSure: true } });
    }
  }

  of(files: FileDiff[]): Origins {
    // The folder may have been found only after these were collected.
    const folder = this.sessionFolder();
    const edits = new Map<string, TurnEdit[]>();
    for (const { path, edit } of this.edits) entryOf(edits, pathFrom(folder, path), (): TurnEdit[] => []).push(edit);
    const lines = files.flatMap((file) => this.linesOf(file, edits.get(file.path) ?? []));
    const turns = new Set(lines.map(({ turn }) => turn));
    return { lines, prompts: [...this.prompts.values()].filter(({ turn }) => turns.has(turn)) };
  }

  private linesOf(file: FileDiff, written: TurnEdit[]): Origins["lines"] {
    const rows = file.hunks.flatMap((hunk) => hunk.replace(/\n$/, "").split("\n"));
    const kept = rows.flatMap((text, row) => (/^[+ ]/.test(text) ? { row, text: text.slice(1) } : []));
    const turns = this.turnsOf(file, written, kept);
    const lines: Origins["lines"] = [];
    for (const [at, { row }] of kept.entries()) {
      const [turn, last] = [turns[at], lines.at(-1)];
      if (turn === undefined || !rows[row]?.startsWith("+")) continue;
      if (last?.turn === turn && last.row + last.count === row) last.count++;
      else lines.push({ path: file.path, row, count: 1, turn });
    }
    return lines;
  }

  private turnsOf(
    { turn, edits, outsideEdits }: FileDiff,
    written: TurnEdit[],
    lines: { text: string }[],
  ): (number | undefined)[] {
    if (outsideEdits.length === 0 && edits.every((edit) => edit.turn === turn)) return lines.map(() => turn);
    const attribution = new Attribution<TurnEdit>(lines.map(({ text }) => ({ text, ...ANY_TIME })));
    // However short a line is, the diff shows that this session wrote it.
    attribution.explain(written, 0);
    return attribution.finish().map((match) => match?.edit.turn);
  }
}
