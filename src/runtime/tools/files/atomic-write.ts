import { hash } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { threadId } from "node:worker_threads";
import { exists as processExists } from "../../../storage/processes.js";
import { ExplainedError } from "../../../text/explained-error.js";

/** A hash of the file's name, then the writer's process and thread. */
const DRAFT = /^\.toolreel-([\da-f]{12})-(\d+)-\d+\.tmp$/;
/** An older draft is abandoned, even if some process has its writer's id now. */
const MAX_DRAFT_AGE_MS = 60_000;

/**
 * A reader, or a crash, sees the old content or the new and never a part. The mode and the owner stay. `lastCheck` can
 * throw to call it off, and no other toolreel writes the file between that and the change.
 *
 * A file with other hard links is the exception: renaming would part it from them, so it is written over in place. The
 * draft then only keeps other writers out, and holds the whole new content if the process is killed midway.
 */
export function writeAtomically(
  realPath: string,
  bytes: Buffer,
  existing: Stats | undefined,
  lastCheck?: () => void,
): void {
  // Renaming would get round a file's being read-only.
  if (existing) accessSync(realPath, constants.W_OK);
  else mkdirSync(dirname(realPath), { recursive: true });

  const key = hash("sha1", basename(realPath)).slice(0, 12);
  const draft = join(dirname(realPath), `.toolreel-${key}-${process.pid}-${threadId}.tmp`);
  rmSync(draft, { force: true });
  const fd = openSync(draft, "wx", existing ? 0o600 : 0o666);
  try {
    try {
      writeFileSync(fd, bytes);
      if (existing) keepOwnerAndMode(fd, existing);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    // Each looks only once its own draft is there, so of two writers at least one sees the other.
    if (sweepDrafts(draft).includes(key)) {
      throw new ExplainedError(`${realPath} is being written by another toolreel, so nothing was written. Try again.`);
    }
    lastCheck?.();
    if (existing && statSync(realPath).nlink > 1) overwrite(realPath, bytes);
    else renameSync(draft, realPath);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The file grows first, so that a full disk is met while its old content is still whole. */
function overwrite(path: string, bytes: Buffer): void {
  const fd = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW);
  const writeRange = (start: number, end: number) => {
    for (let at = start; at < end; ) at += writeSync(fd, bytes, at, end - at, at);
  };
  try {
    const { size } = fstatSync(fd);
    try {
      writeRange(size, bytes.length);
    } catch (error) {
      ftruncateSync(fd, size);
      throw error;
    }
    try {
      writeRange(0, Math.min(size, bytes.length));
      ftruncateSync(fd, bytes.length);
      fsyncSync(fd);
    } catch (error) {
      throw new ExplainedError(`${path} may be only partly written (${(error as Error).message}). Write it again.`);
    }
  } finally {
    closeSync(fd);
  }
}

/** Removes the drafts that killed processes left beside this one, and returns the keys of those still being written. */
function sweepDrafts(own: string): string[] {
  const keys: string[] = [];
  try {
    for (const name of readdirSync(dirname(own))) {
      const [, key, pid] = DRAFT.exec(name) ?? [];
      if (!key || name === basename(own)) continue;
      const path = join(dirname(own), name);
      const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (age < MAX_DRAFT_AGE_MS && processExists(Number(pid))) keys.push(key);
      else rmSync(path, { force: true });
    }
  } catch {
    // A folder may be writable and yet not ours to list or to tidy.
  }
  return keys;
}

function keepOwnerAndMode(fd: number, { uid, gid, mode }: Stats): void {
  try {
    fchownSync(fd, uid, gid);
  } catch {
    // Only root can give a file away.
  }
  fchmodSync(fd, mode & 0o7777);
}
