// A steady set of a destination's files to read, while other machines go on pushing.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { TABLE_NAMES, TABLES_VERSION, type TableName } from "../../sessions/tables/columns.js";
import { cacheFolder } from "../../storage/folders.js";
import { formatBytes } from "../../text/format.js";
import { type Destination, DestinationError, type StoredFile } from "./destination.js";
import { Folder } from "./folder.js";
import { isTableFile, TOP, tableFolder } from "./layout.js";

const ATTEMPTS = 5;
const ROUNDS = 100;
const AT_ONCE = 16;

export interface Snapshot {
  /** Where the files can be opened: the destination itself, or a copy of it. */
  folder: Folder;
  /** By their names in the layout. */
  files: Partial<Record<TableName, string[]>>;
  onProgress?(describe: () => string): void;
}

export interface SnapshotOptions extends Pick<Snapshot, "onProgress"> {
  /** False once `work` has done what cannot be done twice. */
  canRepeat?(): boolean;
}

/** If a push replaces a file under `work`, it is run again on a copy. */
export async function withSnapshot<T>(
  destination: Destination,
  tables: readonly TableName[],
  work: (snapshot: Snapshot) => Promise<T>,
  { onProgress, canRepeat = () => true }: SnapshotOptions = {},
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const isDirect = destination.isLocal && attempt === 1;
    const folder = isDirect ? new Folder(destination.address) : mirrorOf(destination);
    const files: Snapshot["files"] = {};
    for (const table of tables) {
      const found = await (isDirect ? filesOf(destination, table) : mirror(destination, folder, table, onProgress));
      files[table] = found.map(({ name }) => name);
    }
    const names = Object.values(files).flat();
    if (names.length === 0) await requireTables(destination);
    try {
      return await work({ folder, files, onProgress });
    } catch (error) {
      if (names.every((name) => existsSync(join(folder.address, name)))) throw error;
      if (attempt === ATTEMPTS || !canRepeat())
        throw new DestinationError(`a push changed ${destination.address} while it was being read. Try again.`);
    }
  }
}

export async function filesOf(destination: Destination, table: TableName): Promise<StoredFile[]> {
  return (await destination.list(tableFolder(table))).filter(({ name }) => isTableFile(name));
}

/** An empty table is an answer, but a mistyped address must not look like a team that spent nothing. */
export async function requireTables(destination: Destination): Promise<void> {
  for (const table of TABLE_NAMES) if ((await filesOf(destination, table)).length > 0) return;
  const hasLater = (await destination.list(`v${TABLES_VERSION + 1}/`)).length > 0;
  throw new DestinationError(
    hasLater
      ? `${destination.address} was pushed to by a later toolreel. Update this one.`
      : `nothing has been pushed to ${destination.address}: it has no ${TOP}/sessions. Give the address that push was given.`,
  );
}

function mirrorOf({ identity }: Destination): Folder {
  const path = join(cacheFolder(), "tables", createHash("sha256").update(identity).digest("hex").slice(0, 32));
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return new Folder(path);
}

/** A file never changes, so its name tells whether the copy has it. */
async function mirror(from: Destination, to: Folder, table: TableName, onProgress: SnapshotOptions["onProgress"]) {
  const copied = new Set((await filesOf(to, table)).map(({ name }) => name));
  let files = await filesOf(from, table);
  for (let round = 0; round < ROUNDS; round++) {
    const missing = files.filter(({ name }) => !copied.has(name));
    let left = missing.reduce((sum, { size }) => sum + size, 0);
    /** The starts of the names of files that were replaced before they could be fetched. */
    const replaced = new Set<string>();
    const fetchAll = async () => {
      for (let file = missing.pop(); file; file = missing.pop()) {
        const bytes = await from.read(file.name);
        if (bytes) await to.write(file.name, bytes).then(() => copied.add(file.name));
        else replaced.add(file.name.replace(/[^./]*\.parquet$/, ""));
        left -= file.size;
        onProgress?.(() => `Fetching ${table}… ${formatBytes(left)} to go`);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, fetchAll));
    if (replaced.size === 0) {
      for (const { name } of files) copied.delete(name);
      for (const name of copied) await to.remove(name);
      return files;
    }
    for (const start of replaced) {
      const now = (await from.list(start)).filter(({ name }) => isTableFile(name));
      files = [...files.filter(({ name }) => !name.startsWith(start)), ...now];
    }
  }
  throw new DestinationError(`${from.address} lists files that it does not give`);
}
