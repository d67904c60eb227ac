import { emptyReport, type LogSource } from "../../agents/reading/read-log.js";
import type { ExamineOptions } from "../../history/examine.js";
import { noteDoubts } from "./doubts.js";
import { clearStatus, note } from "./output.js";
import { readingProgress } from "./progress.js";
import { nameOf } from "./session-source.js";

/** Examines a log to its end, with progress on a terminal. */
export async function withProgress<Found>(
  examine: (source: LogSource, options: ExamineOptions) => Promise<Found>,
  source: LogSource,
  folder?: string,
): Promise<Found> {
  const report = emptyReport();
  const showProgress = readingProgress();
  try {
    const found = await examine(source, {
      name: nameOf(source),
      folder,
      report,
      warn: note,
      onBatch: () => showProgress(report.bytes),
    });
    // After the answer, where it is seen.
    const doubts = report.drift?.doubts();
    if (doubts) process.once("exit", () => noteDoubts(doubts, source));
    return found;
  } finally {
    if (typeof source !== "string") process.stdin.destroy();
    clearStatus();
  }
}
