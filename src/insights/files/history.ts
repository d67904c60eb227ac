import type { TranscriptListener } from "../../transcript/assembler.js";
import type { Block, Outcome, ToolCallBlock } from "../../transcript/blocks.js";
import type { Backup } from "../../transcript/facts.js";
import { excerptOf } from "../labels.js";
import { relativeTo, resolveIn } from "../paths.js";
import { type Finding, placeOf } from "../report.js";
import { commandsOf } from "../shell/commands.js";
import { writesOf } from "../shell/writes.js";
import { type Evidence, Timeline } from "./timeline.js";

/** A backup's text, by its name. Nothing if it is gone. */
export type LoadBackup = (name: string) => { text: string; isUtf8: boolean } | undefined;

/** A shell command that may have changed files. */
export interface ShellChange extends Finding {
  command: string;
  /** The files that it names, from the session's folder. */
  paths: string[];
}

interface Entry {
  /** Resolved. */
  path: string;
  evidence: Evidence;
}

/** Collects what a session's log says of files. The log must be read with `contents`. */
export class FileHistory implements TranscriptListener {
  readonly shellChanges: ShellChange[] = [];
  /** What the user asked for in each turn. */
  readonly prompts = new Map<number, string>();
  private readonly entries: Entry[] = [];
  private readonly backups = new Map<string, Backup>();
  /** One copy of each text that was read, however often. */
  private readonly texts = new Map<string, string>();

  constructor(readonly sessionFolder: () => string | undefined = () => undefined) {}

  added(block: Block): void {
    if (block.kind === "tool_call") this.updated(block);
    else if (block.kind === "tool_result") this.collect(block);
    else if ((block.kind === "prompt" || block.kind === "command") && block.parentId === undefined) {
      this.prompts.set(block.turn, excerptOf(block.text));
      if (block.kind === "command" && block.text.startsWith("!"))
        this.noteCommand(block, block.text.slice(1), this.sessionFolder());
    }
  }

  updated(call: ToolCallBlock): void {
    if (call.status === "running" || call.status === "denied") return;
    for (const action of call.actions ?? []) {
      if (action.type === "shell" && !action.isResumed)
        this.noteCommand(call, action.command, resolveIn(call.cwd ?? this.sessionFolder(), action.cwd ?? "."));
    }
    this.collect(call);
  }

  backedUp(backup: Backup): void {
    this.backups.set(`${backup.path} ${backup.name} ${backup.time}`, backup);
  }

  /** One for each file that the session changed, or with `isWanted` for each of those files that it also only read. */
  timelines(loadBackup?: LoadBackup, isWanted?: (path: string) => boolean): Timeline[] {
    const folder = this.sessionFolder();
    const timelines = new Map<string, Timeline>();
    for (const { path, evidence } of this.entries) {
      const isChange = evidence.type === "change" || evidence.type === "move";
      if (!timelines.has(path) && (isChange || (evidence.type === "read" && isWanted?.(path))))
        timelines.set(path, new Timeline(relativeTo(folder, path)));
    }
    const backups = new Map([...timelines.keys()].map((path) => [path, [] as Backup[]]));
    for (const backup of this.backups.values()) backups.get(resolveIn(folder, backup.path))?.push(backup);
    for (const list of backups.values()) list.sort((a, b) => timeOf(a) - timeOf(b));

    const latest = new Map<string, Evidence>();
    /** Backups are logged out of order, so they are placed by their times. */
    const takeBackups = (path: string, next: Evidence | undefined) => {
      const waiting = backups.get(path) ?? [];
      for (let backup = waiting[0]; backup && isDue(backup, next); backup = waiting[0]) {
        waiting.shift();
        const near = latest.get(path) ?? next;
        const evidence = near && evidenceOf(backup, near, loadBackup);
        if (evidence && !(backup.isOriginal && timelines.get(path)?.steps.length)) timelines.get(path)?.take(evidence);
      }
    };
    for (const { path, evidence } of this.entries) {
      const paths = evidence.type === "command" ? [...timelines.keys()].filter(namedBy(path)) : [path];
      for (const each of paths) {
        takeBackups(each, evidence);
        timelines.get(each)?.take(evidence);
        latest.set(each, evidence);
      }
    }
    for (const path of timelines.keys()) takeBackups(path, undefined);
    return [...timelines].filter(([path]) => isWanted?.(path) ?? true).map(([, timeline]) => timeline);
  }

  /** A script that failed in the end has still made the changes that are recorded for it. */
  private collect(block: Block & Partial<Omit<Outcome, "status">> & { cwd?: string }): void {
    const moment = { ...placeOf(block), time: block.endTime ?? block.time };
    const add = (path: string, evidence: Evidence) =>
      this.entries.push({ path: resolveIn(block.cwd ?? this.sessionFolder(), path), evidence });
    for (const { path, ...read } of block.reads ?? []) {
      read.text = this.texts.get(read.text) ?? read.text;
      this.texts.set(read.text, read.text);
      add(path, { ...moment, type: "read", read });
    }
    for (const change of block.changes ?? []) {
      const isPureMove = change.movedTo && !change.diff && !change.replacements;
      if (!isPureMove) add(change.path, { ...moment, type: "change", change });
      if (!change.movedTo) continue;
      const carrier = {};
      add(change.path, { ...moment, type: "move", carrier, isArrival: false });
      add(change.movedTo, { ...moment, type: "move", carrier, isArrival: true });
    }
  }

  private noteCommand(block: Block & { endTime?: string }, command: string, cwd: string | undefined): void {
    const writes = writesOf(command, commandsOf(command, cwd));
    if (!writes) return;
    const paths = writes.paths.map((path) => relativeTo(this.sessionFolder(), path));
    this.shellChanges.push({ ...placeOf(block), source: "inferred", command: excerptOf(command), paths });
    const evidence = { ...placeOf(block), time: block.endTime ?? block.time, type: "command" } as const;
    for (const path of writes.paths) this.entries.push({ path, evidence });
  }
}

const timeOf = ({ time }: { time?: string }) => Date.parse(time ?? "");

function isDue(backup: Backup, next: Evidence | undefined): boolean {
  return !next || timeOf(backup) <= timeOf(next) || (backup.isOriginal && next.type === "change");
}

function evidenceOf(
  { name, time }: Backup,
  { turn, blockId }: Evidence,
  load: LoadBackup | undefined,
): Evidence | undefined {
  if (name === undefined) return { turn, blockId, time, type: "absent" };
  const backup = load?.(name);
  const read = backup && { text: backup.text, firstLine: 1, reachesEnd: true };
  return read && { turn, blockId, time, type: "read", read: backup.isUtf8 ? read : { ...read, fidelity: "decoded" } };
}

/** Tells the paths that are the pattern or under it. `*` matches within a name, and `**` across names. */
export function namedBy(pattern: string): (path: string) => boolean {
  if (!pattern.includes("*")) return (path) => path === pattern || path.startsWith(`${pattern}/`);
  const source = pattern
    .replace(/[.+?^${}()|[\]\\]/g, "\\$&")
    .replace(/\*{2,}\/?|\*/g, (stars) => (stars === "*" ? "[^/]*" : stars.endsWith("/") ? "(?:.*/)?" : ".*"));
  const expression = new RegExp(`^${source}(?:/|$)`);
  return (path) => expression.test(path);
}
