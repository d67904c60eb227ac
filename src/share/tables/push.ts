import type { Filters } from "../../sessions/filters.js";
import { TABLE_NAMES, type TableName } from "../../sessions/tables/columns.js";
import { homeFolder } from "../../storage/folders.js";
import type { Source } from "./batches.js";
import type { Destination } from "./destination.js";
import { ownPrefix } from "./layout.js";
import { Receipts } from "./receipts.js";

export interface PushOptions {
  filters: Filters;
  machine: string;
  content?: boolean;
  /** The user's own, to redact. */
  patterns?: RegExp[];
  /** Compare every session with the destination, whatever was pushed before. */
  again?: boolean;
  dryRun?: boolean;
  onUnreadable(message: string): void;
  onProgress(done: number, total: number): void;
}

export interface Pushed {
  /** Those that had changed since the last push, and the others. */
  sessions: number;
  unchanged: number;
  /** Those that were new to the destination, or had changed. */
  rows: Partial<Record<TableName, number>>;
  /** Of the files that were written. */
  bytes: number;
  /** As the rows name them. */
  projects: string[];
  /** How many places were redacted, by kind. */
  redacted: Map<string, number>;
}

export async function pushTables(source: Source, destination: Destination, options: PushOptions): Promise<Pushed> {
  const { machine, content = false, patterns, dryRun } = options;
  const receipts = new Receipts(destination, machine, `${content} ${patterns}`);
  if (!options.again) await receipts.load();
  const changed = source.sessions.filter((session) => !receipts.has(session));
  const tables = TABLE_NAMES.filter((table) => content || table !== "texts");
  const pushed: Pushed = {
    sessions: changed.length,
    unchanged: source.sessions.length - changed.length,
    rows: Object.fromEntries(tables.map((table) => [table, 0])),
    bytes: 0,
    projects: [],
    redacted: new Map(),
  };
  if (changed.length === 0) return pushed;

  // Loaded only now, as most pushes of an hourly job have nothing new.
  const { batchesOf } = await import("./batches.js");
  const { addRows } = await import("./partition.js");
  const target = dryRun ? readOnly(destination) : destination;
  const redaction = { home: homeFolder(), patterns, counts: pushed.redacted };
  const projects = new Set<string>();
  let done = 0;
  for await (const { sessions, parts, isWhole, cut } of batchesOf(source, changed, { ...options, tables, redaction })) {
    for (const { table, partition, rows } of parts) {
      const added = await addRows(target, table, ownPrefix(partition, machine), rows, cut);
      pushed.rows[table] = (pushed.rows[table] ?? 0) + added.rows;
      pushed.bytes += added.bytes;
      if (table === "sessions") for (const { project } of rows) if (project) projects.add(project);
    }
    const partitions = parts.map(({ partition }) => partition);
    if (!dryRun) receipts.add(isWhole ? sessions : [], partitions);
    done += sessions.length;
    options.onProgress(done, changed.length);
  }
  return { ...pushed, projects: [...projects].sort() };
}

function readOnly(destination: Destination): Destination {
  const nothing = async () => {};
  return Object.assign(Object.create(destination), { write: nothing, remove: nothing });
}
