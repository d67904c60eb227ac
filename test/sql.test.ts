import { readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, result, user } from "./support/claude.js";
import { start, toolreel } from "./support/cli.js";
import { folderWith, inProject, write } from "./support/files.js";
import { homeWith, ID, logOf } from "./support/library.js";
import { CORPUS, MORE_AGENTS, needCorpus, needMoreAgents } from "./support/needs.js";
import { answer, LONG, session, TEAM } from "./support/team.js";
import { inTerminal } from "./support/terminal.js";

test("the tables have real types, and every row says whose it is", () => {
  const home = homeWith({ [logOf("a")]: LONG });
  const env = { ...home.env, TOOLREEL_MACHINE: "laptop", TZ: "Asia/Tokyo" };
  const first = (table) =>
    JSON.parse(toolreel(["sql", `FROM ${table} ORDER BY time LIMIT 1`, "--json"], { env }).stdout);
  const whose = { session_id: ID("a"), agent: "claude-code", project: "/home/dev/shop", machine: "laptop" };
  expect(first("sessions")).toMatchObject({
    ...whose,
    responses: 4,
    output_tokens: 80,
    calls: 3,
    failures: 1,
    outcome: "failing",
  });
  expect(first("responses")).toMatchObject({
    ...whose,
    time: "2026-03-31T23:59:57.000Z",
    output_tokens: 10,
    cost_usd: expect.closeTo(0.30015),
  });
  const { id } = first("calls");
  expect(first("calls")).toMatchObject({
    ...whose,
    tool: "Bash",
    action: "shell",
    status: "error",
    exit_code: 1,
    duration_ms: 1000,
  });
  expect(first("checks")).toMatchObject({ ...whose, call_id: id, kind: "test", outcome: "failed" });
  expect(first("changes")).toMatchObject({ ...whose, path: "src/total.js", added_lines: 1, removed_lines: 1 });
  expect(first("texts")).toMatchObject({ ...whose, kind: "prompt", text: "Mend the checkout, prompt-words" });
  expect(
    home.json(
      "sql",
      "SELECT typeof(time) AS a, typeof(output_tokens) AS b, typeof(cost_usd) AS c FROM responses LIMIT 1",
    ),
  ).toEqual([{ a: "TIMESTAMP", b: "BIGINT", c: "DOUBLE" }]);
});

test("what a log does not say is NULL", () => {
  const home = homeWith({
    ...TEAM[2],
    [logOf("9")]: session("9", "2026-04-01", [user("Go"), call("open"), call("ended"), result("ended")]),
  });
  expect(
    home.json(
      "sql",
      "SELECT cost_usd, is_cost_whole, output_tokens FROM sessions WHERE NOT is_cost_whole ORDER BY agent",
    ),
  ).toEqual([
    { cost_usd: null, is_cost_whole: false, output_tokens: null },
    { cost_usd: null, is_cost_whole: false, output_tokens: 7 },
  ]);
  expect(
    home.json("sql", "SELECT status, output_bytes, duration_ms, carried_cost_usd FROM calls WHERE block_id = 'open'"),
  ).toEqual([{ status: null, output_bytes: null, duration_ms: null, carried_cost_usd: null }]);
});

test("the figures are those of list and stats, and each listed question has an answer, on real logs", (context) => {
  needCorpus(context);
  needMoreAgents(context);
  const home = homeWith({});
  const json = (...args) => home.json(...args, "--root", CORPUS, "--root", MORE_AGENTS);
  const sorted = (rows) => rows.map((row) => Object.values(row).join()).sort();
  const query = `SELECT split_part(session_id, '~', 1), calls, failures, coalesce(responses, 0), coalesce(output_tokens, 0),
    round(coalesce(cost_usd, 0) * 1000 + 0.123), outcome FROM sessions`;
  expect(sorted(json("sql", query))).toEqual(
    sorted(
      json("list").map((each) => [
        each.id,
        each.calls,
        each.errorsUnknown ? null : each.errors,
        each.responses,
        each.outputTokens,
        Math.round(each.costUsd * 1000 + 0.123),
        each.outcome,
      ]),
    ),
  );
  const questions = json("sql").filter(({ question }) => question);
  expect(questions).toHaveLength(10);
  for (const { sql } of questions) {
    expect(sql).not.toMatch(/["$`!\\]/);
    expect(json("sql", sql).length, sql).toBeGreaterThan(0);
  }
  expect(
    json(
      "sql",
      "SELECT count(*) AS n FROM calls WHERE NOT EXISTS (FROM texts WHERE kind = 'input' AND texts.block_id = calls.block_id) AND block_id IS NOT NULL",
    ),
  ).toEqual([{ n: 0 }]);
});

test("with no logs, every question runs on empty tables", () => {
  const home = homeWith({});
  for (const { sql } of home.json("sql").filter(({ question }) => question))
    expect(home.run("sql", sql)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/no rows.*no sessions found/s),
    });
  expect(home.json("sql", "SHOW TABLES").map(({ name }) => name)).toEqual([
    "calls",
    "changes",
    "checks",
    "responses",
    "sessions",
    "texts",
  ]);
  expect(home.run("sql", "FROM query_table('ca' || 'lls')")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("write the name calls"),
  });
});

