import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { requireHeapForText } from "../storage/heap.js";
import type { Fields } from "../transcript/values.js";
import { MAX_RECORD_BYTES } from "./bytes/damage.js";
import { FileCursor } from "./bytes/file-cursor.js";
import { type OnRecord, type ParseLines, RecordSplitter } from "./bytes/splitter.js";
import { unpackZstd } from "./bytes/zstd.js";
import { causeOf, isSystemError } from "./errors.js";

/** A path from the log's folder, as its names. */
export type CompanionPath = readonly string[];

/**
 * The files beside a log: subagents' logs and saved outputs. Their names come from the log, which anyone may have
 * written, so only plain names of regular files count, and no link leads anywhere else. Each may be gzipped,
 * as in the archive.
 */
export class Companions {
  /** The log's file name without its extensions. */
  readonly logName: string;
  /** The folders in which a change can matter to this session. */
  readonly watched: Set<string>;
  readonly folder: string;
  private readonly opened: { name: string; splitter: RecordSplitter }[];
  private readonly failed: Set<string>;

  constructor(
    logPath: string,
    private readonly warn: (message: string) => void = () => {},
    private readonly onBytes: (count: number) => void = () => {},
    below?: Companions,
  ) {
    this.watched = below?.watched ?? new Set();
    this.opened = below?.opened ?? [];
    this.failed = below?.failed ?? new Set();
    const realPath = realpathSync.native(logPath);
    this.folder = dirname(realPath);
    this.logName = basename(realPath).replace(/(\.\w*jsonl?)?(\.gz|\.zst)?$/, "");
    if (!below) this.watched.add(this.folder);
  }

  /** The same, from a folder further up, for an agent that spreads a session over its folders. */
  above(levels: number): Companions {
    if (levels === 0) return this;
    return new Companions(join(this.folder, "../".repeat(levels - 1)), this.warn, this.onBytes, this);
  }

  /** All that is in a folder, unsorted. Unlike `list`, it does not have the folder watched. */
  names(folder: CompanionPath): string[] {
    const path = this.locate(folder);
    return (path && this.attempt(path, () => readdirSync(path))) || [];
  }

  /** The files in a folder, sorted, down to `depth` folders below it. */
  list(folder: CompanionPath, depth = 0): CompanionPath[] {
    const path = this.locate(folder);
    if (!path) return [];
    this.watched.add(path);
    const entries = this.attempt(path, () => readdirSync(path, { withFileTypes: true })) ?? [];
    return entries
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        if (entry.isFile()) return [[...folder, entry.name.replace(/\.gz$/, "")]];
        return entry.isDirectory() && depth > 0 ? this.list([...folder, entry.name], depth - 1) : [];
      });
  }

  has(file: CompanionPath): boolean {
    return this.locateFile(file) !== undefined;
  }

  /** The whole text of a file no larger than a record may be. */
  readText(file: CompanionPath): string | undefined {
    const found = this.locateFile(file);
    if (!found || found.size > MAX_RECORD_BYTES) return undefined;
    const bytes = this.attempt(found.path, () => unpacked(found.path, MAX_RECORD_BYTES) ?? readFileSync(found.path));
    if (bytes) requireHeapForText(bytes);
    return bytes?.toString();
  }

  firstRecord(file: CompanionPath): Fields | undefined {
    const path = this.locateFile(file)?.path;
    return path ? this.attempt(path, () => firstRecordIn(path)) : undefined;
  }

  /** Returns a function that passes on the records which a file has gained since the last call. */
  open(file: CompanionPath, onRecord: OnRecord, parseLines?: ParseLines): () => void {
    const path = this.locateFile(file)?.path;
    if (!path) return () => {};
    const cursor = cursorFor(path);
    const splitter = new RecordSplitter(onRecord);
    splitter.parseLines = parseLines;
    let reading = false;
    this.opened.push({ name: path, splitter });
    this.watched.add(dirname(path));
    return () => {
      // A subagent's log can name the subagent itself.
      if (reading) return;
      reading = true;
      this.attempt(path, () => {
        for (const chunk of cursor.readOn()) {
          this.onBytes(chunk.length);
          splitter.push(chunk);
        }
      });
      splitter.pause();
      reading = false;
    };
  }

  reportDamage(atEnd: boolean): void {
    for (const { name, splitter } of this.opened) {
      if (atEnd) splitter.end();
      const summary = splitter.damage.takeSummary();
      if (summary) this.warn(`${name}: ${summary}`);
    }
  }

  private locate(names: CompanionPath): string | undefined {
    if (names.some((name) => /^\.{0,2}$|[/\\\0]/.test(name) || name.length > 200)) return undefined;
    const path = join(this.folder, ...names);
    const isDirect = () => statSync(path, { throwIfNoEntry: false }) && realpathSync.native(path) === path;
    return this.attempt(path, isDirect) ? path : undefined;
  }

  private locateFile(names: CompanionPath): { path: string; size: number } | undefined {
    const path = this.locate(names) ?? this.locate([...names.slice(0, -1), `${names.at(-1)}.gz`]);
    const stats = path === undefined ? undefined : this.attempt(path, () => statSync(path));
    return path && stats?.isFile() ? { path, size: stats.size } : undefined;
  }

  /** One unreadable companion never stops the session. It is named once. */
  private attempt<T>(path: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!isSystemError(error) && !isUnpackingError(error)) throw error;
      const isAbsent = error.code === "ENOENT" || error.code === "ENOTDIR" || error.code === "ENAMETOOLONG";
      if (!isAbsent && !this.failed.has(path)) this.warn(`cannot read ${path}: ${causeOf(error)}`);
      this.failed.add(path);
      return undefined;
    }
  }
}

/** Reads no further than to the first record that `isWanted`. Throws if the file cannot be read. */
export function firstRecordIn(path: string, isWanted = (_record: Fields) => true): Fields | undefined {
  let first: Fields | undefined;
  const splitter = new RecordSplitter((record) => {
    if (!first && isWanted(record)) first = record;
  });
  for (const chunk of cursorFor(path, 8192).readOn()) {
    splitter.push(chunk);
    if (first) return first;
  }
  splitter.pause();
  return first;
}

const MAX_UNPACKED_BYTES = 2 ** 30;

function unpacked(path: string, maxOutputLength: number): Buffer | undefined {
  if (path.endsWith(".zst")) return unpackedZstd(path, maxOutputLength);
  if (!path.endsWith(".gz")) return undefined;
  return process.getBuiltinModule("node:zlib").gunzipSync(readFileSync(path), { maxOutputLength });
}

function unpackedZstd(path: string, maxBytes: number): Buffer {
  const packed = readFileSync(path);
  try {
    return unpackZstd(packed, maxBytes);
  } catch (error) {
    throw Object.assign(new Error((error as Error).message), { code: "Z_DATA_ERROR" });
  }
}

function isUnpackingError(error: unknown): error is NodeJS.ErrnoException {
  return /^(Z_|ERR_BUFFER_TOO_LARGE)/.test(`${(error as NodeJS.ErrnoException).code}`);
}

function cursorFor(path: string, chunkBytes = 2 ** 20): Pick<FileCursor, "readOn"> {
  if (!/\.(gz|zst)$/.test(path)) return new FileCursor(path, chunkBytes);
  let isRead = false;
  return {
    *readOn() {
      const bytes = isRead ? undefined : unpacked(path, MAX_UNPACKED_BYTES);
      isRead = true;
      for (let at = 0; bytes && at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
    },
  };
}
