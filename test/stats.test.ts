import { cpSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, failure, progress, record, result, sidechain, user } from "./support/claude.js";
import { toolreel } from "./support/cli.js";
import * as codex from "./support/codex.js";
import { folderWith, jsonl, write } from "./support/files.js";
import * as gemini from "./support/gemini.js";
import { homeWith, ID, inSession, logOf, reply } from "./support/library.js";
import { CORPUS, needCorpus } from "./support/needs.js";
import { inTerminal } from "./support/terminal.js";

const GROUPINGS = ["day", "week", "month", "project", "model", "agent", "session", "branch", "command", "subagent"];
const at = (timestamp) => ({ own: { timestamp } });
const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

function mixedHome() {
  const history = inSession("a", [
    user("Fix the login"),
    reply("On it", 1e6),
    call("toolu_first_call_0001"),
    failure("toolu_first_call_0001", "no"),
  ]);
  const work = inSession("a", sidechain([user("Look"), reply("Looked", 2e6)], { agentId: "x" }));
  return homeWith({
    [logOf("a")]: [
      ...history,
      progress("toolu_first_call_0001", { type: "agent_progress", agentId: "x", message: work[1] }),
      record("ai-title", { aiTitle: "Login fix" }),
    ],
    [`.claude/projects/p/${ID("a")}/subagents/agent-x.jsonl`]: work,
    [logOf("b")]: [
      ...inSession("b", history),
      ...inSession("b", [user("And more"), reply("Yes", 3e6)], { timestamp: "2026-03-16T23:30:00Z" }),
    ],
    ".claude/projects/q/agent-lost.jsonl": inSession(
      "c",
      sidechain([user("Orphan work"), reply("Done", 4e6)], { agentId: "lost" }),
      { cwd: "/other" },
    ),
    ".codex/sessions/2026/01/02/rollout-1.jsonl": [
      codex.meta(ID("d")),
      codex.other("turn_context", { model: "local-llm" }),
      codex.message("user", "=HYPERLINK(1)"),
      codex.tokenCount(codex.tokens(500, 400, 7)),
    ],
    ".gemini/tmp/p/chats/session-1.jsonl": [
      gemini.header(),
      gemini.user("1", "Hello"),
      gemini.reply("2", "Hi", {
        timestamp: "2026-02-01T00:00:00Z",
        model: "local-llm",
        tokens: { input: 50, cached: 20, output: 1 },
      }),
    ],
    ".gemini/tmp/p/.project_root": "/gemini/project\n",
  });
}

test("each response counts once, for one session, and the totals are the same in every view", () => {
  const { json, totals, run, at: inHome, home } = mixedHome();
  const expected = {
    inputTokens: 10e6 + 130,
    outputTokens: 8,
    cacheWriteTokens: 0,
    cacheReadTokens: 420,
    costUsd: 30,
    responses: 6,
    unpricedModels: ["local-llm"],
  };
  for (const by of GROUPINGS) {
    const [{ totals: all, rows }] = json("stats", "--by", by);
    expect([all, sum(rows, "inputTokens"), sum(rows, "costUsd")]).toEqual([expected, expected.inputTokens, 30]);
  }
  expect(
    json("list").map(({ id, title, project, costUsd, calls, errors, orphan }) => [
      id.slice(0, 4),
      title,
      project,
      costUsd,
      calls,
      errors,
      orphan,
    ]),
  ).toEqual([
    ["bbbb", "Fix the login", "/project", 9, 0, 0, false],
    ["aaaa", "Login fix", "/project", 9, 1, 1, false],
    ["cccc", "Orphan work", "/other", 12, 0, 0, true],
    ["chat", "Hello", "/gemini/project", 0, 0, 0, false],
    ["dddd", "=HYPERLINK(1)", "/project", 0, 0, 0, false],
  ]);
  expect([totals("aaaa").costUsd, totals("bbbb").costUsd, run("stats", "bbbb").stderr]).toEqual([
    9,
    9,
    expect.stringContaining("1 more response came from another session"),
  ]);
  expect(run("stats").stdout).toContain("$30.00+ at list prices, incomplete: local-llm is unpriced");

  const copy = folderWith();
  cpSync(inHome(".claude"), copy, { recursive: true });
  expect([totals("--root", home, "--root", copy), json("list", "--root", home, "--root", copy).length]).toEqual([
    expected,
    5,
  ]);
  const outside = join(copy, "projects/p", `${ID("a")}.jsonl`);
  expect([
    totals(outside).costUsd,
    JSON.parse(toolreel(["stats", "-", "--json"], { input: readFileSync(outside) }).stdout).totals.costUsd,
  ]).toEqual([9, 9]);
});