test("a deleted log leaves the tables, as it leaves stats", () => {
  const home = homeWith(TEAM[1]);
  const count = () => home.json("sql", "SELECT count(*) AS n FROM responses")[0].n;
  expect(count()).toBe(5);
  rmSync(home.at(logOf("a")));
  expect(count()).toBe(1);
});

test("a table, JSON and CSV keep values exact and text harmless", () => {
  const home = homeWith({
    [logOf("a")]: session("a", "2026-04-01", [user("=cmd()\u009b2J \x1b[31mred"), answer("a", "Yes")]),
  });
  const query = `SELECT text, time, 1.5 AS "a\x1b[2J", 2::HUGEINT ** 2 AS b, 9007199254740993 AS b, NULL AS c, [1::BIGINT] AS d, -3 AS e FROM texts WHERE kind = 'prompt'`;
  expect(home.run("sql", query).stdout).toMatch(
    /^text +time +a +b +b:1 +c +d +e\n=cmd\(\).* red +2026-04-01 00:00:00 +1.50 +4 +9007199254740993 +NULL +\[1\] +-3\n$/,
  );
  expect(home.run("sql", query, "--csv").stdout).toMatch(
    /\n'=cmd\(\).* red,2026-04-01T00:00:00.000Z,1.5,4,9007199254740993,,\[1\],-3\n$/,
  );
  expect(home.json("sql", query)).toMatchObject([{ b: 4, "b:1": "9007199254740993", c: null, d: [1] }]);
  for (const flags of [[], ["--csv"], ["--json"]])
    expect(home.run("sql", query, ...flags).stdout).not.toMatch(/[^\n -~]/);
});

test("a query can start with a comment, give an endless time, and show its plan", () => {
  const home = homeWith({});
  expect(home.run("sql", "-- No logs are needed\nSELECT 'infinity'::TIMESTAMP AS never", "--json")).toMatchObject({
    status: 0,
    stdout: '{"never":"infinity"}\n',
    stderr: "",
  });
  expect(home.run("sql", "EXPLAIN SELECT sum(range) FROM range(9)").stdout).toMatch(/Aggregate.*\n.*sum/i);
  expect(home.run("sql", "--jsno", "SELECT 1").stderr).toContain("unknown option");
});

test("a changed file's path starts at its project, also after the prefix of long Windows paths", () => {
  const filePath = "C:\\work\\shop\\src\\a.js";
  const paths = [filePath, `\\\\?\\${filePath}`].map((path) => {
    const records = [
      call("w", "Write", { file_path: path, content: "x" }),
      result("w", "Written", { toolUseResult: { type: "create", filePath: path, content: "x" } }),
    ];
    const cwd = path.replace("\\src\\a.js", "");
    return homeWith({ [logOf("a")]: session("a", "2026-04-01", records, { cwd }) }).json(
      "sql",
      "SELECT path FROM changes",
    );
  });
  expect(paths).toEqual(Array(2).fill([{ path: "src/a.js" }]));
});

test("in a terminal, a row that is too wide for it gets a line for each value", async (context) => {
  const { env } = homeWith({ [logOf("a")]: LONG });
  const shown = async (query) => {
    const terminal = inTerminal(context, ["sql", query], { env });
    expect(await terminal.ended()).toBe(0);
    return terminal.text();
  };
  expect(await shown("FROM sessions")).toMatch(new RegExp(`^session_id +${ID("a")}\\n.*^output_tokens +80$`, "ms"));
  expect(await shown("SELECT calls, failures FROM sessions")).toMatch(/^calls +failures/m);
});

