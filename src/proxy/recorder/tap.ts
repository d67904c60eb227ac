import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import type { Headers } from "../../agents/recording/exchange.js";
import { startWorker } from "../../storage/threads.js";
import { BODY_LIMIT } from "../body-limit.js";
import type { FromRecorder, RecorderData, ToRecorder } from "./messages.js";

/** The longest that a response's end waits for its record. After one such wait, none waits until the disk is back. */
const MAX_WAIT_MS = 1000;
/** With this much still to write, new exchanges go unrecorded. */
const MAX_BACKLOG_BYTES = 512 * 2 ** 20;

export interface TappedExchange {
  /** A piece of the request's body. */
  send(bytes: Buffer): void;
  sent(): void;
  respond(status: number, headers: Headers): void;
  chunk(bytes: Buffer): void;
  /** Resolves when the exchange is in the file, or it has been waited for long enough. */
  end(cut?: string): Promise<void>;
}

/** Hands copies of the traffic to a thread that decodes and writes them, so that neither can hold the traffic up. */
export class Tap {
  /** The exchanges that have reached the file. */
  recorded = 0;
  private readonly unwritten = new Map<number, () => void>();
  private count = 0;
  private backlog = 0;
  private isStuck = false;
  private hasFailed = false;

  private constructor(
    private readonly worker: Worker,
    private readonly warn: (message: string) => void,
  ) {
    worker.on("message", (message: FromRecorder) => {
      if (message.type === "warning") return warn(message.message);
      if (!message.isLost) this.recorded++;
      this.unwritten.get(message.id)?.();
    });
    worker.on("error", (error) => {
      this.hasFailed = true;
      warn(`the recording has stopped, but traffic still passes: ${error.message}`);
      for (const release of this.unwritten.values()) release();
    });
  }

  static async start(workerData: RecorderData, warn: (message: string) => void): Promise<Tap> {
    const worker = startWorker("#recorder-worker", workerData);
    await once(worker, "message");
    return new Tap(worker, warn);
  }

  begin(method: string, url: string, headers: Headers): TappedExchange | undefined {
    if (this.backlog > MAX_BACKLOG_BYTES) this.warn("the disk cannot keep up, so some exchanges are not recorded");
    if (this.hasFailed || this.backlog > MAX_BACKLOG_BYTES) return undefined;
    const id = ++this.count;
    const [time, started] = [Date.now(), performance.now()];
    const elapsed = () => Math.round(performance.now() - started);
    const size = { sent: 0, received: 0, posted: 0 };
    const post = (message: ToRecorder, bytes?: Uint8Array<ArrayBuffer>) => {
      size.posted += bytes?.length ?? 0;
      this.backlog += bytes?.length ?? 0;
      this.worker.postMessage(message, bytes ? [bytes.buffer] : []);
    };

    let pieces: Buffer[] | undefined = [];
    // A server can answer before it has the whole request.
    const sent = () => {
      if (!pieces) return;
      const body = size.sent <= BODY_LIMIT.bytes ? copyOf(pieces) : undefined;
      pieces = undefined;
      post({ type: "request", id, time, method, url, headers, body }, body);
    };
    return {
      send(bytes) {
        size.sent += bytes.length;
        if (size.sent <= BODY_LIMIT.bytes) pieces?.push(bytes);
      },
      sent,
      respond(status, responseHeaders) {
        sent();
        post({ type: "response", id, ms: elapsed(), status, headers: responseHeaders });
      },
      chunk(piece) {
        size.received += piece.length;
        const bytes = size.received <= BODY_LIMIT.bytes ? copyOf([piece]) : undefined;
        if (bytes) post({ type: "chunk", id, ms: elapsed(), bytes }, bytes);
      },
      end: (cut) => {
        sent();
        post({
          type: "end",
          id,
          ms: elapsed(),
          cut: size.received > BODY_LIMIT.bytes ? `only ${BODY_LIMIT.text} are recorded` : cut,
        });
        return this.written(id, size.posted);
      },
    };
  }

  /** Waits until every exchange that has ended is written, and ends the thread. */
  async close(): Promise<void> {
    while (this.unwritten.size > 0) await once(this.worker, "message").catch(() => {});
    await this.worker.terminate();
  }

  private written(id: number, size: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.hasFailed) return resolve();
      const giveUp = () => {
        this.isStuck = true;
        resolve();
      };
      const timer = setTimeout(giveUp, this.isStuck ? 0 : MAX_WAIT_MS);
      this.unwritten.set(id, () => {
        clearTimeout(timer);
        this.unwritten.delete(id);
        this.backlog -= size;
        this.isStuck = false;
        resolve();
      });
    });
  }
}

/** In memory of its own, which can be handed over whole. */
function copyOf(pieces: Buffer[]): Uint8Array<ArrayBuffer> {
  const copy = Buffer.allocUnsafeSlow(pieces.reduce((size, piece) => size + piece.length, 0));
  pieces.reduce((at, piece) => at + piece.copy(copy, at), 0);
  return copy;
}
