// What a repository's own files tell without starting git, which costs more than most commands take.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { statOf } from "./stat.js";

const MAX_POINTER_BYTES = 4096;

/** The folder with the refs and objects that all worktrees share, given a `.git` folder or file, or a bare repository. */
export function gitFolderAt(path: string): string | undefined {
  const stats = statOf(path);
  const own = stats?.isFile() ? pointedTo(path, "gitdir:") : stats && path;
  if (!own || !statOf(join(own, "HEAD"))?.isFile()) return undefined;
  const shared = pointedTo(join(own, "commondir"), "") ?? own;
  const isWhole = ["refs", "objects"].every((name) => statOf(join(shared, name))?.isDirectory());
  return isWhole ? attempt(() => realpathSync.native(shared)) : undefined;
}

/** The same, of the nearest repository that a folder is in. */
export function gitFolderAround(folder: string): string | undefined {
  const found = gitFolderAt(join(folder, ".git")) ?? gitFolderAt(folder);
  return found ?? (dirname(folder) === folder ? undefined : gitFolderAround(dirname(folder)));
}

/**
 * Nothing if no ref, branch or remote-tracking branch can be under `prefix`, which is like `team/notes`. Otherwise a
 * text that changes whenever one of them does, and now and then besides.
 */
export function stampOfRefs(gitFolder: string, prefix: string): string | undefined {
  const refs = join(gitFolder, "refs");
  const remotes = foldersIn(join(refs, "remotes"));
  // Git writes a ref by renaming a file, so its folder changes with it.
  const loose = [refs, join(refs, "heads"), ...remotes]
    .map((folder) => join(folder, prefix))
    .filter((folder) => statOf(folder)?.isDirectory())
    .flatMap((folder) => [folder, ...foldersIn(folder)]);
  const packed = [join(gitFolder, "packed-refs")].filter((file) => mentions(file, `/${prefix}/`));
  // A reftable leaves out the start that a name shares with the one before, so only the prefix's end is sure to be there.
  const tables = namesIn(join(gitFolder, "reftable"))
    .map((name) => join(gitFolder, "reftable", name))
    .filter((file) => mentions(file, `${prefix.slice(-6)}/`));
  const places = [...loose, ...packed, ...tables];
  if (places.length === 0) return undefined;
  return stampOf(tables.length > 0 ? [...places, join(gitFolder, "reftable")] : places);
}

/** Changes when one of these objects may have arrived. */
export function stampOfObjects(gitFolder: string, ids: string[]): string {
  const folders = ids.length > 0 ? ["pack", ...new Set(ids.map((id) => id.slice(0, 2)))] : [];
  return stampOf(folders.map((name) => join(gitFolder, "objects", name)));
}

function stampOf(paths: string[]): string {
  return paths
    .map(statOf)
    .map((stats) => stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`)
    .join();
}

const searched = new Map<string, { stamp: string; isThere: boolean }>();

/** A file of refs can have megabytes, and is asked about for each session. */
function mentions(file: string, text: string): boolean {
  if (!statOf(file)?.isFile()) return false;
  const [key, stamp] = [`${file}\0${text}`, stampOf([file])];
  const known = searched.get(key);
  if (known?.stamp === stamp) return known.isThere;
  const isThere = attempt(() => readFileSync(file).includes(text)) ?? false;
  searched.set(key, { stamp, isThere });
  return isThere;
}

function pointedTo(file: string, label: string): string | undefined {
  const stats = statOf(file);
  const text =
    stats?.isFile() && stats.size < MAX_POINTER_BYTES ? attempt(() => readFileSync(file, "utf8")) : undefined;
  return text?.startsWith(label) ? resolve(dirname(file), text.slice(label.length).trim()) : undefined;
}

const entriesIn = (folder: string) =>
  (statOf(folder) && attempt(() => readdirSync(folder, { withFileTypes: true }))) || [];
const namesIn = (folder: string) => entriesIn(folder).map(({ name }) => name);
const foldersIn = (folder: string) =>
  entriesIn(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
