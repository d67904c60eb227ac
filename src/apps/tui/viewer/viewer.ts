import type { LogSource } from "../../../agents/reading/read-log.js";
import { StoredSession } from "../../../history/store/stored-session.js";
import type { PriceList } from "../../../pricing/price-list.js";
import { finishesInTime } from "../../../storage/time-limit.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { oneLine } from "../../../text/sanitize.js";
import { loadWidthTables } from "../../shared/width.js";
import { nextMoment } from "../../view-model/moments.js";
import { TurnCache } from "../layout/turn-cache.js";
import type { Input } from "../terminal/keys.js";
import { paint } from "../terminal/line.js";
import { Screen } from "../terminal/screen.js";
import type { Terminal } from "../terminal/terminal.js";
import { type Frame, frameOf } from "./frame.js";
import { scan } from "./scan.js";
import { Spending } from "./spending.js";
import { type InsightRow, initialState, type Topic, type ViewEvent, type ViewState } from "./state.js";
import { update } from "./update.js";

export interface ViewerOptions {
  source: LogSource;
  /** What messages call the log; by default its path. */
  name?: string;
  /** Start at the end and keep to it. Without this too, a log that grows is read on. */
  follow?: boolean;
  /** The id of the block to open at. */
  at?: string;
  /** Shown while the transcript is empty. */
  banner?: string;
  /** By default, unless `NO_COLOR` is set. */
  color?: boolean;
  /** Given a function that shows a one-line warning. */
  onOpen?(viewer: { warn(message: string): void }): void;
  /** Called on the key for that. It closes the terminal, or warns why the session cannot go on. */
  onResume?(warn: (message: string) => void): Promise<void>;
}

/** Background work gives way to keys after this long. */
const SLICE_MS = 5;
/** Colouring and loading wait for a lull this long, so that they hold up neither the first screen nor a held key. */
const LULL_MS = 8;

/** Connects the pure parts to the world: it turns keys, reading and time into events, and draws each state. */
export class Viewer extends Screen<void> {
  private readonly session: StoredSession;
  private state: ViewState;
  private turns: TurnCache;
  private prices: PriceList | undefined;
  private spending: Spending | undefined;
  private analysis: AbortController | undefined;
  private hasAskedForPrices = false;
  private hasAskedForWanted = false;
  /** Keys that were typed while a search was running, and build on its result. */
  private typedAhead: Input[] = [];

  constructor(
    terminal: Terminal,
    private readonly options: ViewerOptions,
  ) {
    super(terminal);
    const { source, name, follow } = options;
    const onChange = () => this.guard(() => this.noteReading());
    this.session = new StoredSession(source, { name, follow, onChange, warn: this.warn });
    this.state = initialState(terminal.size, options);
    this.turns = this.newCache();
  }

  override async run(): Promise<undefined> {
    try {
      await super.run();
    } finally {
      this.analysis?.abort();
      this.session.close();
    }
  }

  protected start(): void {
    this.options.onOpen?.({ warn: this.warn });
    this.later("draw", 100, () => this.draw());
    this.session.read().catch((error) => {
      // What was read is still worth looking at.
      if (error instanceof ExplainedError && this.session.store.count > 0) this.warn(error.message);
      else this.fail(error);
    });
  }

  protected handle(input: Input): void {
    const mustWait = this.state.seeking && !this.state.search?.before;
    if (mustWait && input.type === "key" && /^[nN]$/.test(input.key)) {
      this.typedAhead.push(input);
    } else {
      this.typedAhead = [];
      this.dispatch(input);
    }
  }

  protected lines(): string[] {
    const { size } = this.terminal;
    if (size.columns !== this.state.size.columns || size.rows !== this.state.size.rows)
      this.dispatch({ type: "resize", size });
    const {
      banner,
      source,
      name = typeof source === "string" ? source : "",
      color = !process.env.NO_COLOR,
    } = this.options;
    const { phase, progress, liveState } = this.session;
    const { lines, uncoloured } = frameOf(this.state, this.turns, {
      name,
      banner,
      phase,
      progress,
      liveState,
      spending: this.spending,
      canResume: this.options.onResume !== undefined,
    });
    if (color && uncoloured.length > 0) this.later("colour", LULL_MS, () => this.colour(uncoloured));
    if (!this.hasAskedForPrices && this.session.store.count > 0) {
      this.hasAskedForPrices = true;
      this.later("prices", LULL_MS, () => this.loadPrices().catch((error) => this.fail(error)));
    }
    return lines.map((line) => paint(line, size.columns, color));
  }

  protected override guard(work: () => void): void {
    super.guard(() => {
      if (!this.state.search?.isRegex) work();
      else if (!finishesInTime(work)) this.report({ type: "searchTooSlow" });
    });
  }

