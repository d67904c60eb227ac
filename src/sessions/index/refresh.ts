import type { PriceList } from "../../pricing/price-list.js";
import { entryOf } from "../../text/groups.js";
import { changedAmong, type FoundLog } from "../discovery.js";
import { originalPath } from "../found-log.js";
import { idInName } from "../ids.js";
import type { IndexFile } from "./index-file.js";
import { LogTables } from "./log-tables.js";
import { readLogs } from "./pool.js";
import type { ReadJob } from "./read-job.js";
import { settleRepeats } from "./repeats.js";
import { DEPTH, type Depth, readersVersion } from "./schema.js";
import { writeSessions } from "./session-table.js";
import { TextTables } from "./text-tables.js";
import { writeTotals } from "./totals.js";

/** A crash loses this much work at most. */
const COMMIT_MS = 1500;

export interface RefreshOptions {
  depth: Depth;
  /** The paths of the logs whose facts are needed at any depth. */
  deeper?: Set<string>;
  prices: PriceList;
  /** Read on all cores. It sets a flag of the process's, so it is for the command. */
  useThreads?: boolean;
  warn(message: string): void;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Brings the index up to date with these logs, and returns those that it cannot read. The caller holds the lock. */
export async function refresh(
  index: IndexFile,
  logs: FoundLog[],
  fingerprint: string,
  options: RefreshOptions,
): Promise<string[]> {
  index.prepareToWrite();
  index.exec("BEGIN IMMEDIATE");
  index.setNote("fingerprint", null);
  const tables = new LogTables(index);
  const texts = new TextTables(index);
  const forget = (path: string) => {
    texts.remove(texts.pagesOf(tables.rowFor(path).id));
    tables.remove(path);
  };

  // The files of other roots stay, for as long as they are as they were.
  const found = new Set(logs.map(({ path }) => path));
  const others = [...tables.known].filter(([path]) => !found.has(path));
  changedAmong(others.map(([path, { revision }]) => [path, revision])).forEach(forget);
  const unreadable = await readStale(index, tables, texts, logs, options);
  unreadable.forEach(forget);
  texts.eraseLostWords();

  const sessions = writeSessions(index, logs, tables.known);
  settleRepeats(index, sessions);
  writeTotals(index, options.prices);

  // What cannot be read is tried, and named, again next time.
  if (unreadable.length === 0) index.setNote("fingerprint", fingerprint);
  const least = logs.reduce<number>(
    (least, { path }) => Math.min(least, tables.known.get(path)?.depth ?? 0),
    DEPTH.text,
  );
  index.setNote("depth", least);
  index.exec("COMMIT; PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)");
  return unreadable;
}

async function readStale(
  index: IndexFile,
  tables: LogTables,
  texts: TextTables,
  logs: FoundLog[],
  { depth, deeper, warn, onProgress, useThreads }: RefreshOptions,
): Promise<string[]> {
  const versions = new Map<string | undefined, string>();
  const depthOf = (path: string) => Math.max(depth, deeper?.has(path) ? DEPTH.facts : 0);
  const isStale = ({ path, revision }: FoundLog) => {
    const known = tables.known.get(path);
    const readers = entryOf(versions, known?.summary?.info.agent, readersVersion);
    return known?.revision !== revision || known.readers !== readers || (known.depth ?? 0) < depthOf(path);
  };
  // Oldest first, so that a search can take the highest ids for the newest.
  const stale = logs.filter(isStale).sort((a, b) => a.modified - b.modified);
  const bytes = stale.reduce((sum, { size }) => sum + size, 0);
  const hasText = index.value("SELECT id FROM pages LIMIT 1") !== undefined;

  const start = (log: FoundLog) => {
    const known = tables.rowFor(log.path);
    const oldPages = hasText ? texts.pagesOf(known.id) : [];
    // As deep as before, so that no text is left that the log has lost.
    const deepest = oldPages.length > 0 ? DEPTH.text : (Math.max(depthOf(log.path), known.depth ?? 0) as Depth);
    return { log, logId: known.id, depth: deepest, oldPages, newPages: [] as number[] };
  };
  const reading = new Map<number, ReturnType<typeof start>>();
  function* jobs(): Generator<ReadJob> {
    for (const log of stale) {
      const { logId, depth, oldPages } = entryOf(reading, tables.rowFor(log.path).id, () => start(log));
      const name = idInName(log) ?? originalPath(log);
      yield { logId, name, path: log.path, size: log.size, depth, knownPages: oldPages.map(([, hash]) => hash) };
    }
  }

  const unreadable: string[] = [];
  let [done, committedAt] = [0, Date.now()];
  await readLogs(jobs(), { bytes, useThreads }, (message) => {
    const job = reading.get(message.logId);
    if (!job) return;
    if ("page" in message) {
      job.newPages.push(texts.add(job.logId, message.page));
    } else {
      const { result } = message;
      result.warnings.forEach(warn);
      if ("unreadable" in result) {
        warn(result.unreadable);
        unreadable.push(job.log.path);
      } else {
        const kept = new Set(result.keptPages);
        texts.remove(
          job.oldPages.filter(([, hash]) => !kept.delete(hash)),
          job.newPages,
        );
        tables.write(job.log, job.depth, result);
      }
      reading.delete(job.logId);
      done += job.log.size;
    }
    onProgress?.(done, bytes);
    if (Date.now() - committedAt < COMMIT_MS) return;
    index.exec("COMMIT; BEGIN IMMEDIATE");
    committedAt = Date.now();
  });
  return unreadable;
}
