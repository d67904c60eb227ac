import { randomBytes } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** A reader, or a crash, sees the old content or the new and never a part. The mode and the owner stay. */
export function writeAtomically(realPath: string, bytes: Buffer, existing: Stats | undefined): void {
  // Renaming would get round a file's being read-only.
  if (existing) accessSync(realPath, constants.W_OK);
  else mkdirSync(dirname(realPath), { recursive: true });

  const temporary = join(dirname(realPath), `.toolreel-${randomBytes(6).toString("hex")}.tmp`);
  const fd = openSync(temporary, "wx", existing ? 0o600 : 0o666);
  try {
    try {
      writeFileSync(fd, bytes);
      if (existing) keepOwnerAndMode(fd, existing);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    renameSync(temporary, realPath);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

function keepOwnerAndMode(fd: number, { uid, gid, mode }: Stats): void {
  try {
    fchownSync(fd, uid, gid);
  } catch {
    // Only root can give a file away.
  }
  fchmodSync(fd, mode & 0o7777);
}
