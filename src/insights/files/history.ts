import { commandsOf } from "../../shell/commands.js";
import { type Writes, writesOf } from "../../shell/writes.js";
import { MAX_WRITING_SCRIPT_LENGTH, writtenBy } from "../../shell/written/calls.js";
import type { Written } from "../../shell/written/script.js";
import { fromGitBash, isAbsolute, relativeTo, resolveIn } from "../../text/paths.js";
import type { TranscriptListener } from "../../transcript/assembler.js";
import {
  type Block,
  type FileChange,
  isUnrecorded,
  type Outcome,
  type ToolCallBlock,
} from "../../transcript/blocks.js";
import type { Backup } from "../../transcript/facts.js";
import { excerptOf } from "../labels.js";
import { placeOf, type Sourced } from "../report.js";
import { isOftenCrlf, lineEndsShown } from "./line-ends.js";
import { memoryForEvidence, memoryForText } from "./memory.js";
import { namedBy } from "./named-by.js";
import { type Evidence, Timeline } from "./timeline.js";
import type { Doubt } from "./version.js";

/** A backup's text, by its name. Nothing if it is gone. */
export type LoadBackup = (name: string) => { text: string; isUtf8: boolean } | undefined;

/** A shell command that may have changed files. */
export interface ShellChange extends Sourced {
  command: string;
  /** The files that it names, from the session's folder. */
  paths: string[];
}

type Ended = Block & Partial<Omit<Outcome, "status">> & { cwd?: string };

interface Entry {
  /** Resolved, as far as the folder was known. For a doubt, a pattern. */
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

  /** `requireMemory` may throw, to stop a replay that has no room for that many more bytes. */
  constructor(
    readonly sessionFolder: () => string | undefined,
    private readonly requireMemory: (bytes: number) => void = () => {},
  ) {}

  added(block: Block): void {
    if (block.kind === "tool_call") this.updated(block);
    else if (block.kind === "tool_result") this.collect(block);
    else if (block.kind === "rewind") this.doubt(block, "", "rewind", block.targetTurn ?? 1);
    else if ((block.kind === "prompt" || block.kind === "command") && block.parentId === undefined) {
      this.prompts.set(block.turn, excerptOf(block.text));
      if (block.kind === "command" && block.text.startsWith("!"))
        this.noteCommand(block, block.text.slice(1), this.sessionFolder());
    }
  }

  updated(call: ToolCallBlock): void {
    if (call.status === "running" || call.status === "denied") return;
    const folder = call.cwd ?? this.sessionFolder();
    const changes = call.changes?.toReversed() ?? [];
    const hasWritten = changes.some(({ byShell }) => byShell);
    /** Up to the next that a command made. */
    const takeChanges = () => {
      for (let change = changes.pop(); change; change = change.byShell ? undefined : changes.pop())
        this.addChange(call, change);
    };
    for (const action of call.actions ?? []) {
      if (action.type !== "shell" || action.isResumed) continue;
      const cwd = resolveIn(folder, action.cwd ?? ".");
      this.noteCommand(call, action.command, cwd, hasWritten ? writtenBy(action, call, call.cwd) : [], takeChanges);
      for (const { path, lineEnd } of lineEndsShown(call, action)) {
        const evidence = { ...momentOf(call), type: "line-end", lineEnd } as const;
        this.entries.push({ path: this.fromShell(resolveIn(cwd, path)), evidence });
      }
    }
    this.collect({ ...call, changes: changes.reverse() });
    if (isUnrecorded(call))
      for (const { path, movedTo } of changes)
        this.add(call, movedTo ?? path, { ...momentOf(call), type: "doubt", by: "edit" });
  }

  backedUp(backup: Backup): void {
    this.backups.set(`${backup.path} ${backup.name} ${backup.time}`, backup);
  }

  /** The absolute paths that the log names. */
  get absolutePaths(): Set<string> {
    return new Set(this.entries.map(({ path }) => path).filter(isAbsolute));
  }

