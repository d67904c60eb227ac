import type { Input } from "./keys.js";
import type { Terminal } from "./terminal.js";

/** Closes the terminal so that an agent can go on with this log, or warns why none can. */
export type Resume = (log: string, warn: (message: string) => void) => Promise<void>;

/** Changes that no key asked for are drawn no more often than this. */
const FRAME_MS = 40;

/** Something that has the terminal to itself for a while. Whatever it throws, even in a timer, rejects `run`. */
export abstract class Screen<Result> {
  private readonly timers = new Map<string, () => void>();
  private settle: { resolve(result?: Result): void; reject(error: unknown): void } | undefined;
  private drawnAt = 0;

  constructor(protected readonly terminal: Terminal) {}

  protected abstract start(): void;
  protected abstract handle(input: Input): void;
  protected abstract lines(): string[];

  /** Resolves to nothing if the terminal is closed first. */
  async run(): Promise<Result | undefined> {
    const { terminal } = this;
    if (terminal.closed.aborted) return undefined;
    const quit = () => this.finish();
    try {
      return await new Promise<Result | undefined>((resolve, reject) => {
        this.settle = { resolve, reject };
        terminal.closed.addEventListener("abort", quit);
        terminal.listener = {
          redraw: () => this.guard(() => this.draw()),
          input: (inputs) => {
            for (const input of inputs) this.guard(() => this.handle(input));
            this.guard(() => this.draw());
          },
        };
        this.start();
      });
    } finally {
      terminal.listener = undefined;
      terminal.closed.removeEventListener("abort", quit);
      for (const name of this.timers.keys()) this.cancel(name);
    }
  }

  protected get isRunning(): boolean {
    return this.settle !== undefined;
  }

  protected finish(result?: Result): void {
    this.settle?.resolve(result);
    this.settle = undefined;
  }

  protected fail(error: unknown): void {
    this.settle?.reject(error);
    this.settle = undefined;
  }

  protected guard(work: () => void): void {
    try {
      if (this.isRunning) work();
    } catch (error) {
      this.fail(error);
    }
  }

  protected draw(): void {
    this.cancel("draw");
    this.terminal.draw(this.lines());
    this.drawnAt = Date.now();
  }

  protected drawSoon(): void {
    if (!this.timers.has("draw")) this.later("draw", this.drawnAt + FRAME_MS - Date.now(), () => this.draw());
  }

  /** Replaces the work that was waiting under this name. */
  protected later(name: string, delayMs: number, work: () => void): void {
    this.cancel(name);
    if (!this.isRunning) return;
    const act = () => {
      this.timers.delete(name);
      this.guard(work);
    };
    if (delayMs > 0) {
      const timer = setTimeout(act, delayMs);
      this.timers.set(name, () => clearTimeout(timer));
    } else {
      const immediate = setImmediate(act);
      this.timers.set(name, () => clearImmediate(immediate));
    }
  }

  protected cancel(name: string): void {
    this.timers.get(name)?.();
    this.timers.delete(name);
  }
}