test("filters, and days in a time zone", () => {
  const { json, totals, run } = mixedHome();
  const keys = (...args) => json("stats", "--agent", "claude", ...args)[0].rows.map(({ key }) => key);
  expect([keys(), keys("--timezone", "Asia/Tokyo"), keys("--by", "week")]).toEqual([
    ["2026-03-10", "2026-03-16"],
    ["2026-03-10", "2026-03-17"],
    ["2026-03-09", "2026-03-16"],
  ]);
  const cost = (...args) => totals(...args).costUsd;
  expect([
    cost("--since", "2026-03-11"),
    cost("--until", "2026-03-10"),
    cost("--since", "2026-03", "--until", "2026-03"),
    cost("--project", "/other"),
    cost("--project", "OTH"),
    cost("--model", "local"),
  ]).toEqual([9, 21, 30, 12, 12, 0]);
  expect(json("list", "--model", "local", "--agent", "codex")).toHaveLength(1);
  expect(run("list", "--since", "yesterday")).toEqual({
    status: 0,
    stdout: "",
    stderr: "toolreel: none of the 5 sessions matches\n",
  });
  for (const wrong of [
    ["--since", "2026-02-30"],
    ["--since", "2026-02-30T10:00"],
    ["--timezone", "Mars"],
    ["--agent", "eliza"],
  ])
    expect(run("stats", ...wrong).status).toBe(2);
});

test("CSV holds no formula", () => {
  expect(mixedHome().run("stats", "--by", "session", "--agent", "codex", "--csv").stdout).toBe(
    `session,title,inputTokens,outputTokens,cacheWriteTokens,cacheReadTokens,costUsd,responses,unpricedModels,share\n${ID("d")},'=HYPERLINK(1),100,7,0,400,0,1,local-llm,1\n`,
  );
});

test("tools have their calls, failures, times and output", () => {
  const calls = Array.from({ length: 20 }, (_, n) => [
    call(`c${n}`, "Bash", {}, at("2026-03-10T12:00:00Z")),
    (n < 5 ? failure : result)(`c${n}`, "字", at(`2026-03-10T12:00:${`${n + 1}`.padStart(2, "0")}Z`)),
  ]);
  const { json } = homeWith({ [logOf("a")]: inSession("a", [user("Go"), ...calls.flat(), call("open", "Read")]) });
  expect(json("stats", "--by", "tool")[0].rows).toMatchObject([
    { key: "Bash", calls: 20, failures: 5, failureRate: 0.25, medianMs: 10_000, p95Ms: 19_000, outputBytes: 60 },
    { key: "Read", calls: 1, failures: 0, failureRate: 0, medianMs: null, p95Ms: null, outputBytes: 0 },
  ]);
});

test("a call that was logged together with its result took an unknown time", () => {
  const own = { timestamp: "2026-03-01T12:00:00.000Z" };
  const together = [call("a", "Bash"), result("a")].map((record) => ({ ...record, own }));
  const { json } = homeWith({ [logOf("a")]: inSession("a", [user("Go"), ...together]) });
  expect(json("stats", "--by", "tool")[0].rows).toMatchObject([{ answered: 1, medianMs: null, p95Ms: null }]);
});

