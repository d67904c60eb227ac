// Cursor names a project's folder for its path, in a way that cannot be turned back.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { asFields, asText } from "../../transcript/values.js";
import { namesIn } from "../shared/folders.js";

const PATH_FIELD = /(path|file|directory|cwd)$/i;
const ABSOLUTE = /^([a-z]:[\\/]|\/)/i;
const PATCHED_FILE = /^\*\*\* \w+ File: (.+)/m;

const slugOf = (path: string) => (path.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");

/** The folder with this slug that is, or is above, a path in a call's input. */
export function folderAmong(input: unknown, slug: string): string | undefined {
  const named = Object.entries(asFields(input)).flatMap(([name, value]) => (PATH_FIELD.test(name) ? [value] : []));
  const wanted = slug.toLowerCase();
  for (const value of [...named, PATCHED_FILE.exec(asText(input) ?? "")?.[1]]) {
    const path = asText(value)?.slice(0, 1000) ?? "";
    if (!ABSOLUTE.test(path) || !slugOf(path).startsWith(wanted)) continue;
    const ends = [...path.matchAll(/[\\/]|$/g)].map(({ index }) => index);
    const end = ends.find((at) => slugOf(path.slice(0, at)) === wanted);
    if (end) return path.slice(0, end);
  }
  return undefined;
}

const onDisk = new Map<string, string | undefined>();

/** The folder of this machine that has this slug, if only one has. */
export function folderOnDisk(slug: string): string | undefined {
  if (!onDisk.has(slug)) {
    const wanted = slug.toLowerCase();
    const drive = process.platform === "win32" ? /^[a-z](?=-)/.exec(wanted)?.[0] : undefined;
    const found = drive ? matchesBelow(`${drive}:\\`, wanted.slice(2)) : matchesBelow("/", wanted);
    onDisk.set(slug, found.length === 1 ? found[0] : undefined);
  }
  return onDisk.get(slug);
}

function matchesBelow(folder: string, slug: string): string[] {
  return namesIn(folder).flatMap((name) => {
    const [start, path] = [slugOf(name), join(folder, name)];
    if (start === slug) return existsSync(`${path}/`) ? [path] : [];
    return start && slug.startsWith(`${start}-`) ? matchesBelow(path, slug.slice(start.length + 1)) : [];
  });
}
