import { globToRegExp, hasWildcard, unescapeGlob } from "../glob.js";
import { joinAsWritten } from "../paths.js";
import type { ListFolder } from "../types.js";

const MAX_MATCHES = 2000;
/** What `?` and a class match depends on the locale, and older shells expand `.*` to `..` too. */
const UNSURE = /[?[\\]|(?:^|\/)\.[^/]*\*/;

/** The names that a glob can expand to in a folder, and whether the shell is sure to find one. */
export function globValues(
  glob: string,
  folder: string,
  listFolder: ListFolder | undefined,
): { names: string[]; isFound: boolean } | undefined {
  if (UNSURE.test(glob)) return undefined;
  const wantsFolders = glob.endsWith("/");
  let paths = [""];
  let isFound = false;
  for (const [at, name] of (wantsFolders ? glob.slice(0, -1) : glob).split("/").entries()) {
    const starts = at === 0 ? paths : paths.map((path) => `${path}/`);
    isFound = false;
    if (!hasWildcard(name)) {
      paths = starts.map((start) => start + unescapeGlob(name));
      continue;
    }
    const pattern = globToRegExp(name, false);
    paths = [];
    for (const start of starts) {
      const entries = listFolder?.(joinAsWritten(folder, start || "."));
      if (!entries) return undefined;
      for (const entry of entries === "file" ? [] : entries) {
        if (entry.name.startsWith(".") || !pattern.test(entry.name) || (wantsFolders && entry.type === "file"))
          continue;
        if (paths.push(start + entry.name) > MAX_MATCHES) return undefined;
        isFound ||= !wantsFolders || entry.type === "folder";
      }
    }
  }
  return { names: wantsFolders ? paths.map((path) => `${path}/`) : paths, isFound };
}