test("list tells what is live, and what is about to be deleted", () => {
  const {
    json,
    run,
    at: inHome,
  } = homeWith({
    [logOf("a")]: inSession("a", [user("Now"), reply("Yes")], { timestamp: new Date().toISOString() }),
    [logOf("b")]: inSession("b", [user("Then")]),
    ".claude/settings.json": '{"cleanupPeriodDays": 10}',
  });
  const fiveDaysAgo = Date.now() / 1000 - 5 * 86_400;
  utimesSync(inHome(logOf("b")), fiveDaysAgo, fiveDaysAgo);
  expect(json("list").map(({ live }) => live)).toEqual([true, false]);
  expect(run("list")).toMatchObject({
    stdout: expect.stringMatching(/aaaaaaaa +Now +project +claude-code +✓ done/),
    stderr: expect.stringContaining("will delete 1 session within 7 days"),
  });
  run("archive");
  expect(run("list").stderr).toBe("");
});

test.for(["list", "stats", "search word", "archive"])("with no logs, %s says where it looked", (command) => {
  expect(homeWith({}).run(...command.split(" "))).toEqual({
    status: 0,
    stdout: "",
    stderr: expect.stringMatching(/no sessions found. Looked in:.*\.codex.*--root/s),
  });
});

test("on a terminal, tables fit, and stats has bars", async (context) => {
  const { env } = homeWith({
    [logOf("a")]: jsonl(inSession("a", [user(`\x1b[2J${"修好了".repeat(40)}`), reply("Yes")])),
  });
  const [list, stats] = [inTerminal(context, ["list"], { env, columns: 50 }), inTerminal(context, ["stats"], { env })];
  await Promise.all([list.ended(), stats.ended()]);
  expect(list.text()).toMatch(/^ID +TITLE.*\naaaaaaaa {2}修好了.*….*2026-03-10$/);
  expect(stats.text()).toMatch(/2026-03-10 +100k .* \$0.30 +100% {2}█+\nTotal/);
});

test("the corpus has the known tokens and cost, however deeply it was read", (context) => {
  needCorpus(context);
  const root = ["--root", join(CORPUS, "claude-code")];
  const [shallow, deep] = [homeWith({}), homeWith({})];
  deep.json("search", "anything", ...root);
  const { costUsd, ...tokens } = shallow.totals(...root);
  expect([costUsd.toFixed(2), tokens]).toMatchObject([
    "271.88",
    { inputTokens: 76_523, outputTokens: 877_778, cacheWriteTokens: 9_442_416, cacheReadTokens: 304_122_569 },
  ]);
  const listed = shallow.json("list", ...root);
  expect(deep.json("list", ...root)).toEqual(listed);
  // Eleven more calls are known only from progress records.
  expect(sum(listed, "calls")).toBe(2249 + 11);
});

test("--project takes a tilde for the home folder", () => {
  const { at, home, json } = homeWith({});
  write(at(logOf("a")), inSession("a", [user("Go")], { cwd: join(home, "app") }));
  expect(json("list", "--project=~/app")).toHaveLength(1);
});

test("a log that cannot be counted is named as it was given", () => {
  expect(toolreel(["stats", "-"], { input: "plain" }).stderr).toContain("standard input is not a log");
  expect(toolreel(["stats", "/no/such.jsonl"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("cannot read /no/such.jsonl"),
  });
});

test("a fork does not take its parent's history when the parent goes on", () => {
  const history = inSession("a", [user("Fix the login"), reply("On it", 1e6)]);
  const later = (digit, tokens, timestamp) => inSession(digit, [user("More"), reply("Yes", tokens)], { timestamp });
  const { json } = homeWith({
    [logOf("a")]: [...history, ...later("a", 2e6, "2026-03-12T00:00:00Z")],
    [logOf("b")]: [
      ...inSession("b", [record("queue-operation", { operation: "dequeue" })], { timestamp: "2026-03-11T00:00:00Z" }),
      ...inSession("b", history),
      ...later("b", 4e6, "2026-03-11T00:00:00Z"),
    ],
  });
  expect(json("list").map(({ id, inputTokens }) => [id, inputTokens])).toEqual([
    [ID("a"), 3e6],
    [ID("b"), 4e6],
  ]);
});
