// The SQL that shows each stored row once. It is nearly the same for DuckDB and for Trino.

import { COMMON_COLUMNS, type NamedColumn, named, ownColumns, type TableName } from "../../sessions/tables/columns.js";
import { LONGEST_RESPONSE_MS } from "../../transcript/usage.js";

/** The table of all copies, as they lie in the files. */
export const storedName = (table: TableName) => `stored_${table}`;

export const MONTH = named({
  month: ["VARCHAR", "The month of `time`, such as `2026-03`. A query that filters on it reads less."],
});

/** These are summed from the other tables at each query, so that the tables always agree. */
const SESSION_TOTALS = named({
  responses: ["BIGINT", "The count of its rows in `responses`."],
  input_tokens: ["BIGINT", "Their sum."],
  output_tokens: ["BIGINT", "Their sum."],
  cache_write_tokens: ["BIGINT", "Their sum."],
  cache_read_tokens: ["BIGINT", "Their sum."],
  cost_usd: ["DOUBLE", "Their sum."],
  is_cost_whole: ["BOOLEAN", "False where `cost_usd` leaves out something that has no price or no count."],
  calls: ["BIGINT", "The count of its rows in `calls`."],
  failures: ["BIGINT", "Those whose `status` is `error`."],
});

const plainColumns = (table: TableName) => [...COMMON_COLUMNS, ...MONTH, ...ownColumns(table)];

/** As a query sees them. */
export function viewColumns(table: TableName): NamedColumn[] {
  return [...plainColumns(table), ...(table === "sessions" ? SESSION_TOTALS : [])];
}

export const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** With the tables that their views read, which come first. */
export function withSources(tables: readonly TableName[]): TableName[] {
  return [
    ...new Set<TableName>([...(tables.includes("sessions") ? (["responses", "calls"] as const) : []), ...tables]),
  ];
}

const RANK = "fullness DESC, session_start, pushed_at, machine";
const INPUT = "coalesce(input_tokens, 0) + coalesce(cache_write_tokens, 0) + coalesce(cache_read_tokens, 0)";
const SUMMED = ["input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens"];

const bestOf = (rows: string, group: string, place = "place") =>
  `SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY ${group} ORDER BY ${RANK}) AS ${place} FROM ${rows}) WHERE ${place} = 1`;

/** As `toldApart` in `copies.ts`. */
const CHOSEN_RESPONSES = [
  `variants AS (${bestOf("copies", `id, CASE WHEN is_sum THEN 0 ELSE ${INPUT} END`, "variant")})`,
  `gaps AS (SELECT *, time >= lag(time) OVER (PARTITION BY id ORDER BY time) + INTERVAL '${LONGEST_RESPONSE_MS / 1000}' SECOND AS is_apart FROM variants)`,
  "numbered AS (SELECT *, sum(CASE WHEN is_apart THEN 1 ELSE 0 END) OVER (PARTITION BY id ORDER BY time) AS nth FROM gaps)",
  `chosen AS (${bestOf("numbered", "id, nth")})`,
];

/** Few rows are repeated, so only those are ranked, and a filter reaches the files for all the others. */
export function viewOf(table: TableName, hasFiles: boolean, engine: "duckdb" | "trino" = "duckdb"): string {
  if (!hasFiles)
    return `SELECT ${viewColumns(table)
      .map(({ name, type }) => `CAST(NULL AS ${type}) AS ${name}`)
      .join(", ")} WHERE false`;
  const stored = storedName(table);
  const columns = plainColumns(table).map(({ name }) => name);
  const parts = [
    // DuckDB sorts so many different numbers faster than it groups them. Trino would sort them all on one worker.
    engine === "duckdb"
      ? `repeated AS (SELECT id FROM ${stored} QUALIFY id = lag(id) OVER (ORDER BY id))`
      : `repeated AS (SELECT id FROM ${stored} GROUP BY id HAVING count(*) > 1)`,
    `copies AS (SELECT * FROM ${stored} WHERE id IN (SELECT id FROM repeated))`,
    ...(table === "responses" ? CHOSEN_RESPONSES : [`chosen AS (${bestOf("copies", "id")})`]),
  ];
  const once = `SELECT ${columns.join(", ")} FROM ${stored} AS kept
  WHERE NOT EXISTS (SELECT 1 FROM repeated WHERE repeated.id = kept.id)
  UNION ALL SELECT ${columns.join(", ")} FROM chosen`;
  if (table !== "sessions") return `WITH\n  ${parts.join(",\n  ")}\n${once}`;

  const sums = SUMMED.map((name) => `CAST(sum(${name}) AS BIGINT) AS ${name}`).join(", ");
  parts.push(
    `listed AS (${once})`,
    `spent AS (SELECT session_key, count(*) AS count, ${sums}, sum(cost_usd) AS cost_usd, count(unpriced) AS gaps
    FROM responses GROUP BY session_key)`,
    `called AS (SELECT session_key, count(*) AS count, count(*) FILTER (WHERE status = 'error') AS failures
    FROM calls GROUP BY session_key)`,
  );
  // A fork that only copied has spent nothing, which is known.
  const orNothing = (name: string) => `CASE WHEN spent.count IS NULL AND counts_tokens THEN 0 ELSE spent.${name} END`;
  return `WITH\n  ${parts.join(",\n  ")}
SELECT listed.*, ${orNothing("count")} AS responses,
  ${[...SUMMED, "cost_usd"].map((name) => `${orNothing(name)} AS ${name}`).join(",\n  ")},
  counts_tokens AND coalesce(gaps, 0) = 0 AS is_cost_whole, coalesce(called.count, 0) AS calls,
  CASE WHEN records_failures OR failures > 0 THEN coalesce(failures, 0) END AS failures
FROM listed
  LEFT JOIN spent ON spent.session_key = listed.id
  LEFT JOIN called ON called.session_key = listed.id`;
}
