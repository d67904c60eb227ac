import { readdirSync } from "node:fs";
import type { ListFolder } from "./types.js";

/** Looks at this disk. */
export const listFolder: ListFolder = (path) => {
  try {
    return readdirSync(path, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      type: entry.isSymbolicLink() ? "link" : entry.isDirectory() ? "folder" : "file",
    }));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === "ENOTDIR" ? "file" : code === "ENOENT" ? [] : undefined;
  }
};

/** Once it has given that many entries, it can tell nothing more. */
export function limitedTo(maxEntries: number, list: ListFolder): ListFolder {
  let left = maxEntries;
  return (path) => {
    const entries = left > 0 ? list(path) : undefined;
    if (Array.isArray(entries)) left -= entries.length;
    return entries;
  };
}
