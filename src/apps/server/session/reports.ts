import type { EditInLog } from "../../../history/blame/story.js";
import type { BlockStore } from "../../../history/store/block-store.js";
import { HistoryThread } from "../../../history/thread.js";
import type { SessionReport } from "../../../insights/session-report.js";
import type { EditStory } from "../../view-model/api.js";
import type { OpenSession } from "./open-session.js";

/** A report stands for this many times as long as it took, so a growing log costs at most a fifth of a core. */
const REST_FACTOR = 4;

interface Made {
  version: number;
  restsUntil: number;
  report: Promise<SessionReport>;
}

/** Makes sessions' reports one at a time, and shares each among all who ask. */
export class Reports {
  private readonly latest = new WeakMap<BlockStore, Made>();
  /** Apart from the catalog's, so that a report never waits for the index. */
  private readonly history = new HistoryThread({ isBrief: true });
  private queue: Promise<unknown> = Promise.resolve();

  of({ path, store }: OpenSession): Promise<SessionReport> {
    const known = this.latest.get(store);
    if (known && (known.version === store.version || performance.now() < known.restsUntil)) return known.report;

    const make = async () => {
      const started = performance.now();
      try {
        return await this.history.ask("report", [path]);
      } catch (error) {
        // So that it is tried again, even if the session stays as it is.
        made.version = -1;
        throw error;
      } finally {
        made.restsUntil = performance.now() + REST_FACTOR * (performance.now() - started);
      }
    };
    const made: Made = { version: store.version, restsUntil: Number.POSITIVE_INFINITY, report: this.queue.then(make) };
    this.queue = made.report.catch(() => {});
    this.latest.set(store, made);
    return made.report;
  }

  storyOf(edit: EditInLog, signal: AbortSignal): Promise<EditStory | undefined> {
    return this.history.ask("story", [edit], { signal });
  }

  close(): Promise<void> {
    return this.history.close();
  }
}
