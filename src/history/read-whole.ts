import { readLog } from "../agents/reading/read-log.js";
import { Assembler, type TranscriptListener } from "../transcript/assembler.js";

/** Tells a listener of all that a log has now. */
export async function readWhole(log: string, listener: TranscriptListener): Promise<void> {
  const assembler = new Assembler(listener);
  await readLog(log, { emit: assembler.push });
  assembler.end();
}