  private readonly warn = (text: string): void => this.guard(() => this.report({ type: "warning", text }));

  private report(event: ViewEvent): void {
    this.dispatch(event);
    this.drawSoon();
  }

  private dispatch(event: ViewEvent): void {
    const before = this.state;
    this.state = update(before, event, this.turns);
    const { effect, seeking, playback } = this.state;
    if (effect?.type === "quit") this.finish();
    if (effect?.type === "resume") this.resume();
    if (effect?.type === "copy") this.terminal.copy(effect.text);
    if (effect?.type === "analyse") this.analyse(effect.topic).catch((error) => this.fail(error));
    if (seeking !== before.seeking) this.startScan();
    if (playback !== before.playback) this.scheduleTick();
  }

  private resume(): void {
    if (this.options.onResume) this.options.onResume(this.warn).catch((error) => this.fail(error));
    else this.warn("This is no log that an agent could go on with.");
  }

  private noteReading(): void {
    if (this.session.store !== this.turns.store) {
      this.turns = this.newCache();
      this.startScan();
    } else if (this.spending?.unpriced.length && this.spending.recorded !== this.session.store.session.recordedCosts) {
      // The agent records its cost after the responses that it is for.
      this.turns = this.newCache();
    }
    const isCaughtUp = this.session.phase !== "loading";
    this.report({ type: "read", isCaughtUp, hasGrown: isCaughtUp && this.session.hasGrown });
    const { wanted } = this.state;
    if (wanted && isCaughtUp && !this.hasAskedForWanted) this.findWanted(wanted.id).catch((error) => this.fail(error));
    // The first screen does not wait for the frame that `start` asked for.
    if (!this.hasAskedForPrices) this.draw();
  }

  /** A block that is found changes the store, and is then gone to as any other. */
  private async findWanted(id: string): Promise<void> {
    this.hasAskedForWanted = true;
    if ((await this.session.find(id)) === undefined) this.guard(() => this.report({ type: "missing" }));
  }

  private newCache(): TurnCache {
    const { prices } = this;
    const { store } = this.session;
    const { recordedCosts } = store.session;
    this.spending = prices && new Spending(store.responses, prices, recordedCosts);
    return new TurnCache(store, prices && ((usage) => prices.priceOf(usage, recordedCosts)));
  }

  private async loadPrices(): Promise<void> {
    const [{ loadPrices }, { PriceList }] = await Promise.all([
      import("../../../pricing/overrides.js"),
      import("../../../pricing/price-list.js"),
    ]);
    try {
      this.prices = loadPrices();
    } catch (error) {
      if (!(error instanceof ExplainedError)) throw error;
      this.warn(error.message);
      this.prices = new PriceList();
    }
    this.turns = this.newCache();
    this.drawSoon();
    this.later("widths", LULL_MS, loadWidthTables);
  }

  private async analyse(topic: Topic): Promise<void> {
    this.analysis?.abort();
    this.analysis = new AbortController();
    const { signal } = this.analysis;
    const { analyse } = await import("./analyse.js");
    if (!this.prices) await this.loadPrices();
    const rows = await analyse(topic, {
      source: this.options.source,
      store: this.session.store,
      prices: this.prices,
      signal,
    }).catch((error): InsightRow[] => {
      // The log is read again for this, and may no longer allow it. The transcript is still worth looking at.
      if (!(error instanceof ExplainedError)) throw error;
      return [{ text: oneLine(error.message), style: "warning", depth: 0 }];
    });
    if (!signal.aborted) this.guard(() => this.report({ type: "analysed", topic, rows }));
  }

  private colour(uncoloured: Frame["uncoloured"]): void {
    const deadline = performance.now() + SLICE_MS;
    for (const { source, line } of uncoloured) if (performance.now() < deadline) source.colour(line);
    this.draw();
  }

  private startScan(): void {
    this.cancel("scan");
    const { seeking, playback } = this.state;
    if (!seeking) return;
    const steps = scan(this.session.store, seeking, playback?.shown);
    const goOn = () => {
      const deadline = performance.now() + SLICE_MS;
      let step = steps.next();
      while (!step.done && performance.now() < deadline) step = steps.next();
      if (!step.done) return this.later("scan", 0, goOn);
      this.dispatch(step.value);
      for (const input of this.typedAhead.splice(0)) this.handle(input);
      this.draw();
    };
    this.later("scan", 0, goOn);
  }

  private scheduleTick(): void {
    this.cancel("tick");
    const { playback } = this.state;
    if (!playback || playback.isPaused) return;
    this.later("tick", nextMoment(playback, this.session.store)?.delayMs ?? 0, () => this.report({ type: "tick" }));
  }
}
