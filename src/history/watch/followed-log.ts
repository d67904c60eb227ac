import { type LogState, logAt } from "../../agents/reading/address.js";
import { emptyReport, readLog } from "../../agents/reading/read-log.js";
import { ActivityTracker } from "../../insights/activity.js";
import type { Pulse } from "../../insights/pulse.js";
import type { PriceList } from "../../pricing/price-list.js";
import { sessionIdOf } from "../../sessions/ids.js";
import { projectOf } from "../../sessions/projects.js";
import { LogError, NotALog } from "../../sources/errors.js";
import { FolderChanges } from "../../sources/folder-changes.js";
import { oneLine } from "../../text/sanitize.js";
import { Assembler } from "../../transcript/assembler.js";
import type { LiveState } from "../../transcript/state.js";
import { inputOf } from "../../transcript/usage.js";
import type { Activity } from "./activity.js";

/** Changes are reported, so this is only for a file system that fails to. */
const RECHECK_MS = 20_000;
/** A database's journal is written before the commit shows, and nothing reports that moment. */
const COMMIT_MS = [100, 1000];
/** A log that is being written anew is missing or empty for a moment. */
const REWRITE_MS = 500;

export interface FollowOptions {
  prices: PriceList;
  /** Whether a file is another session's log. */
  isOthers(path: string): boolean;
  onChange(): void;
  warn(message: string): void;
}

/** What was known of a log when it last had no more to read. */
export interface Snapshot extends Omit<Activity, keyof LiveState | "warnings"> {
  path: string;
  pulse: Pulse;
  modified: number;
  isPrinted?: true;
  loop: ActivityTracker["loop"];
  edited: ReadonlyMap<string, number>;
}

/** Reads one session's log as it grows. */
export class FollowedLog {
  /** Missing until something has been said in it, and once it has been deleted or emptied. */
  snapshot: Snapshot | undefined;
  /** It could not be read, or has been stopped. */
  hasEnded = false;
  /** All that was written at the start has been read. */
  isCaughtUp = false;
  readonly caughtUp: Promise<void>;
  private readonly stopper = new AbortController();
  private readonly report = emptyReport();
  private readonly changes: FolderChanges;
  private commitTimers: NodeJS.Timeout[] = [];
  private lossTimer: NodeJS.Timeout | undefined;
  private tracker!: ActivityTracker;
  private assembler!: Assembler;
  private hasNews = true;
  private project: { cwd?: string; folder?: string } = {};

  constructor(
    readonly log: LogState,
    private readonly options: FollowOptions,
  ) {
    this.changes = new FolderChanges({ recheckMs: RECHECK_MS, ignores: (file) => !this.takeChange(file) });
    this.caughtUp = new Promise<void>((resolve) => void this.follow(resolve)).then(() => {
      this.isCaughtUp = true;
    });
  }

  stop(): void {
    this.stopper.abort();
  }

  private async follow(onCaughtUp: () => void): Promise<void> {
    const { onChange, warn } = this.options;
    const { path } = this.log;
    let status = "";
    try {
      await readLog(path, {
        ...{ follow: true, needs: "facts", inBackground: true, report: this.report, signal: this.stopper.signal },
        changes: this.changes,
        emit: (event) => {
          this.hasNews = true;
          this.assembler.push(event);
        },
        onRestart: () => this.startOver(),
        onPause: () => {
          const before = status;
          status = JSON.stringify(this.report.status);
          this.takeStock(this.hasNews || status !== before);
          onCaughtUp();
        },
      });
    } catch (error) {
      if (!(error instanceof NotALog))
        warn(error instanceof LogError ? error.message : `cannot read ${path}: ${error}`);
    }
    for (const timer of [...this.commitTimers, this.lossTimer]) clearTimeout(timer);
    this.hasEnded = true;
    onCaughtUp();
    onChange();
  }

  /** Returns whether a change to this file can be one to the log. */
  private takeChange(file: string): boolean {
    const { path } = this.log;
    if (/-(wal|journal)$/.test(file)) {
      for (const timer of this.commitTimers) clearTimeout(timer);
      this.commitTimers = COMMIT_MS.map((delay) => setTimeout(this.changes.notice, delay));
    }
    return file === path || !this.options.isOthers(file);
  }

  private takeStock(hasChanged: boolean): void {
    this.assembler.flush();
    const { title } = this.tracker;
    const state = logAt(this.log.path)?.state();
    if (!state || title === undefined) {
      if (this.snapshot) this.lossTimer ??= setTimeout(() => this.publish(undefined), REWRITE_MS);
      return;
    }
    clearTimeout(this.lossTimer);
    this.lossTimer = undefined;
    if (hasChanged || !this.snapshot) this.publish(this.snapshotOf(title, state));
  }

  private publish(snapshot: Snapshot | undefined): void {
    this.hasNews = false;
    this.snapshot = snapshot;
    this.options.onChange();
  }

  private startOver(): void {
    this.report.status = {};
    this.tracker = new ActivityTracker(this.options.prices);
    this.assembler = new Assembler(this.tracker);
  }

  private snapshotOf(title: string, { modified }: LogState): Snapshot {
    const { tracker, log } = this;
    const { session, lastUsage, lastCheck, bill, loop, edited } = tracker;
    const { rateLimits = [], contextWindow } = this.report.status;
    const { cwd, agent, version } = session;
    if (cwd !== this.project.cwd) this.project = { cwd, folder: cwd && oneLine(projectOf(cwd)) };
    const pulse = { ...tracker.pulses.pulseWith(this.report.status), version };
    const branch = tracker.branch ?? session.branch;
    const window = contextWindow ?? this.options.prices.factsOf(lastUsage?.model ?? "")?.contextWindow;
    return {
      ...{ agent, title, pulse, lastCheck, bill, loop, edited, rateLimits },
      id: oneLine(sessionIdOf(log, session.id, false)),
      path: log.path,
      project: this.project.folder,
      branch: branch && branch !== "HEAD" ? oneLine(branch) : undefined,
      turnStart: pulse.turnStart,
      lastBeat: pulse.last && (pulse.last.time ?? Math.floor(modified)),
      isPrinted: this.report.isPrinted,
      context: lastUsage && {
        tokens: inputOf(lastUsage),
        window: window && window >= inputOf(lastUsage) ? window : undefined,
      },
      modified: Math.floor(modified),
    };
  }
}
