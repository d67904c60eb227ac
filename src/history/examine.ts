// The one wiring of a log to the analyses, for the commands, the viewer and the server.

import { isUtf8 } from "node:buffer";
import { changesOf } from "../agents/reading/changes.js";
import { type LogSource, type ReadOptions, readLog } from "../agents/reading/read-log.js";
import { agents } from "../agents/registry.js";
import { Analyser } from "../insights/analyser.js";
import { FileHistory, type LoadBackup } from "../insights/files/history.js";
import { netDiff } from "../insights/files/net-diff.js";
import { reporter, type SessionReport } from "../insights/session-report.js";
import { loadPrices } from "../pricing/overrides.js";
import { projectOf } from "../sessions/projects.js";
import { requireHeap } from "../storage/heap.js";
import { Assembler, type TranscriptListener } from "../transcript/assembler.js";
import { findHashedFolder } from "./hashed-folder.js";

export interface ExamineOptions extends Omit<ReadOptions, "emit" | "needs"> {
  /** For a log that does not name its own. */
  folder?: string;
  /** The log may go on, so its open calls have not gone unanswered. */
  mayGoOn?: boolean;
}

export const SURROUNDINGS = { projectOf, changesOf };
export const requireHeapForFiles = (moreBytes: number) => requireHeap("rebuilding the session's files", { moreBytes });
const guardedReporter = (folder: () => string | undefined) => reporter(folder, requireHeapForFiles, SURROUNDINGS);

/** Breakages, context, cache misses, waste and time. */
export async function analyserOf(source: LogSource, options: ExamineOptions = {}): Promise<Analyser> {
  return (
    await examine(source, { ...options, needs: "facts" }, (folder) => ({
      listener: new Analyser(folder, SURROUNDINGS),
    }))
  ).listener;
}

export async function fileHistoryOf(source: LogSource, options: ExamineOptions = {}) {
  const { history } = await examine(source, { ...options, needs: "contents" }, (folder) => {
    const history = new FileHistory(folder, requireHeapForFiles);
    return { history, listener: history };
  });
  return { history, loadBackup: backupLoader(source) };
}

/** The findings and the changed files from one pass, in words. */
export async function reportOfLog(source: LogSource): Promise<SessionReport> {
  const { report } = await examine(source, { mayGoOn: true, needs: "contents" }, guardedReporter);
  return report(loadPrices(), backupLoader(source));
}

/** The same as figures. */
export async function figuresOfLog(source: LogSource, warn: ExamineOptions["warn"]) {
  const { analyser, history } = await examine(source, { warn, needs: "contents" }, guardedReporter);
  return { ...analyser.report(loadPrices()), files: netDiff(history.timelines(backupLoader(source))) };
}

async function examine<Made extends { listener: TranscriptListener; history?: FileHistory }>(
  source: LogSource,
  { folder, mayGoOn, ...options }: ExamineOptions & Pick<ReadOptions, "needs">,
  make: (sessionFolder: () => string | undefined) => Made,
): Promise<Made> {
  const made = make((): string | undefined => assembler.session.cwd ?? folder);
  const assembler = new Assembler(made.listener);
  await readLog(source, { ...options, emit: assembler.push });
  if (mayGoOn) assembler.flush();
  else assembler.end();
  const { cwdHash } = assembler.session;
  if (cwdHash) folder ??= findHashedFolder(cwdHash, made.history?.absolutePaths ?? []);
  return made;
}

function backupLoader(source: LogSource): LoadBackup {
  return (name) => {
    const bytes =
      typeof source === "string" &&
      agents()
        .map((agent) => agent.readBackup?.(source, name))
        .find(Boolean);
    return bytes ? { text: bytes.toString(), isUtf8: isUtf8(bytes) } : undefined;
  };
}
