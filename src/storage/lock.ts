import { constants, copyFileSync, linkSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";

/** Takes a lock file, unless a running process holds it. One that a dead process left is taken over. */
export function tryLock(path: string): { release(): void } | { holder: number } {
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, String(process.pid), { mode: 0o600 });
    for (;;) {
      try {
        publish(draft, path);
        return { release: () => rmSync(path, { force: true }) };
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      }
      const holder = lockHolder(path) ?? removeStale(path);
      if (holder) return { holder };
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Under a lock of its own, or the second of two takers could remove the first one's. Returns who is at it already. */
function removeStale(path: string): number | undefined {
  const guard = tryLock(`${path}.stale`);
  if ("holder" in guard) return guard.holder;
  try {
    if (lstatSync(path, { throwIfNoEntry: false }) && !lockHolder(path)) rmSync(path, { force: true });
    return undefined;
  } finally {
    guard.release();
  }
}

/** Linked into place, so that nobody finds it empty. FAT and some network shares have no links. */
function publish(draft: string, path: string): void {
  try {
    linkSync(draft, path);
  } catch {
    copyFileSync(draft, path, constants.COPYFILE_EXCL);
  }
}

/** The running process that holds a lock file, if any. */
export function lockHolder(path: string): number | undefined {
  try {
    const pid = Number(readFileSync(path, "utf8"));
    return pid > 0 && process.kill(pid, 0) ? pid : undefined;
  } catch {
    return undefined;
  }
}
