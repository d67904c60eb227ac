import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { QUESTIONS } from "../../src/apps/cli/tables/questions.js";
import { parseLines, toolreelAsync } from "../support/cli.js";
import { folderWith } from "../support/files.js";
import { CORPUS } from "../support/needs.js";
import { TEAM } from "../support/team.js";
import { startSeaweed, startTrino } from "./servers.js";

const DEST = "s3://team/coding agents";
const TOTALS = `SELECT count(*) AS responses, sum(input_tokens) AS input, sum(output_tokens) AS output,
  sum(cache_write_tokens) AS written, sum(cache_read_tokens) AS cached, round(sum(cost_usd), 6) AS cost FROM responses`;

/** Each real project is on two of the three machines, and one of those has its logs only in part. */
function addRealLogs(homes) {
  const folder = join(CORPUS, "claude-code");
  for (const [at, project] of readdirSync(folder).entries()) {
    const [whole, part] = [at, at + 1].map((n) => join(homes[n % 3], ".claude/projects", project));
    for (const copy of [whole, part]) cpSync(join(folder, project), copy, { recursive: true });
    for (const name of readdirSync(part, { recursive: true }).filter((each) => each.endsWith(".jsonl"))) {
      const lines = readFileSync(join(part, name), "utf8").split("\n");
      writeFileSync(join(part, name), `${lines.slice(0, Math.ceil(lines.length / 2)).join("\n")}\n`);
    }
  }
}

test("Trino, DuckDB and stats agree on what three machines pushed to a bucket at once", async () => {
  const s3 = await startSeaweed("team");
  const starting = startTrino(s3);
  const homes = TEAM.map((files) => folderWith(files));
  if (existsSync(CORPUS)) addRealLogs(homes);
  const reader = folderWith();
  const json = async (HOME, ...args) => {
    const { status, stdout, stderr } = await toolreelAsync([...args, "--json"], { env: { ...s3, HOME } });
    expect(status, stderr).toBe(0);
    return parseLines(stdout);
  };
  await Promise.all(homes.map((home) => json(home, "push", DEST)));
  await Promise.all([json(homes[0], "push", DEST, "--content"), json(homes[1], "push", DEST, "--again")]);

  const trino = await starting;
  const statements = await json(reader, "sql", "--schema", "trino", "--from", DEST);
  for (const { statement } of [...statements, ...statements]) await trino(statement);

  const duckdb = (query) => json(reader, "sql", "--from", DEST, query);
  const stats = async (...flags) => {
    const [{ totals }] = await json(reader, "stats", ...flags);
    const { responses, inputTokens: input, outputTokens: output, cacheWriteTokens, cacheReadTokens, costUsd } = totals;
    return [
      {
        responses,
        input,
        output,
        written: cacheWriteTokens,
        cached: cacheReadTokens,
        cost: expect.closeTo(costUsd, 5),
      },
    ];
  };
  const ofLogs = await stats(...homes.flatMap((home) => ["--root", home]));
  console.log(await trino(TOTALS));
  expect(ofLogs[0].output).toBeGreaterThan(0);
  expect(await trino(TOTALS)).toEqual(ofLogs);
  expect(await duckdb(TOTALS)).toEqual(ofLogs);
  expect(await duckdb(TOTALS)).toEqual(await stats("--from", DEST));

  for (const query of [
    "SELECT machine, count(*) AS n, sum(output_tokens) AS output FROM responses GROUP BY 1 ORDER BY 1",
    "SELECT session_id, responses, output_tokens, calls, failures, is_cost_whole FROM sessions ORDER BY 1",
    "SELECT tool, count(*) AS n, sum(duration_ms) AS ms, count(command) AS commands FROM calls GROUP BY 1 ORDER BY 1",
    "SELECT month, count(*) AS n, CAST(min(time) AS VARCHAR) < CAST(max(time) AS VARCHAR) AS varies, sum(hour(time)) AS hours FROM calls GROUP BY 1 ORDER BY 1",
    "SELECT count(*) AS n, sum(added_lines) AS added FROM changes",
    "SELECT count(*) AS n, count(outcome) AS known FROM checks",
    "SELECT kind, count(*) AS n, sum(length(text)) AS length FROM texts GROUP BY 1 ORDER BY 1",
  ])
    expect(await trino(query), query).toEqual(await duckdb(query));
  for (const { sql } of QUESTIONS) expect((await trino(sql)).length, sql).toBe((await duckdb(sql)).length);

  // The same from a folder, where a table that has no files yet is an empty view.
  const folder = join(folderWith(), "team tables");
  for (const home of homes) await json(home, "push", folder);
  await trino("DROP SCHEMA toolreel CASCADE");
  for (const { statement } of await json(reader, "sql", "--schema", "trino", "--from", folder)) await trino(statement);
  expect(await trino(TOTALS)).toEqual(ofLogs);
  expect(await trino("SELECT count(*) AS n FROM texts")).toEqual([{ n: 0 }]);
});
