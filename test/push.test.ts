import { spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { result, toolUse, user } from "./support/claude.js";
import { BIN, environment, parseLines, toolreel, toolreelAsync } from "./support/cli.js";
import { folderWith, inProject, write } from "./support/files.js";
import { homeWith, ID, logOf } from "./support/library.js";
import { CORPUS, MORE_AGENTS, needCorpus, needMoreAgents, needProgram } from "./support/needs.js";
import { answer, LONG, SECRET, SHORT, session, TEAM } from "./support/team.js";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
const newDest = () => join(folderWith(), "team [1]'s");
const TOTALS =
  "SELECT count(*) AS responses, sum(input_tokens) AS inputTokens, sum(output_tokens) AS outputTokens FROM responses";
const reader = () => homeWith({});
const ask = (dest, query) => reader().json("sql", "--from", dest, query);
/** Every value in every file, read without the views. */
const everything = (dest) =>
  JSON.stringify(ask(dest, `FROM read_parquet('${dest}/**/*.parquet', union_by_name = true)`));
const closeCosts = (value) =>
  JSON.parse(JSON.stringify(value), (_, each) =>
    typeof each === "number" && !Number.isInteger(each) ? expect.closeTo(each, 6) : each,
  );

describe("each response counts once", () => {
  test.for([[[0, 1, 2]], [[2, 1, 0]], [[1, 2, 0]]])("whichever machine pushes first: %j", ([order]) => {
    const dest = newDest();
    const homes = TEAM.map(homeWith);
    for (const at of order) homes[at].json("push", dest);
    const truth = reader().totals(...homes.flatMap(({ home }) => ["--root", home]));
    expect(truth).toMatchObject({ responses: 9, outputTokens: 127, unpricedModels: ["local-llm"] });
    expect(reader().totals("--from", dest)).toEqual(truth);
    expect(truth).toMatchObject(ask(dest, TOTALS)[0]);
    expect(
      ask(
        dest,
        "SELECT count(*) AS sessions, sum(responses) AS responses, sum(calls) AS calls, sum(failures) AS failures FROM sessions",
      ),
    ).toEqual([{ sessions: 6, responses: 9, calls: 3, failures: 1 }]);
    const byMachine = reader().json("stats", "--from", dest, "--by", "machine")[0].rows;
    expect(
      byMachine.map(({ key, responses }) => ({ key, responses })).sort((a, b) => (a.key < b.key ? -1 : 1)),
    ).toEqual(ask(dest, "SELECT machine AS key, count(*) AS responses FROM responses GROUP BY 1 ORDER BY 1"));
    expect(byMachine).toHaveLength(3);
  });

  test("as a session grows, in one file for each table and month", () => {
    const dest = newDest();
    const home = homeWith({});
    for (let length = 1; length <= LONG.length; length++) {
      write(home.at(logOf("a")), LONG.slice(0, length));
      home.json("push", dest);
      expect(reader().totals("--from", dest)).toEqual(home.totals());
    }
    expect(
      filesIn(dest)
        .map((name) => name.replace(/\/[^/]*$/, ""))
        .sort(),
    ).toEqual([
      "v1/calls/month=2026-03",
      "v1/calls/month=2026-04",
      "v1/changes/month=2026-04",
      "v1/checks/month=2026-03",
      "v1/responses/month=2026-03",
      "v1/responses/month=2026-04",
      "v1/sessions/month=2026-03",
    ]);
    for (const table of ["calls", "changes", "checks"]) {
      const query = `SELECT * EXCLUDE (project${table === "changes" ? "" : ", command"}${{ calls: ", target, failure", checks: ", failure_lines" }[table] ?? ""}) FROM ${table} ORDER BY id`;
      expect(ask(dest, query)).toEqual(home.json("sql", query));
    }
  });

  test("when a printed run is pushed before the sum that ends it, also after a push was killed", () => {
    const dest = newDest();
    const printed = (record) => ({ ...record, session_id: ID("a") });
    const modelUsage = { "claude-sonnet-4-5": { inputTokens: 200_000, outputTokens: 90 } };
    const run = [
      { type: "system", subtype: "init", cwd: "/home/dev/shop" },
      ...["p1", "p2"].map((name) => ({ type: "assistant", message: answer(name, "Working").message })),
      { type: "result", subtype: "success", modelUsage },
    ].map(printed);
    const home = homeWith({ "runs/run.jsonl": run.slice(0, -1) });
    home.json("push", dest, "--root", "runs");
    expect(ask(dest, TOTALS)).toEqual([{ responses: 2, inputTokens: 200_000, outputTokens: 20 }]);
    const before = folderWith();
    cpSync(dest, before, { recursive: true });
    write(home.at("runs/run.jsonl"), run);
    for (const _ of ["pushed", "killed before it removed the old files"]) {
      home.json("push", dest, "--root", "runs", "--again");
      expect(ask(dest, TOTALS)).toEqual([{ responses: 1, inputTokens: 200_000, outputTokens: 90 }]);
      cpSync(before, dest, { recursive: true });
    }
  });

  test("when many push at once under one name, and a reader asks meanwhile", async () => {
    const dest = newDest();
    const env = { CI: "true" };
    const runner = (n) => ({
      ...env,
      HOME: folderWith({
        [logOf("b")]: SHORT,
        [logOf(`${n}`)]: session(`${n}`, "2026-04-01", [user("Go"), answer(`r${n}`, "Done")]),
      }),
    });
    await toolreelAsync(["push", dest], { env: runner(0) });
    let isPushing = true;
    const pushes = Promise.all(
      [1, 2, 3, 4, 5, 6].map((n) => toolreelAsync(["push", dest, "-q"], { env: runner(n) })),
    ).finally(() => {
      isPushing = false;
    });
    const query = "SELECT count(*) AS n, count(DISTINCT id) AS ids FROM responses";
    for (let least = 2; isPushing; ) {
      const { stdout, stderr } = await toolreelAsync(["sql", "--from", dest, "--json", query]);
      const [{ n, ids }] = parseLines(stdout);
      expect([stderr, n, n >= least]).toEqual(["", ids, true]);
      least = n;
    }
    expect(await pushes).toEqual(Array(6).fill({ status: 0, stdout: "", stderr: "" }));
    await toolreelAsync(["push", dest], { env: runner(7) });
    expect(ask(dest, "SELECT machine, count(*) AS n FROM responses GROUP BY 1")).toEqual([{ machine: "ci", n: 9 }]);
    expect(filesIn(dest)).toHaveLength(2);
  });

  test("on real logs, which a second machine has at another path", (context) => {
    needCorpus(context);
    needMoreAgents(context);
    const dest = join(folderWith(), "team");
    const [first, second] = [reader(), reader()];
    for (const { at } of [first, second]) {
      cpSync(CORPUS, at("logs/corpus"), { recursive: true, preserveTimestamps: true });
      cpSync(MORE_AGENTS, at("logs/more"), { recursive: true, preserveTimestamps: true });
    }
    // These have neither an id nor a time, so only their paths tell them apart.
    for (const agent of ["swe-agent", "vibe", "cursor", "atif"])
      rmSync(second.at(`logs/more/${agent}`), { recursive: true });
    for (const home of [first, second]) home.json("push", dest, "--root", "logs");
    const local = (...flags) => first.json("stats", "--root", "logs", ...flags);
    const team = (...flags) => first.json("stats", "--from", dest, ...flags);
    for (const by of ["day", "month", "model", "agent", "branch", "command", "subagent", "tool", "mcp"])
      expect(team("--by", by), by).toEqual(closeCosts(local("--by", by)));
    for (const flags of [
      "--since 2026-03-15T09:07 --until 2026-05 --by week --timezone Asia/Tokyo",
      "--model opus --by model",
      "--agent codex --since 2025-10 --until 2026-11",
    ])
      expect(team(...flags.split(" ")), flags).toEqual(closeCosts(local(...flags.split(" "))));
    for (const table of ["sessions", "responses", "calls", "changes", "checks"]) {
      const count = `SELECT agent, count(*) AS n FROM ${table} GROUP BY 1 ORDER BY 1`;
      expect(ask(dest, count), table).toEqual(first.json("sql", "--root", "logs", count));
    }
    expect(everything(dest)).not.toMatch(/[/\\-](Users|home)[/\\-]\w+[/\\-]/);
  });
});

test("a push with nothing new writes nothing, even without its cache", () => {
  const dest = newDest();
  const home = homeWith(TEAM[1]);
  expect(home.run("push", dest, "--machine", "laptop").stdout).toMatch(
    /^Pushed to .* as laptop: 2 sessions, 5 responses, 3 calls, 1 change, 1 check \(\d+ KB of Parquet\)\.\n$/,
  );
  const files = filesIn(dest);
  expect(home.json("push", dest, "--machine", "laptop")).toMatchObject([{ sessions: 0, unchanged: 2, bytes: 0 }]);
  rmSync(home.at(".cache"), { recursive: true });
  expect(home.run("push", dest, "--machine", "laptop").stdout).toBe(
    `Nothing new in 2 sessions for ${dest} as laptop.\n`,
  );
  expect(filesIn(dest)).toEqual(files);

  rmSync(
    join(
      dest,
      files.find((name) => name.includes("calls")),
    ),
  );
  home.json("push", dest, "--machine", "laptop");
  expect(filesIn(dest)).toHaveLength(files.length);
});

test("what was pushed stays when the log is deleted or cut short, and a fork does not count it again", () => {
  const dest = newDest();
  const home = homeWith({ ...TEAM[1], [logOf("c")]: TEAM[2][logOf("c")] });
  home.json("push", dest);
  const before = ask(dest, "SELECT session_id, responses, output_tokens, calls FROM sessions ORDER BY 1");
  write(home.at(logOf("a")), LONG.slice(0, 8));
  home.json("push", dest);
  rmSync(home.at(logOf("a")));
  rmSync(home.at(logOf("b")));
  home.json("push", dest, "--again");
  expect(ask(dest, "SELECT session_id, responses, output_tokens, calls FROM sessions ORDER BY 1")).toEqual(before);
  expect(before.map(({ responses }) => responses)).toEqual([4, 1, 1]);
});

test("two machines' sessions stay apart though their agent gave them one short id", () => {
  const dest = newDest();
  for (const day of ["01", "02"]) {
    const records = session("1", `2026-04-${day}`, [user("Go"), answer(day, "Done")], { sessionId: "run-1" });
    homeWith({ ".claude/projects/p/run-1.jsonl": records }).json("push", dest);
  }
  expect(ask(dest, "SELECT session_id, responses FROM sessions")).toEqual(
    Array(2).fill({ session_id: "run-1", responses: 1 }),
  );
});

test("a new price reaches the rows whose logs are still there", () => {
  const dest = newDest();
  const home = homeWith(TEAM[2]);
  home.json("push", dest);
  const query = "SELECT cost_usd, unpriced FROM responses WHERE agent = 'codex'";
  expect(ask(dest, query)).toEqual([{ cost_usd: null, unpriced: "local-llm" }]);
  write(home.at(".config/toolreel/prices.json"), '{"local-llm": {"input": 1000, "output": 0, "cacheRead": 0}}');
  expect(home.json("push", dest)).toMatchObject([{ sessions: 1, rows: { responses: 1 } }]);
  expect(ask(dest, query)).toEqual([{ cost_usd: 0.1, unpriced: null }]);
});

test("the filters choose rows as they do for stats, and a wider push adds the rest", () => {
  const dest = newDest();
  const home = homeWith(TEAM[1]);
  for (const flags of [["--project", "blog"], ["--since", "2026-04-01"], []]) {
    home.json("push", dest, ...flags);
    expect(reader().totals("--from", dest)).toEqual(home.totals(...flags));
  }
  const clone = folderWith({ "shop/.git/HEAD": "" });
  expect(reader().totals("--from", dest, "--project", join(clone, "shop")).responses).toBe(4);
});

describe("what leaves the machine", () => {
  const WORDS = ["prompt-words", "reply-words", "command-words", "output-words"];
  const PRIVATE = new RegExp(`${SECRET.slice(0, 12)}|hunter2|home/dev|Users/dev`);

  test("is no content and no home folder by default", () => {
    const dest = join(folderWith(), "team");
    const elsewhere = session("9", "2026-04-01", [user("Go"), answer("x", "Done")], {
      cwd: "/tmp/claude/-Users-dev-app/scratch",
    });
    homeWith({ ...TEAM[1], [logOf("9")]: elsewhere }).json("push", dest);
    expect(everything(dest)).not.toMatch(new RegExp(`${WORDS.join("|")}|${PRIVATE.source}|Users-dev`));
    expect(ask(dest, "SELECT project, project_name, path FROM changes")).toEqual([
      { project: "~/shop", project_name: "shop", path: "src/total.js" },
    ]);
  });

  test("has no user's name, however a home is spelled and wherever the session ran", () => {
    const cases = [
      ["/", "/home/alice/a", "~/a"],
      ["/Users", "/Users/alice/b", "~/b"],
      ["C:\\", "C:\\Users\\alice\\c", "~/c"],
      ["/nfs/home/alice/app", "/nfs/home/alice/d", "~/d"],
      ["/srv/app", "/c:/Users/alice/e", "~/e"],
      ["/srv/app", "/Volumes/Old disk/Users/alice/f", "~/f"],
      ["/srv/app", "/cygdrive/c/Users/alice/g", "~/g"],
      ["/srv/app", "file:///home/alice/h", "~/h"],
      ["/srv/app", "/srv/app/home/page/index.ts", "home/page/index.ts"],
    ];
    const logs = cases.map(([cwd, filePath], at) => {
      const [id, toolUseResult] = [`toolu_in_some_home_${at}`, { type: "create", filePath, content: "x" }];
      const records = [
        answer(id, toolUse(id, "Write", { file_path: filePath, content: "x" })),
        result(id, "Written", { toolUseResult }),
      ];
      return [logOf(`${at}`), session(`${at}`, `2026-04-0${at + 1}`, records, { cwd })];
    });
    const dest = join(folderWith(), "team");
    homeWith(Object.fromEntries(logs)).json("push", dest);
    expect(ask(dest, "SELECT path FROM changes ORDER BY time")).toEqual(cases.map(([, , path]) => ({ path })));
    expect(everything(dest)).not.toContain("alice");
  });

  test("has no user's name with --content either, where a text mentions another home", () => {
    const homes = String.raw`/home/alice/a, /Users/bob/b, C:\Users\carol\c and /mnt/c/Users/dave`;
    const dest = join(folderWith(), "team");
    const records = [user(`Compare ${homes}`), answer("x", `Read ${homes}.`)];
    homeWith({ [logOf("a")]: session("a", "2026-04-01", records) }).json("push", dest, "--content");
    expect(everything(dest)).not.toMatch(/alice|bob|carol|dave/);
    expect(everything(dest)).toContain("Compare ~/a, ~/b, ~");
  });

  test("has it with --content, redacted, and a later push without keeps it", () => {
    const dest = join(folderWith(), "team");
    const home = homeWith({ [logOf("a")]: LONG });
    home.json("push", dest);
    expect(home.run("push", dest, "--content", "--redact", "check\\w+").stdout).toMatch(
      /secrets redacted in \d+ places/,
    );
    write(home.at(logOf("a")), [...LONG, ...session("a", "2026-04-02", [user("Later-words"), answer("a5", "Yes")])]);
    home.json("push", dest);
    const all = everything(dest);
    for (const words of WORDS) expect(all).toContain(words);
    expect(all.match(new RegExp(`.{0,60}(${PRIVATE.source}|checkout|Later-words)`, "g"))).toBeNull();
    expect(ask(dest, "SELECT title, responses FROM sessions")).toEqual([
      { title: "Mend the [redacted:pattern], prompt-words", responses: 5 },
    ]);
  });

  test("is told by --dry-run, which writes nothing", () => {
    const dest = newDest();
    const home = homeWith(TEAM[1]);
    expect(home.run("push", dest, "--dry-run").stdout).toMatch(
      /^Would push to .*: 2 sessions, 5 responses.*\nProjects: ~\/blog, ~\/shop\n.*\nIt has no title, prompt/,
    );
    const [planned] = home.json("push", dest, "--dry-run");
    expect(existsSync(dest)).toBe(false);
    expect(home.json("push", dest)).toMatchObject([{ rows: planned.rows, machine: planned.machine }]);
  });
});

describe("when things go wrong", () => {
  test("a full disk is named, leaves no partial file, and the next push finishes the work", (context) => {
    needProgram(context, "bwrap");
    const home = homeWith(TEAM[1]);
    const [dest, kept] = [folderWith(), folderWith()];
    const script = 'node "$0" push "$1"; echo "exit $?"; cp -r "$1/." "$2"';
    const small = ["--dev-bind", "/", "/", "--size", "16384", "--tmpfs", dest];
    const { stdout, stderr } = spawnSync("bwrap", [...small, "sh", "-c", script, BIN, dest, kept], {
      env: environment(home.env),
      encoding: "utf8",
    });
    expect([stdout, stderr]).toEqual(["exit 1\n", `toolreel: cannot write to ${dest}: the disk is full\n`]);
    cpSync(kept, dest, { recursive: true });
    expect(filesIn(dest).filter((name) => !name.endsWith(".parquet"))).toEqual([]);
    expect(everything(dest)).toContain(ID("a"));
    home.json("push", dest);
    expect(reader().totals("--from", dest)).toEqual(home.totals());
  });

  test("a killed push's draft is never read, and goes once it is old", () => {
    const dest = newDest();
    const home = homeWith({ [logOf("a")]: LONG.slice(0, 2) });
    home.json("push", dest);
    const draft = write(join(dest, `v1/calls/month=2026-03/.${ID("1")}.tmp`), "PAR1");
    expect(ask(dest, "SELECT count(*) AS n FROM calls")).toEqual([{ n: 1 }]);
    utimesSync(draft, 0, 0);
    write(home.at(logOf("a")), LONG);
    home.json("push", dest);
    expect(existsSync(draft)).toBe(false);
  });

  test("a damaged file is named by each command, and left as it is", () => {
    const dest = newDest();
    const home = homeWith(TEAM[1]);
    home.json("push", dest);
    const name = filesIn(dest).find((each) => each.includes("responses"));
    writeFileSync(join(dest, name), "not Parquet at all");
    for (const args of [
      ["push", dest, "--again"],
      ["stats", "--from", dest],
      ["sql", "--from", dest, TOTALS],
    ])
      expect(home.run(...args)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(name) });
    expect(readFileSync(join(dest, name), "utf8")).toBe("not Parquet at all");
  });

  test("what else is in the destination is passed over, or named if it passes for a table's file", () => {
    const dest = join(folderWith(), "team");
    const home = homeWith({ [logOf("b")]: SHORT });
    home.json("push", dest);
    write(join(dest, "v1/responses/month=2026-04/README"), "Ours");
    symlinkSync("..", join(dest, "v1/responses/up"));
    expect(reader().totals("--from", dest)).toEqual(home.totals());
    const stray = join(dest, "v1/responses/month=2026-04/0.parquet");
    home.json("sql", `COPY (SELECT 1 AS id) TO '${stray}'`);
    expect(home.run("sql", "--from", dest, TOTALS)).toMatchObject({
      status: 1,
      stderr: `toolreel: ${stray} lacks the columns of responses. Move it away.\n`,
    });
  });

  test.runIf(process.platform === "linux")("a file system that takes no folders does not hang a push", () => {
    const env = environment(homeWith({ [logOf("b")]: SHORT }).env);
    expect(spawnSync(BIN, ["push", "/proc/team"], { env, encoding: "utf8", timeout: 20_000 })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("cannot write to /proc/team"),
    });
  });

  test.for([
    [["push", "gs://team"], "cannot use a gs:// address"],
    [["push", "s3://"], "no bucket's address"],
    [["push", "s3://team"], "needs AWS_ACCESS_KEY_ID"],
    [["push", ""], "the destination is empty"],
    [["push", logOf("a")], "it is not a folder"],
    [["push", "team", "--machine", " "], "a machine's name is one line"],
    [["stats", "--from", "nowhere"], "nothing has been pushed to"],
    [["sql", "--from", "nowhere", TOTALS], "nothing has been pushed to"],
    [["stats", "--from", "later"], "pushed to by a later toolreel"],
  ])("%j", ([args, message]) => {
    const home = homeWith({ ...TEAM[1], "later/v2/sessions/x": "" });
    expect(home.run(...args)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
  });
});

