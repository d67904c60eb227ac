import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Writes a file that only the user can read. A reader, even after a crash, finds the old content or the new. */
export function writePrivateFile(path: string, content: string | Iterable<string>): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    const fd = openSync(draft, "wx", 0o600);
    try {
      for (const piece of typeof content === "string" ? [content] : content) writeFileSync(fd, piece);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Whether a file is what a write of the file with that name left when it was killed. */
export function isDraftOf(name: string, candidate: string): boolean {
  return candidate.startsWith(`${name}.`) && candidate.endsWith(".tmp");
}
