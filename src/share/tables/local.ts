// This machine's sessions as files for one query, so that it runs on the same views as a team's.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TableName } from "../../sessions/tables/columns.js";
import { causeOf, isSystemError } from "../../sources/errors.js";
import { ExplainedError } from "../../text/explained-error.js";
import { type BatchOptions, batchesOf, type Source } from "./batches.js";
import { Folder } from "./folder.js";
import { newFileName } from "./layout.js";
import { encodeRows } from "./parquet.js";
import type { Snapshot } from "./snapshot.js";

export async function localSnapshot(
  source: Source,
  scratch: string,
  options: Omit<BatchOptions, "filters" | "redaction"> & { onProgress(done: number, total: number): void },
): Promise<Snapshot> {
  const files: Partial<Record<TableName, string[]>> = Object.fromEntries(options.tables.map((table) => [table, []]));
  let done = 0;
  for await (const { sessions, parts } of batchesOf(source, source.sessions, { ...options, filters: {} })) {
    for (const { table, partition, rows } of parts) {
      const name = newFileName(partition);
      save(join(scratch, name), encodeRows(table, rows));
      files[table]?.push(name);
    }
    done += sessions.length;
    options.onProgress(done, source.sessions.length);
  }
  return { folder: new Folder(scratch), files };
}

function save(path: string, bytes: Uint8Array): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw new ExplainedError(`cannot write in the temporary folder: ${causeOf(error)}. Mend that, or set TMPDIR.`);
  }
}
