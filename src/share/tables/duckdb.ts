// The only file that loads DuckDB.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { DuckDBResult, DuckDBType, DuckDBValue, Json } from "@duckdb/node-api";
import { TABLE_NAMES, type TableName } from "../../sessions/tables/columns.js";
import { ExplainedError } from "../../text/explained-error.js";
import type { Snapshot } from "./snapshot.js";
import { quoted, storedName, viewOf } from "./views.js";

/** It has DuckDB's own message. */
export class QueryError extends ExplainedError {}

export interface QueryResult {
  columns: { name: string; isNumber: boolean; isTime: boolean }[];
  /** A few thousand at a time. Numbers are numbers, but for a whole one past 2^53, and times are ISO text in UTC. */
  rows: AsyncIterable<Json[][]>;
}

type Engine = typeof import("@duckdb/node-api");

function loadEngine(): Engine {
  try {
    // `import` would first scan its hundred files for their exports.
    return createRequire(import.meta.url)("@duckdb/node-api");
  } catch (error) {
    const [cause] = (error as Error).message.split("\n");
    throw new ExplainedError(
      `cannot load DuckDB on ${process.platform} ${process.arch}: ${cause}. Install toolreel again, with its optional packages.`,
    );
  }
}

/** Runs the statements over the snapshot's tables, and gives `take` the last one's result. `scratch` is a private folder. */
export async function runQuery(
  sql: string,
  { folder, files }: Snapshot,
  scratch: string,
  take: (result: QueryResult) => Promise<void>,
): Promise<void> {
  const engine = loadEngine();
  const instance = await engine.DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    temp_directory: join(scratch, "spilled"),
  });
  const connection = await instance.connect();
  try {
    // A file is read three times, for its ids and then for the rows with and without copies.
    await connection.run("SET parquet_metadata_cache = true; SET enable_external_file_cache = false");
    await connection.run("SET TimeZone = 'UTC'");
    for (const [table, names] of Object.entries(files) as [TableName, string[]][]) {
      // DuckDB takes each path for a pattern.
      const paths = names.map((name) => quoted(join(folder.address, name).replace(/[*?[]/g, "[$&]")));
      const source = `read_parquet([${paths}], hive_partitioning = true, hive_types = {'month': VARCHAR})`;
      if (names.length > 0) await connection.run(`CREATE VIEW ${storedName(table)} AS FROM ${source}`);
      await connection.run(`CREATE VIEW ${table} AS ${viewOf(table, names.length > 0)}`).catch((error: Error) => {
        // DuckDB takes the columns from the first file, and would blame the query.
        if (!error.message.startsWith("Binder Error")) throw error;
        throw new ExplainedError(
          `${join(folder.address, names[0] ?? "")} lacks the columns of ${table}. Move it away.`,
        );
      });
    }
    // So that `SHOW TABLES` has them. They can be reached only by a name that is put together, and must not seem empty.
    for (const table of TABLE_NAMES.filter((each) => !files[each])) {
      const refusal = `error('write the name ${table} in the query')`;
      await connection.run(`CREATE VIEW ${table} AS ${viewOf(table, false).replace(/false$/, refusal)}`);
    }
    await connection.run("SET lock_configuration = true");

    const statements = await connection.extractStatements(sql).catch((error: Error) => {
      // It has no words for a text of nothing but comments.
      throw error.message === "Error in native callback" ? new ExplainedError("the query has no statement") : error;
    });
    for (let at = 0; at < statements.count; at++) {
      const statement = await statements.prepare(at);
      if ([engine.StatementType.LOAD, engine.StatementType.UPDATE_EXTENSIONS].includes(statement.statementType))
        throw new ExplainedError(
          "sql downloads and loads no extensions. For those, open the pushed files in DuckDB itself.",
        );
      if (at < statements.count - 1) await statement.run();
      else await take(resultOf(engine, await statement.stream()));
    }
  } catch (error) {
    if (error instanceof ExplainedError || !/^[\w :]+ Error: |^Failed to /.test((error as Error).message)) throw error;
    throw new QueryError((error as Error).message.replace(/^Failed to extract statements: /, ""));
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

function resultOf(engine: Engine, result: DuckDBResult): QueryResult {
  const isNumber = (type: DuckDBType) => /INT(EGER)?$|^(FLOAT|DOUBLE|DECIMAL)$/.test(engine.DuckDBTypeId[type.typeId]);
  const isTime = (type: DuckDBType) => engine.DuckDBTypeId[type.typeId].startsWith("TIMESTAMP");
  const convert = (value: DuckDBValue, type: DuckDBType): Json => {
    if (value === null || typeof value === "string") return value;
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
    if (value instanceof engine.DuckDBDecimalValue) return value.toDouble();
    if (value instanceof engine.DuckDBIntervalValue) return value.toString();
    if (isTime(type)) {
      try {
        return (engine.JSDuckDBValueConverter(value, type, engine.JSDuckDBValueConverter) as Date).toISOString();
      } catch {
        // Such as infinity, which is no date.
        return `${value}`;
      }
    }
    return engine.JsonDuckDBValueConverter(value, type, convert);
  };
  return {
    columns: result
      .deduplicatedColumnNames()
      .map((name, at) => ({ name, isNumber: isNumber(result.columnType(at)), isTime: isTime(result.columnType(at)) })),
    rows: result.yieldConvertedRows(convert),
  };
}
