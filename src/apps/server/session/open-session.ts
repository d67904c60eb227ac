import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { basename } from "node:path";
import type { BlockStore } from "../../../history/store/block-store.js";
import { StoredSession } from "../../../history/store/stored-session.js";
import { stateFields } from "../../../transcript/state.js";
import type { SessionState } from "../../view-model/api.js";

const MAX_WARNINGS = 20;

/** A log that is being read and followed for any number of clients. */
export class OpenSession {
  private readonly stored: StoredSession;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly epochs = new WeakMap<BlockStore, string>();
  private readonly warnings: string[] = [];
  private error: string | undefined;

  constructor(readonly path: string) {
    const onChange = () => void this.changes.emit("change");
    const warn = (warning: string) => {
      if (this.warnings.length < MAX_WARNINGS) this.warnings.push(warning);
      onChange();
    };
    this.stored = new StoredSession(path, { name: basename(path), onChange, warn });
    this.stored
      .read()
      .catch((error: Error) => {
        this.error = error.message;
      })
      .finally(onChange);
  }

  get store(): BlockStore {
    return this.stored.store;
  }

  /** Names this reading of the log. Indices and revisions mean nothing in another. */
  get epoch(): string {
    const epoch = this.epochs.get(this.store) ?? randomBytes(6).toString("hex");
    this.epochs.set(this.store, epoch);
    return epoch;
  }

  get state(): SessionState {
    const { phase, progress, liveState } = this.stored;
    const { warnings, error } = this;
    return {
      info: this.store.session,
      title: this.store.title,
      phase,
      progress: phase === "loading" ? progress : undefined,
      liveState: liveState && stateFields(liveState),
      warnings,
      error,
    };
  }

  /** Resolves on the next change, or when `signal` aborts. */
  async changed(signal: AbortSignal): Promise<void> {
    await once(this.changes, "change", { signal }).catch(() => {});
  }

  async loaded(signal: AbortSignal): Promise<void> {
    while (this.stored.phase === "loading" && !signal.aborted) await this.changed(signal);
  }

  find(blockId: string): Promise<number | undefined> {
    return this.stored.find(blockId);
  }

  close(): void {
    this.stored.close();
  }
}
