// The thread that writes a recording.

import { openSync, writeFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { entryOf } from "../../text/groups.js";
import type { Fields } from "../../transcript/values.js";
import { type Destination, ExchangeWriter } from "./exchange-writer.js";
import type { FromRecorder, RecorderData, ToRecorder } from "./messages.js";
import { Packer } from "./packer.js";

const { path } = workerData as RecorderData;
const fd = openSync(path, "a");
const tell = (message: FromRecorder) => parentPort?.postMessage(message);
const warn = (message: string) => tell({ type: "warning", message });

let unwritten = "";
let hasFailed = false;
const write = (record: Fields) => {
  unwritten += `${JSON.stringify(record)}\n`;
};
const destination: Destination = { write, warn, packer: new Packer(write) };
const writers = new Map<number, ExchangeWriter>();
/** The open exchanges of which a record could not be written. */
const lost = new Set<number>();

function flush(id: number): void {
  if (!unwritten) return;
  try {
    // A failed write can leave half a line.
    writeFileSync(fd, hasFailed ? `\n${unwritten}` : unwritten);
    hasFailed = false;
  } catch (error) {
    if (!hasFailed)
      warn(`cannot write to ${path}: ${(error as Error).message}. Traffic passes unrecorded until that is mended.`);
    hasFailed = true;
    lost.add(id);
    // Later records must not refer to parts that were lost.
    destination.packer.forget();
  }
  unwritten = "";
}

async function take(message: ToRecorder): Promise<void> {
  const { id } = message;
  const writer = entryOf(writers, id, () => new ExchangeWriter(id, destination));
  await writer.take(message).catch((error) => warn(`an exchange could not be recorded whole: ${error.message}`));
  flush(id);
  if (message.type !== "end") return;
  writers.delete(id);
  tell({ type: "written", id, isLost: lost.delete(id) });
}

// One at a time, so that the file has the order in which things happened.
let queue = Promise.resolve();
parentPort?.on("message", (message: ToRecorder) => {
  queue = queue.then(() => take(message));
});
// `Tap.start` waits for this, to know that the file is open.
parentPort?.postMessage("ready");
