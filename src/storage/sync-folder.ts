import { closeSync, fsyncSync, openSync } from "node:fs";

/** Makes the names in a folder outlast a power cut. */
export function syncFolder(folder: string): void {
  const fd = openSync(folder, "r");
  try {
    fsyncSync(fd);
  } catch {
    // Windows and some network shares cannot.
  } finally {
    closeSync(fd);
  }
}
