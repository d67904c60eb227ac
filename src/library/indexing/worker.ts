// A thread that reads files for the index.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { type FromReader, MAX_UNWRITTEN_PAGES } from "./pool.js";
import { type ReadJob, readFile } from "./read-file.js";

const parent = parentPort as MessagePort;
const unwritten = workerData as Int32Array;
const tell = (message: FromReader) => parent.postMessage(message);

async function take(job: ReadJob): Promise<void> {
  const result = await readFile(job, (page) => {
    Atomics.add(unwritten, 0, 1);
    tell({ fileId: job.fileId, page });
    // Reading is quicker than indexing, and must not fill the memory.
    for (let count = Atomics.load(unwritten, 0); count > MAX_UNWRITTEN_PAGES; count = Atomics.load(unwritten, 0)) {
      Atomics.wait(unwritten, 0, count);
    }
  });
  tell({ fileId: job.fileId, result });
}

let queue = Promise.resolve();
parent.on("message", (job: ReadJob) => {
  queue = queue.then(() => take(job));
});
