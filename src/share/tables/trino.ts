// The statements that make the tables and their views in Trino's Hive connector.
import { pathToFileURL } from "node:url";
import { type ColumnType, storedColumns, TABLE_NAMES, type TableName } from "../../sessions/tables/columns.js";
import type { Destination } from "./destination.js";
import { tableFolder } from "./layout.js";
import { quoted, storedName, viewOf, withSources } from "./views.js";

const SCHEMA = "toolreel";

/** `present` are the tables that have files. Trino refuses a table whose folder is missing. */
export function trinoStatements({ address, isLocal }: Destination, present: readonly TableName[]): string[] {
  const top = isLocal ? `file://${decodeURI(pathToFileURL(address).pathname)}` : address;
  return [
    `CREATE SCHEMA IF NOT EXISTS ${SCHEMA}`,
    `USE ${SCHEMA}`,
    ...TABLE_NAMES.filter((table) => present.includes(table)).flatMap((table) => [
      `CREATE TABLE IF NOT EXISTS ${storedName(table)} (
${storedColumns(table)
  .map(({ name, type }) => `  ${name} ${typeOf(type)},\n`)
  .join("")}  month VARCHAR
) WITH (format = 'PARQUET', partitioned_by = ARRAY['month'], external_location = ${quoted(`${top}/${tableFolder(table)}`)})`,
      `CALL system.sync_partition_metadata('${SCHEMA}', '${storedName(table)}', 'FULL')`,
    ]),
    ...withSources(TABLE_NAMES).map(
      (table) => `CREATE OR REPLACE VIEW ${table} AS\n${viewOf(table, present.includes(table), "trino")}`,
    ),
  ];
}

const typeOf = (type: ColumnType) => (type === "TIMESTAMP" ? "TIMESTAMP(3)" : type);