  /** One for each file that the session changed, or with `isWanted` for each of those files that it also only read. */
  timelines(loadBackup?: LoadBackup, isWanted?: (path: string) => boolean): Timeline[] {
    const folder = this.sessionFolder();
    // The folder may have been found only after these were collected.
    const entries = this.entries.map((entry) =>
      isAbsolute(entry.path) || !entry.path ? entry : { ...entry, path: resolveIn(folder, entry.path) },
    );
    const timelines = new Map<string, Timeline>();
    for (const { path, evidence } of entries) {
      const isChange = evidence.type === "change" || evidence.type === "move";
      if (!timelines.has(path) && (isChange || (evidence.type === "read" && isWanted?.(path))))
        timelines.set(path, new Timeline(relativeTo(folder, path), isOftenCrlf(path)));
    }
    const backups = new Map([...timelines.keys()].map((path) => [path, [] as Backup[]]));
    for (const backup of this.backups.values()) backups.get(resolveIn(folder, backup.path))?.push(backup);
    for (const list of backups.values()) list.sort((a, b) => timeOf(a) - timeOf(b));

    const take = (timeline: Timeline | undefined, evidence: Evidence) => {
      if (evidence.type === "change" || evidence.type === "read")
        this.requireMemory(memoryForEvidence(evidence) + memoryForText(timeline?.current));
      timeline?.take(evidence);
    };
    const latest = new Map<string, Evidence>();
    /** Backups are logged out of order, so they are placed by their times. */
    const takeBackups = (path: string, next: Evidence | undefined) => {
      const waiting = backups.get(path) ?? [];
      for (let backup = waiting[0]; backup && isDue(backup, next); backup = waiting[0]) {
        waiting.shift();
        const near = latest.get(path) ?? next;
        const evidence = near && evidenceOf(backup, near, loadBackup);
        if (evidence && !(backup.isOriginal && timelines.get(path)?.steps.length)) take(timelines.get(path), evidence);
      }
    };
    for (const { path, evidence } of entries) {
      const paths = evidence.type === "doubt" ? [...timelines.keys()].filter(namedBy(path)) : [path];
      for (const each of paths) {
        takeBackups(each, evidence);
        take(timelines.get(each), evidence);
        latest.set(each, evidence);
      }
    }
    for (const path of timelines.keys()) takeBackups(path, undefined);
    const wanted = [...timelines].filter(([path]) => isWanted?.(path) ?? true).map(([, timeline]) => timeline);
    // For the diffs and texts that are made of them next.
    this.requireMemory(wanted.reduce((bytes, { current }) => bytes + memoryForText(current), 0));
    return wanted;
  }

  /** A script that failed in the end has still made the changes that are recorded for it. */
  private collect(block: Ended): void {
    for (const { path, ...read } of block.reads ?? []) {
      read.text = this.texts.get(read.text) ?? read.text;
      this.texts.set(read.text, read.text);
      this.add(block, path, { ...momentOf(block), type: "read", read });
    }
    for (const change of block.changes ?? []) this.addChange(block, change);
  }

  private addChange(block: Ended, change: FileChange): void {
    const moment = momentOf(block);
    const isPureMove = change.movedTo && !change.diff && !change.replacements;
    if (!isPureMove) this.add(block, change.path, { ...moment, type: "change", change });
    if (!change.movedTo) return;
    const carrier = {};
    this.add(block, change.path, { ...moment, type: "move", carrier, isArrival: false });
    this.add(block, change.movedTo, { ...moment, type: "move", carrier, isArrival: true });
  }

  private add({ cwd }: Ended, path: string, evidence: Evidence): void {
    this.entries.push({ path: resolveIn(cwd ?? this.sessionFolder(), path), evidence });
  }

  /** The commands whose text is `written` raise no doubt. The others do, each in its place among those. */
  private noteCommand(block: Ended, script: string, cwd: string | undefined, written: Written[] = [], take = () => {}) {
    const commands = commandsOf(script, cwd, written.length > 0 ? MAX_WRITING_SCRIPT_LENGTH : undefined).reverse();
    const takeBefore = (position: number) =>
      commands.splice(commands.findLastIndex(({ start }) => start >= position) + 1);
    const found: Writes[] = [];
    const noteUpTo = (position: number, writtenCount: number) => {
      const writes = writesOf(script, takeBefore(position).reverse());
      if (!writes) return;
      found.push(writes);
      for (const path of writes.paths) this.doubt(block, this.fromShell(path), "command");
      // Only what was edited by then, or one early `git stash` would put every file in doubt.
      for (const pattern of writes.sweeps) this.doubt(block, this.fromShell(pattern), "command", 1);
      // A variable may name a file that the script has just written.
      if (!writes.paths.some((path) => path.includes("$"))) return;
      for (const { change } of written.slice(0, writtenCount))
        this.doubt(block, resolveIn(block.cwd ?? this.sessionFolder(), change.path), "command");
    };
    written.forEach(({ start, end }, at) => {
      noteUpTo(start, at);
      takeBefore(end);
      take();
    });
    noteUpTo(Number.POSITIVE_INFINITY, written.length);
    if (found.length === 0) return;
    const named = new Set(found.flatMap(({ paths }) => paths));
    const paths = [...named].map((path) => relativeTo(this.sessionFolder(), this.fromShell(path)));
    this.shellChanges.push({ ...placeOf(block), source: "inferred", command: excerptOf(script), paths });
  }

  private doubt(block: Block, pattern: string, by: Doubt["by"], editedSince?: number): void {
    this.entries.push({ path: pattern, evidence: { ...momentOf(block), type: "doubt", by, editedSince } });
  }

  private fromShell(path: string): string {
    return fromGitBash(this.sessionFolder(), path);
  }
}

const momentOf = (block: Block & { endTime?: string }) => ({ ...placeOf(block), time: block.endTime ?? block.time });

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
