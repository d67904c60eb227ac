import type { Command } from "commander";
import { activityFields } from "../../../history/watch/activity.js";
import { Board } from "../../../history/watch/board.js";
import { presentStates } from "../../../history/watch/survey.js";
import { countsText } from "../../../history/watch/wording.js";
import { homeFolder } from "../../../storage/folders.js";
import { keepHeapSmall } from "../../../storage/heap.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { jsonLine } from "../../../text/json.js";
import type { FrontEnds, HandOver } from "../front-ends.js";
import { hasScreen, note, Output, print } from "../output.js";
import { resumeByKey } from "../resume/by-key.js";
import { sessionSource } from "../session-source.js";
import { printChanges } from "./changes.js";
import type { WatchFlags } from "./flags.js";
import { printStates } from "./table.js";

export async function watch(
  session: string | undefined,
  flags: WatchFlags,
  frontEnds: FrontEnds,
  command: Command,
): Promise<void> {
  const output = new Output();
  const log = session === undefined ? undefined : ((await sessionSource(session, flags.root)) as string);
  if (flags.short && log === undefined) return print(`${countsText(await presentStates(flags.root))}\n`);
  if (!flags.once) keepHeapSmall();
  const board = new Board({ roots: flags.root, log });
  const isOnScreen = hasScreen() && !flags.json && !flags.once;
  // The screen shows them itself.
  if (!isOnScreen && !flags.short) board.onWarning = note;
  const stopSending = await startSending(board, log, flags, command);
  const screen = { color: output.color, prepareResume: resumeByKey(flags.root) };
  let handOver: HandOver | undefined;
  try {
    if (flags.once) await printOnce(board, output, flags);
    else if (isOnScreen) handOver = await (await frontEnds.tui()).openBoard(board, screen);
    else await printChanges(board);
  } finally {
    await Promise.all([board.close(), stopSending?.()]);
  }
  await handOver?.();
}

async function startSending(board: Board, log: string | undefined, flags: WatchFlags, command: Command) {
  const { notify = [], relay: target, budget, longTurn, redact: patterns } = flags;
  const relay = target !== undefined && log !== undefined ? { target, log } : undefined;
  if (notify.length === 0 && !relay) return undefined;
  const { startMessenger } = await import("../../../share/notify/messenger.js");
  const redaction = { home: homeFolder(), patterns, counts: new Map() };
  return startMessenger(board, { notify, relay, budget, longTurnMs: 1000 * longTurn, redaction }).catch((error) => {
    if (error instanceof ExplainedError) command.error(error.message);
    throw error;
  });
}

async function printOnce(board: Board, output: Output, { json, short }: WatchFlags): Promise<void> {
  await board.start({ once: true });
  const rows = board.rows.map(activityFields);
  if (short) output.write(`${countsText(rows)}\n`);
  else if (json || !output.isTerminal) output.write(rows.map((row) => jsonLine(row)).join(""));
  else if (rows.length > 0) printStates(output, rows, Date.now());
  output.flush();
  if (rows.length === 0 && !short && !json) note("no session is active");
}
