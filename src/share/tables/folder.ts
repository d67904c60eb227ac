import { randomUUID } from "node:crypto";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { causeOf, isSystemError } from "../../sources/errors.js";
import { syncFolder } from "../../storage/sync-folder.js";
import { type Destination, DestinationError, type StoredFile } from "./destination.js";
import { isLayoutFolder } from "./layout.js";

/** Hidden from engines, and from a search for `*.parquet`. */
const DRAFT = /^\.[\da-f-]{36}\.tmp$/;
/** A draft this old was left by a push that was killed. */
const ABANDONED_MS = 3_600_000;
const MAX_LISTINGS = 50;

export class Folder implements Destination {
  readonly address: string;
  readonly identity: string;
  readonly isLocal = true;

  constructor(path: string) {
    this.address = resolve(path);
    this.identity = this.address;
  }

  async list(prefix: string): Promise<StoredFile[]> {
    const cut = prefix.lastIndexOf("/") + 1;
    return this.explaining("read", () => this.filesIn(prefix.slice(0, cut), prefix.slice(cut)));
  }

  async read(name: string): Promise<Uint8Array | undefined> {
    return this.explaining("read", () => unlessGone(() => readFileSync(this.pathOf(name))));
  }

  async write(name: string, bytes: Uint8Array): Promise<void> {
    this.explaining("write to", () => {
      const folder = dirname(this.pathOf(name));
      const mode = this.makeFolder(folder);
      removeAbandonedDrafts(folder);
      const draft = join(folder, `.${randomUUID()}.tmp`);
      try {
        writeFileSync(draft, bytes, { flush: true, mode: mode & 0o666 });
        share(draft, mode & 0o666);
        renameSync(draft, this.pathOf(name));
      } finally {
        rmSync(draft, { force: true });
      }
      // The new name must outlast a power cut before the files that it replaces are removed.
      syncFolder(folder);
    });
  }

  async remove(name: string): Promise<void> {
    this.explaining("remove a file from", () => rmSync(this.pathOf(name), { force: true }));
  }

  private pathOf(name: string): string {
    return join(this.address, name);
  }

  /** A listing that overlaps a push can miss both the old file and the new, so it is taken until it stands still. */
  private filesIn(folder: string, start: string): StoredFile[] {
    const namesNow = () =>
      (unlessGone(() => readdirSync(this.pathOf(folder))) ?? []).filter(
        (name) => name.startsWith(start) && !name.startsWith("."),
      );
    let names = namesNow();
    for (let listings = 1; listings < MAX_LISTINGS; listings++) {
      const before = names.join();
      names = namesNow();
      if (names.join() === before) break;
    }
    return names.flatMap((name) => {
      const stats = statSync(this.pathOf(folder + name), { throwIfNoEntry: false });
      // One that has just gone stays in the list, as a reader that misses it then looks again.
      if (!stats?.isDirectory()) return { name: folder + name, size: stats?.size ?? 0 };
      // Someone else's folder may be closed to us, or lead in a circle.
      return isLayoutFolder(folder + name) ? this.filesIn(`${folder}${name}/`, "") : [];
    });
  }

  /** What is made inside takes the permissions of the destination, so that a folder which a team shares stays so. */
  private makeFolder(folder: string): number {
    if (folder === this.address) {
      makeWithParents(folder);
      return statSync(folder).mode & 0o7777;
    }
    const mode = this.makeFolder(dirname(folder));
    if (isMade(folder, mode)) share(folder, mode);
    return mode;
  }

  private explaining<T>(action: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!isSystemError(error)) throw error;
      const isFile = error.code === "ENOTDIR" || error.code === "EEXIST";
      throw new DestinationError(`cannot ${action} ${this.address}: ${isFile ? "it is not a folder" : causeOf(error)}`);
    }
  }
}

/** False if it was there. Node's `recursive` never returns where a file system refuses with ENOENT. */
function isMade(folder: string, mode?: number): boolean {
  if (existsSync(folder)) return false;
  try {
    mkdirSync(folder, { mode });
    return true;
  } catch (error) {
    // Another push may have just made it.
    if (existsSync(folder)) return false;
    throw error;
  }
}

function makeWithParents(folder: string): void {
  if (dirname(folder) !== folder && !existsSync(folder)) makeWithParents(dirname(folder));
  isMade(folder);
}

function unlessGone<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

function share(path: string, mode: number): void {
  try {
    chmodSync(path, mode);
  } catch {
    // Many network drives have no permissions to set.
  }
}

function removeAbandonedDrafts(folder: string): void {
  for (const name of readdirSync(folder).filter((each) => DRAFT.test(each))) {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    if (stats && stats.uid === (process.getuid?.() ?? stats.uid) && Date.now() - stats.mtimeMs > ABANDONED_MS)
      rmSync(join(folder, name), { force: true });
  }
}
