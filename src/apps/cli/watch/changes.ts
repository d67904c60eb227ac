import { once } from "node:events";
import { activityFields } from "../../../history/watch/activity.js";
import type { Board } from "../../../history/watch/board.js";
import { jsonLine } from "../../../text/json.js";
import { outputErrorOf } from "../output.js";
import { STOP_SIGNALS } from "../signals.js";

/** A reader that is further behind gets only the latest line of each session. */
const BACKLOG_BYTES = 2 ** 20;
/** After a signal, for a reader to take the rest. */
const LEAVING_MS = 4000;

/**
 * Starts with the present states. It ends on a signal, or when nobody reads any more. Unlike `Output`, it never waits
 * for the reader, since notifications and signals would wait too.
 */
export async function printChanges(board: Board): Promise<void> {
  const { stdout } = process;
  const stopper = new AbortController();
  const stop = () => stopper.abort(null);
  const held = new Map<string, string>();
  let hasStarted = false;
  board.subscribe(({ rows, changes, isReady }) => {
    if (!isReady) return;
    for (const row of hasStarted ? changes : rows) {
      const line = jsonLine(activityFields(row));
      if (held.size > 0 || stdout.writableLength > BACKLOG_BYTES) held.set(row.id, line);
      else stdout.write(line);
    }
    hasStarted = true;
  });
  stdout.on("drain", () => {
    for (const line of held.values()) stdout.write(line);
    held.clear();
  });
  stdout.on("error", (error) => stopper.abort(outputErrorOf(error)));
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  await board.start();
  if (!stopper.signal.aborted) await once(stopper.signal, "abort");
  for (const signal of STOP_SIGNALS) process.off(signal, stop);
  if (stopper.signal.reason) throw stopper.signal.reason;
  setTimeout(() => process.exit(), LEAVING_MS).unref();
}