test("a shared folder's permissions pass to what is made inside, and any name makes a safe file's name", () => {
  const dest = folderWith();
  chmodSync(dest, 0o2770);
  homeWith({ [logOf("b")]: SHORT }).json("push", dest, "--machine", "_../機械 1");
  const [file] = filesIn(dest);
  expect([file, "v1", "v1/sessions/month=2026-04"].map((name) => statSync(join(dest, name)).mode & 0o7777)).toEqual([
    0o660, 0o2770, 0o2770,
  ]);
  expect(ask(dest, "SELECT machine FROM responses")).toEqual([{ machine: "_../機械 1" }]);
});

test("tables of version 1 open, and the same logs add nothing to them", () => {
  const dest = folderWith();
  cpSync(inProject("test/stored/1/tables"), dest, { recursive: true });
  const counts = ["sessions", "responses", "calls", "changes", "checks", "texts"].map(
    (table) => `(SELECT count(*) FROM ${table}) AS ${table}`,
  );
  const stored = ask(dest, `SELECT ${counts}`);
  expect(stored).toEqual([{ sessions: 6, responses: 9, calls: 3, changes: 1, checks: 1, texts: 11 }]);
  const totals = reader().totals("--from", dest);
  expect(totals).toMatchObject({ responses: 9, outputTokens: 127 });
  for (const [at, files] of TEAM.entries())
    expect(
      toolreel(["push", dest, "--machine", `laptop-${at}`, ...(at === 1 ? ["--content"] : [])], {
        env: homeWith(files).env,
      }).status,
    ).toBe(0);
  expect(ask(dest, `SELECT ${counts}`)).toEqual(stored);
  expect(reader().totals("--from", dest)).toMatchObject({ responses: 9, outputTokens: 127 });
});
