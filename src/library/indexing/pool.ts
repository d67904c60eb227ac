import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Page } from "./pages.js";
import { type ReadJob, type ReadResult, readFile } from "./read-file.js";

/** Below this, starting threads takes longer than reading. */
const MIN_PARALLEL_BYTES = 8 * 2 ** 20;
const MAX_THREADS = 6;
/** So that no thread waits for the next while its last is being written. */
const JOBS_AHEAD = 4;
export const MAX_UNWRITTEN_PAGES = 100;

export type FromReader = { fileId: number } & ({ page: Page } | { result: ReadResult });

/** Reads files on all cores, roughly in order, and hands what comes of them to `take` on this thread. */
export async function readFiles(
  jobs: Iterator<ReadJob>,
  bytes: number,
  take: (message: FromReader) => void,
): Promise<void> {
  if (bytes < MIN_PARALLEL_BYTES) {
    for (let next = jobs.next(); !next.done; next = jobs.next()) {
      const { fileId } = next.value;
      // A failure to write is ours, and must not be taken for the file's.
      const pages: Page[] = [];
      const result = await readFile(next.value, (page) => pages.push(page));
      for (const page of pages) take({ fileId, page });
      take({ fileId, result });
    }
    return;
  }

  const unwritten = new Int32Array(new SharedArrayBuffer(4));
  const script = createRequire(import.meta.url).resolve("#index-worker");
  const workers = Array.from(
    { length: Math.min(availableParallelism(), MAX_THREADS) },
    () => new Worker(script, { workerData: unwritten }),
  );
  try {
    await new Promise<void>((resolve, reject) => {
      let running = 0;
      const feed = (worker: Worker) => {
        const next = jobs.next();
        if (!next.done) {
          running++;
          worker.postMessage(next.value);
        } else if (running === 0) resolve();
      };
      for (const worker of workers) {
        worker.on("error", reject).on("message", (message: FromReader) => {
          try {
            take(message);
            if ("page" in message) {
              Atomics.sub(unwritten, 0, 1);
              Atomics.notify(unwritten, 0);
            } else {
              running--;
              feed(worker);
            }
          } catch (error) {
            for (const each of workers) each.removeAllListeners("message");
            reject(error);
          }
        });
      }
      for (let round = 0; round < JOBS_AHEAD; round++) workers.forEach(feed);
    });
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
