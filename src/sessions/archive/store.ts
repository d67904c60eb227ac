import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { copyFile, link, mkdir, mkdtemp, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isSystemError } from "../../sources/errors.js";
import { stemOf } from "../../sources/log-names.js";
import { archiveFolder } from "../../storage/folders.js";
import { isDraftOf, writePrivateFile } from "../../storage/private-file.js";
import { syncFolder } from "../../storage/sync-folder.js";
import { ARCHIVE_VERSION, CATALOG, type Copy, listCopies, MANIFEST, type Manifest, storedName } from "./copies.js";
import { pack } from "./pack.js";
import { keepsAllRecords } from "./records.js";
import { losesNothing } from "./rewritten.js";
import type { SessionFiles } from "./session-files.js";

const DRAFT_PREFIX = ".draft-";

export interface Stored {
  /** `kept both` means that the earlier copy has something that the files have no longer. */
  outcome: "new" | "updated" | "unchanged" | "kept both";
  /** Of the files that were written. */
  bytes: number;
  storedBytes: number;
}

/** Adds to the archive. Whoever makes one must hold the archive's lock. */
export class ArchiveWriter {
  private readonly root = archiveFolder();
  private readonly latest: Map<string, Copy>;
  private readonly names: Set<string>;

  constructor(private readonly warn: (message: string) => void) {
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    this.names = new Set(readdirSync(this.root));
    for (const name of this.names) {
      const isDraft = name.startsWith(DRAFT_PREFIX) || isDraftOf(CATALOG, name);
      if (isDraft) rmSync(join(this.root, name), { recursive: true, force: true });
    }
    this.latest = new Map(listCopies(warn, (copy) => this.retire(copy)).map((copy) => [copy.session, copy]));
    // It is keyed by name, and a name can come again once its copy has been deleted by hand.
    rmSync(join(this.root, CATALOG), { force: true });
  }

  /** Builds a whole new copy aside, with links to what is unchanged, and only then gives it its name. */
  async store(originals: SessionFiles): Promise<Stored> {
    const { anchor, log, paths, inStore, texts } = originals;
    const session = `${basename(stemOf(log)).replace(/^\.+/, "").slice(0, 100)}-${createHash("sha256").update(join(anchor, log)).digest("hex").slice(0, 8)}`;
    const before = this.latest.get(session);
    const had = new Map(before?.files.map((file) => [file.path, file]));
    // The agent may be deleting the session just now, and what is still there must be saved.
    const unlessDeleted = <T>(path: string, work: Promise<T>) =>
      work.catch((error) => {
        if (path === log || !isSystemError(error) || error.code !== "ENOENT" || error.path !== join(anchor, path))
          throw error;
      });
    const changed: string[] = [];
    for (const path of paths) {
      const text = texts?.get(path);
      const original = inStore || text ? undefined : await unlessDeleted(path, stat(join(anchor, path)));
      const old = had.get(path);
      const copy = before && (await stat(join(before.folder, storedName({ path }))).catch(() => undefined));
      if (!copy) had.delete(path);
      if (!original && !inStore && !text) continue;
      const isSame = original
        ? old?.size === original.size && old.modified === original.mtimeMs
        : text
          ? old?.sha256 === createHash("sha256").update(text).digest("hex")
          : old?.revision === inStore?.revision;
      if (!isSame || old?.storedSize !== copy?.size) changed.push(path);
    }
    if (changed.length === 0) return { outcome: "unchanged", bytes: 0, storedBytes: 0 };

    const draft = await mkdtemp(join(this.root, DRAFT_PREFIX));
    try {
      const files = new Map(had);
      const stored: Stored = { outcome: before ? "updated" : "new", bytes: 0, storedBytes: 0 };
      for (const path of changed) {
        const packed = await unlessDeleted(path, pack(originals, path, draft, had.get(path)));
        if (!packed) continue;
        const { file, extendsOld } = packed;
        files.set(path, file);
        stored.bytes += file.size;
        stored.storedBytes += file.storedSize;
        const copyIn = (folder: string) => join(folder, storedName(file));
        const keepsAll = (later: string, earlier: string) =>
          inStore ? keepsAllRecords(later, earlier) : losesNothing(path, later, earlier);
        const keepsOld = extendsOld || (before && (await keepsAll(copyIn(draft), copyIn(before.folder))));
        if (!keepsOld) stored.outcome = "kept both";
      }
      // With those that the agent has deleted since.
      for (const file of had.values()) {
        if (!before || files.get(file.path) !== file) continue;
        if (existsSync(join(before.folder, storedName(file)))) await share(before.folder, draft, storedName(file));
        else files.delete(file.path);
      }
      const replaced = stored.outcome === "updated" ? before : undefined;
      const manifest: Manifest = {
        version: ARCHIVE_VERSION,
        anchor,
        log,
        files: [...files.values()],
        replaces: replaced?.name,
      };
      await writeFile(join(draft, MANIFEST), JSON.stringify(manifest), { mode: 0o600, flush: true });

      let number = (before?.number ?? 0) + 1;
      while (this.names.has(`${session}.${number}`)) number++;
      await rename(draft, join(this.root, `${session}.${number}`));
      if (replaced) this.retire(replaced);
      return stored;
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }

  writeCatalog(): void {
    const entries = listCopies(this.warn).map(({ name, version, anchor, log, files }) => [
      name,
      { version, anchor, log, files },
    ]);
    writePrivateFile(join(this.root, CATALOG), JSON.stringify(Object.fromEntries(entries)));
  }

  /** Not before the new name is on the disk, and by way of a draft's name, so that nobody finds half of it. */
  private retire({ folder, name }: Copy): void {
    syncFolder(this.root);
    const draft = join(this.root, DRAFT_PREFIX + name);
    renameSync(folder, draft);
    rmSync(draft, { recursive: true });
  }
}

async function share(from: string, to: string, name: string): Promise<void> {
  await mkdir(dirname(join(to, name)), { recursive: true, mode: 0o700 });
  await link(join(from, name), join(to, name)).catch(() => copyFile(join(from, name), join(to, name)));
}
