import { createHash } from "node:crypto";
import type { SqlValue } from "../../sources/sqlite.js";
import { type Filters, projectTest } from "../filters.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import { counted, TIME } from "../index/totals.js";

/** A piece of SQL, and the values of its `?`. */
export type Clause = [sql: string, ...values: SqlValue[]];

export interface Choice extends Filters {
  /** Only the sessions in these rows. */
  rows?: number[];
}

/** Joins the conditions whose value is given. */
export function allOf(conditions: [sql: string, value: SqlValue | undefined][]): Clause {
  const used = conditions.filter(([, value]) => value !== undefined);
  return [used.map(([sql]) => sql).join(" AND ") || "true", ...used.map(([, value]) => value ?? null)];
}

export const STARTED_IN = "coalesce(cwd, folder)";

export const namesModel = (column: string, { isWholeModel }: Filters) =>
  isWholeModel ? `${column} = ?` : `instr(lower(${column}), lower(?))`;

/**
 * As a table, the sessions of the project and the agent, that used the model and were going on at some time in the
 * range. `folder` is their project, which for a log with only a hash of it may be the current folder.
 */
export function chosenSessions(index: IndexFile, choice: Choice): Clause {
  const { project, elsewhere = [], agent, model, since, until, rows } = choice;
  const here = process.cwd();
  const table = "(SELECT *, coalesce(project, iif(cwd_hash = ?, ?, NULL)) AS folder FROM sessions)";
  const ofTable = [createHash("sha256").update(here).digest("hex"), here];
  const folders = (isWanted: (folder: string) => boolean) =>
    index
      .select<[string, string]>(
        "started, folder",
        `(SELECT DISTINCT ${STARTED_IN} AS started, folder FROM ${table} WHERE folder IS NOT NULL)`,
        ...ofTable,
      )
      .flatMap((pair) => (pair.some(isWanted) ? pair[0] : []));
  const [where, ...values] = allOf([
    [`id IN ${LIST}`, rows && JSON.stringify(rows)],
    ["end >= ?", since],
    ["start < ?", until],
    ["agent = ?", agent],
    [
      `(id IN (${elsewhere}) OR ${STARTED_IN} IN ${LIST})`,
      project === undefined ? undefined : JSON.stringify(folders(projectTest(project))),
    ],
    [`EXISTS (SELECT 1 FROM json_each(models) WHERE ${namesModel("value", choice)})`, model],
  ]);
  return [`(SELECT * FROM ${table} WHERE ${where})`, ...ofTable, ...values];
}

/** For `forEachResponse`: the responses of those sessions that count, are in the range and are the model's. */
export function chosenResponses(index: IndexFile, choice: Choice): Clause {
  const [chosen, ...ofChosen] = chosenSessions(index, choice);
  const [where, ...values] = allOf([
    [`${TIME} >= ?`, choice.since],
    [`${TIME} < ?`, choice.until],
    [namesModel("model", choice), choice.model],
  ]);
  return [`${counted("responses", chosen)} AND ${where}`, ...ofChosen, ...values];
}

/** The rows that count for the chosen sessions, are in the range, and meet the condition. */
export function chosenFacts(index: IndexFile, table: "calls" | "checks", choice: Choice, condition = "true"): Clause {
  const [sessions, ...ofSessions] = chosenSessions(index, choice);
  const [inRange, ...ofRange] = allOf([
    [`${TIME} >= ?`, choice.since],
    [`${TIME} < ?`, choice.until],
  ]);
  return [`${counted(table, sessions)} AND ${inRange} AND (${condition})`, ...ofSessions, ...ofRange];
}