test("a long result is whole in JSON, and a table says where it stops", () => {
  const home = homeWith({});
  expect(home.json("sql", "FROM range(25000)")).toHaveLength(25_000);
  expect(home.run("sql", "FROM range(100000000000)").stderr).toContain("a table stops at 10,000 rows");
});

test("a query can come from standard input, have several statements, and join the user's own file", () => {
  const home = homeWith({ ...TEAM[1], "owners.csv": "project_name,owner\nblog,web\n" });
  const input = Buffer.from(
    "\ufeffCREATE VIEW o AS FROM 'owners.csv';\r\nSELECT owner, responses FROM sessions JOIN o USING (project_name); -- done",
    "utf16le",
  );
  expect(toolreel(["sql", "-", "--csv"], { env: home.env, cwd: home.home, input }).stdout).toBe(
    "owner,responses\nweb,1\n",
  );
});

test.for([
  ["SELECT price FROM responses", /Referenced column "price" not found.*responses: a row is.*cost_usd.*session_id/s],
  ["SELEC 1", /syntax error.*sessions: a row is.*calls: a row is/s],
  ["FROM response", /Did you mean "responses"/],
  ["SELECT tool::INT FROM calls", /Conversion Error.*calls: a row is/s],
  ["-- nothing", /no statement/i],
  ["INSTALL httpfs FROM 'http://127.0.0.1:9'", /downloads and loads no extensions/],
  ["SET autoinstall_known_extensions = true", /locked/],
  ["FROM 'http://127.0.0.1:9/a.parquet'", /httpfs/],
])("a bad query is explained without a stack: %s", ([query, message]) => {
  const home = homeWith(TEAM[1]);
  const { status, stderr } = home.run("sql", "--", query);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n +at |fault in toolreel/);
  expect(readdirSync(home.home)).not.toContain(".duckdb");
});

async function startEndlessQuery() {
  const TMPDIR = folderWith();
  const env = { ...homeWith(TEAM[1]).env, TMPDIR };
  const running = start(["sql", "SELECT count(*) FROM calls, range(100000000000000) WHERE hash(range) = id"], { env });
  await expect.poll(() => readdirSync(TMPDIR, { recursive: true }).join(), { timeout: 30_000 }).toContain(".parquet");
  return { running, env, TMPDIR };
}

test("its temporary files go, also when it is interrupted", async () => {
  const { running, TMPDIR } = await startEndlessQuery();
  await running.interrupt();
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("the next command removes the temporary files of one that was killed over an hour ago, and no others", async () => {
  const { running, env, TMPDIR } = await startEndlessQuery();
  const [own] = readdirSync(TMPDIR);
  const stranger = "toolreel-notes";
  write(join(TMPDIR, stranger, "a.txt"), "");
  const leftAfter = (hours) => {
    const time = new Date(Date.now() - hours * 3_600_000);
    for (const name of [own, stranger]) utimesSync(join(TMPDIR, name), time, time);
    expect(toolreel(["sql", "SELECT 1"], { env }).status).toBe(0);
    return readdirSync(TMPDIR).sort();
  };
  expect(leftAfter(2)).toEqual([stranger, own]);
  running.child.kill("SIGKILL");
  await running.closed;
  expect([leftAfter(0.5), leftAfter(2)]).toEqual([[stranger, own], [stranger]]);
});

test("no other command loads DuckDB", () => {
  const home = homeWith(TEAM[1]);
  const spy = write(
    join(folderWith(), "spy.cjs"),
    "const { dlopen } = process; process.dlopen = (...args) => { console.error(args[1]); return dlopen(...args); };",
  );
  const loads = (...args) =>
    /duckdb/.test(toolreel(args, { env: { ...home.env, NODE_OPTIONS: `--require ${spy}` }, cwd: home.home }).stderr);
  expect(
    [["push", "team"], ["stats"], ["stats", "--from", "team"], ["sql"], ["sql", "SELECT 1"]].map((args) =>
      loads(...args),
    ),
  ).toEqual([false, false, false, false, true]);
});

test("the manual has every column, with its type and its meaning", () => {
  const page = readFileSync(inProject("docs/tables.md"), "utf8").replace(/ +/g, " ");
  for (const { columns = [] } of homeWith({}).json("sql"))
    for (const { name, type, meaning, isContent } of columns)
      expect(page).toContain(`| \`${name}\` | ${type} | ${isContent ? "Content. " : ""}${meaning} |`);
});
