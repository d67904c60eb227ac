// Where the rows lie: v1/TABLE/month=2026-03/MACHINE.STAMP.parquet. A file is written once, and never changed.
import { randomBytes } from "node:crypto";
import { TABLES_VERSION, type TableName } from "../../sessions/tables/columns.js";
import { entryOf } from "../../text/groups.js";

export const TOP = `v${TABLES_VERSION}`;

const TABLE_FILE = /^v\d+\/[a-z]+\/month=\d{4}-\d\d\/[^/._][^/]*\.parquet$/;

/** A version's, a table's or a partition's, in this version or a later one. */
export const isLayoutFolder = (name: string) => /^v\d+(?:\/[a-z_]+(?:\/\w+=[^/]+)*)?$/.test(name);

export const tableFolder = (table: TableName) => `${TOP}/${table}/`;

export const partitionOf = (table: TableName, month: string) => `${tableFolder(table)}month=${month}/`;

const DAY_MS = 86_400_000;
const months = new Map<number, string>();

/** In UTC. */
export const monthOf = (time: number) =>
  entryOf(months, Math.floor(time / DAY_MS), () => new Date(time).toISOString().slice(0, 7));

/** Starts the names of one machine's files, and of no other's: a full stop in the name is escaped too. */
export function ownPrefix(partition: string, machine: string): string {
  const escaped = machine.replace(/^_|[^\w-]/gu, (character) => `~${Buffer.from(character).toString("hex")}`);
  return `${partition}${escaped}.`;
}

/** It sorts after the files that it replaces, so a bucket's listing that has missed those has yet to come to it. */
export function newFileName(prefix: string): string {
  return `${prefix}${new Date().toISOString().replace(/[-:.]/g, "")}-${randomBytes(6).toString("hex")}.parquet`;
}

/** Not a draft, nor what someone else has put there. As in Hive, a name that starts with `.` or `_` is hidden. */
export const isTableFile = (name: string) => TABLE_FILE.test(name) && !name.includes("\\");
