import { join } from "node:path";
import type { Case } from "./finding.js";
import type { PathRule } from "./rule.js";

/** A larger tree takes too long to look through, so a search of it asks. */
const MAX_ENTRIES = 20_000;

/** Whether the disk shows that a search from `start` opens nothing that the rule covers. */
export function searchAvoids(
  { listFolder, resolvePath, places }: Case,
  rule: PathRule,
  start: string,
  endings: readonly string[] | undefined,
): boolean {
  const isCovered = (path: string) => places.covers(rule, path);
  const seen = new Set([start]);
  let count = 0;
  for (const folder of seen) {
    const entries = listFolder?.(folder);
    if (entries === "file") continue;
    count += entries?.length ?? 0;
    if (!entries || count > MAX_ENTRIES) return false;
    for (const { name, type } of entries) {
      const path = join(folder, name);
      const isSelected = !endings || endings.some((ending) => name.toLowerCase().endsWith(ending));
      if (!isSelected && (type === "file" || (type === "link" && listFolder?.(path) === "file"))) continue;
      // Not every program follows a link, but one might.
      const target = type === "link" ? resolvePath(path) : path;
      if (type !== "folder" && (isCovered(path) || (target !== path && isCovered(target)))) return false;
      if (type !== "file") seen.add(target);
    }
  }
  return true;
}
