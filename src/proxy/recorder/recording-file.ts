import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { RECORDING_HEADER, RECORDING_VERSION } from "../../agents/recording/header.js";
import { causeOf, isSystemError } from "../../sources/errors.js";
import { recordingsFolder } from "../../storage/folders.js";
import { tryLock } from "../../storage/lock.js";
import { ExplainedError } from "../../text/explained-error.js";

export interface RecordingFile {
  /** Missing if the disk is too full to record. */
  path?: string;
  sessionId: string;
  /** Removes the file if it was made for this and nothing was recorded. */
  close(isEmpty: boolean): void;
}

/** Starts a recording with its header. A file that exists is added to, but only if it is a recording. */
export function startRecording(out: string | undefined, warn: (message: string) => void): RecordingFile {
  const sessionId = randomUUID();
  const path = out === undefined ? join(recordingsFolder(), `${sessionId}.jsonl`) : resolve(out);
  const isNew = !existsSync(path);
  let release = () => {};
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (isNew || statSync(path).isFile()) {
      const lock = tryLock(`${path}.lock`);
      if ("holder" in lock)
        throw new ExplainedError(`process ${lock.holder} is recording to ${path}. Choose another file with --out.`);
      release = lock.release;
    }
    appendHeader(path, sessionId);
  } catch (error) {
    // A full disk must not keep the user's agent from working.
    if (isSystemError(error) && (error.code === "ENOSPC" || error.code === "EDQUOT")) {
      warn(`the disk is full, so ${path} is not written, but traffic passes`);
      return { sessionId, close: release };
    }
    release();
    if (!isSystemError(error)) throw error;
    throw new ExplainedError(`cannot record to ${path}: ${causeOf(error)}. Choose another file with --out.`);
  }
  return {
    path,
    sessionId,
    close(isEmpty) {
      if (isEmpty && isNew) rmSync(path, { force: true });
      release();
    },
  };
}

function appendHeader(path: string, sessionId: string): void {
  const header = {
    type: RECORDING_HEADER,
    version: RECORDING_VERSION,
    sessionId,
    cwd: process.cwd(),
    timestamp: new Date().toISOString(),
  };
  const fd = openSync(path, "a+", 0o600);
  try {
    const { size } = fstatSync(fd);
    const textAt = (position: number, length: number) => {
      const bytes = Buffer.alloc(length);
      return bytes.toString("utf8", 0, readSync(fd, bytes, 0, length, position));
    };
    if (size > 0 && !textAt(0, 100).startsWith(`{"type":"${RECORDING_HEADER}"`)) {
      throw new ExplainedError(`${path} exists, and is no recording to add to. Choose another file with --out.`);
    }
    writeFileSync(fd, `${size > 0 && textAt(size - 1, 1) !== "\n" ? "\n" : ""}${JSON.stringify(header)}\n`);
  } finally {
    closeSync(fd);
  }
}
