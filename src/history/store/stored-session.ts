import { setTimeout as sleep } from "node:timers/promises";
import { type Log, type LogState, logAt } from "../../agents/reading/address.js";
import { untilChanged } from "../../agents/reading/follow.js";
import { emptyReport, type LogSource, readLog } from "../../agents/reading/read-log.js";
import { shellQuote } from "../../text/shell-quote.js";
import { Assembler } from "../../transcript/assembler.js";
import type { Block } from "../../transcript/blocks.js";
import { doubtLine } from "../../transcript/doubts.js";
import { isActive, type LiveState } from "../../transcript/state.js";
import { BlockStore } from "./block-store.js";

/** A log that has rested this long is read to its end, with all that readers give only then. */
const FINISHED_AFTER_MS = 60 * 60 * 1000;
/** How long a result waits in a quiet log for a call that may yet be logged. */
const EARLY_RESULT_MS = 2000;
/** A pipe is given pauses even while it pours. Only one after a rest this long means that all is read. */
const PIPE_REST_MS = 50;
/** A state can change with no change to the log: when the agent asks something, or is killed. */
const STATE_CHECK_MS = { active: 500, gone: 3000 };

export interface StoredSessionOptions {
  /** What messages call the log. */
  name?: string;
  /** Treat the log as live however old it is. */
  follow?: boolean;
  onChange(): void;
  warn(message: string): void;
}

/** Fills a store from a log in the background, and keeps it up to date. */
export class StoredSession {
  /** Replaced when a finished session is resumed. */
  store: BlockStore;
  /** `live` once all is read and more may come. */
  phase: "loading" | "live" | "finished" = "loading";
  /** Missing unless the session is going on. */
  liveState: LiveState | undefined;
  private readonly report = emptyReport();
  private readonly stopper = new AbortController();
  private readonly log: Log | undefined;
  private readonly opened: LogState | undefined;
  /** A pipe has no size, so what comes before its first rest counts as there from the start. */
  private bytesAtFirstRest = Infinity;
  private hasDoubted = false;
  private checkState: (() => void) | undefined;
  private tracking: Promise<void> | undefined;

  constructor(
    private readonly source: LogSource,
    private readonly options: StoredSessionOptions,
  ) {
    this.log = typeof source === "string" ? logAt(source) : undefined;
    this.opened = this.log?.state();
    this.store = new BlockStore({ logPath: this.log?.file });
  }

  /** From 0 to 1, where the length is known. */
  get progress(): number | undefined {
    const size = this.opened && !/\.(gz|zst)$/.test(this.opened.path) ? this.opened.size : 0;
    return this.report.bytes < size ? this.report.bytes / size : undefined;
  }

  /** Whether the log has been written to since it was opened. A reader may also find more without that. */
  get hasGrown(): boolean {
    // A file can be touched without growing.
    const measure = this.log?.file ? "size" : "revision";
    if (this.log) return this.log.state()?.[measure] !== this.opened?.[measure];
    return this.phase === "live" && this.report.bytes > this.bytesAtFirstRest;
  }

  /** Resolves when nothing more can come, or after `close`. Rejects with a `LogError` if the log cannot be read. */
  async read(): Promise<void> {
    const { log, opened } = this;
    const isFinished = log && opened && !this.options.follow && Date.now() - opened.modified > FINISHED_AFTER_MS;
    try {
      await this.fill(this.store, !isFinished);
      if (!isFinished) return;
      await untilChanged(log, opened.revision, this.stopper.signal);
      // Its reader has ended, so a resumed session is read anew.
      if (!this.stopper.signal.aborted) await this.fill(new BlockStore({ logPath: log.file }), true);
    } finally {
      this.phase = "finished";
    }
  }

  /**
   * The index of the block with this id. The search index reads every log to its end, so a hit can name a block that
   * the reader of a live log still holds back, such as a queued message. The store then gets that block as a draft.
   */
  async find(id: string): Promise<number | undefined> {
    const { source, store } = this;
    const { signal } = this.stopper;
    if (this.phase === "live" && this.log && store.indexOf(id) === undefined) {
      const block = await blockAtEnd(source, id, signal);
      if (block && !signal.aborted && store.indexOf(id) === undefined) {
        store.showHeld(block);
        this.options.onChange();
      }
    }
    return store.indexOf(id);
  }

  close(): void {
    this.stopper.abort();
    this.store.close();
  }

  private async trackState(log: Log): Promise<void> {
    const { signal } = this.stopper;
    const stateOf = await (await import("../watch/one-state.js")).stateReader(log);
    this.checkState = () => {
      const state = stateOf(this.store.session, this.store.pulses.pulseWith(this.report.status));
      const before = JSON.stringify(this.liveState);
      this.liveState = isActive(state) ? state : undefined;
      if (JSON.stringify(this.liveState) !== before) this.options.onChange();
    };
    while (!signal.aborted) {
      this.checkState();
      await sleep(STATE_CHECK_MS[this.liveState ? "active" : "gone"], undefined, { ref: false });
    }
  }

  private warnOfDoubts(): void {
    const doubts = this.hasDoubted ? undefined : this.report.drift?.doubts();
    if (!doubts) return;
    this.hasDoubted = true;
    this.options.warn(doubtLine(doubts, typeof this.source === "string" ? shellQuote(this.source) : "-"));
  }

  private async fill(store: BlockStore, follow: boolean): Promise<void> {
    const { name, warn, onChange } = this.options;
    const { signal } = this.stopper;
    let timer: NodeJS.Timeout | undefined;
    let announced = 0;
    let latest = { bytes: 0, time: 0 };
    const announce = (phase = this.phase) => {
      if (signal.aborted || store !== this.store || (store.version === announced && phase === this.phase)) return;
      announced = store.version;
      this.phase = phase;
      onChange();
    };
    const caughtUp = (phase: "live" | "finished") => {
      if (store !== this.store) this.store.close();
      this.store = store;
      this.bytesAtFirstRest = Math.min(this.bytesAtFirstRest, this.report.bytes);
      this.warnOfDoubts();
      this.checkState?.();
      announce(phase);
      if (this.log) this.tracking ??= this.trackState(this.log);
    };
    const stopWaiting = () => {
      timer = undefined;
      store.flush();
      announce();
    };
    try {
      await readLog(this.source, {
        name,
        warn,
        follow,
        signal,
        report: this.report,
        origins: true,
        inBackground: true,
        emit: (event) => signal.aborted || store.push(event),
        onBatch: () => {
          if (this.report.bytes > latest.bytes) latest = { bytes: this.report.bytes, time: Date.now() };
          announce();
        },
        onPause: () => {
          if (store.isWaiting) timer ??= setTimeout(stopWaiting, EARLY_RESULT_MS);
          if (this.log || Date.now() - latest.time > PIPE_REST_MS) caughtUp("live");
        },
      });
      if (signal.aborted) return;
      store.end();
      caughtUp("finished");
    } finally {
      clearTimeout(timer);
      if (store !== this.store) store.close();
    }
  }
}

/** As it would be if the log ended now. */
async function blockAtEnd(source: LogSource, id: string, signal: AbortSignal): Promise<Block | undefined> {
  let found: Block | undefined;
  const assembler = new Assembler({
    added(block) {
      if (block.id === id) found ??= block;
    },
  });
  await readLog(source, { emit: assembler.push, signal, inBackground: true });
  assembler.flush();
  return found;
}
