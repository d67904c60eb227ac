import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { call, failure, result, sidechain, user } from "../../../test/support/claude.js";
import * as codex from "../../../test/support/codex.js";
import { folderWith, jsonl, write } from "../../../test/support/files.js";
import { runs } from "../../../test/support/fuzz.js";
import { ID, inSession, reply } from "../../../test/support/library.js";
import { SAMPLES } from "../../../test/support/samples.js";
import { spendingFields } from "../../history/json-fields.js";
import { PriceList } from "../../pricing/price-list.js";
import { findLogs } from "../discovery.js";
import { spendingBy } from "../queries/spending.js";
import { toolStats } from "../queries/tools.js";
import { parseQuery } from "../search/query.js";
import { search } from "../search/search.js";
import { withIndex } from "./open.js";
import { DEPTH, FACT_TABLES, FACTS } from "./schema.js";
import { textsOfPage } from "./text-tables.js";

const rate = (input) => ({ tiers: [{ above: 0, input, output: 1, cacheRead: 1, cacheWrite: 1, cacheWriteHour: 1 }] });
const PRICES = [1, 2].map(
  (input) => new PriceList(new Map([["claude-3-7-sonnet", rate(input)]]), { historyOf: () => [], edition: () => "" }),
);
const at = (minute) => ({ own: { timestamp: `2026-03-10T12:${minute}:00Z` } });
const edited = {
  toolUseResult: { filePath: "/project/a.ts", structuredPatch: [{ oldStart: 1, lines: ["-a", "+b", "+c"] }] },
};
const long = (word) => `${word} apples `.repeat(2500);

const HISTORY = [
  user("Mend the apples", at(10)),
  reply("Looking", 10, { ...at(11), response: "shared", message: { usage: { input_tokens: 10, output_tokens: 1 } } }),
  reply(long("first"), 10, {
    ...at(11),
    response: "shared",
    message: { usage: { input_tokens: 10, output_tokens: 9 } },
  }),
  failure("toolu_early_00000001", "Exit code 2\nno apples", at(12)),
  call("toolu_early_00000001", "Bash", { command: "make apples" }, at(12)),
  call("toolu_edit_000000001", "Edit", { file_path: "/project/a.ts" }, at(20)),
  reply(long("second"), 20, at(21)),
  reply("Fast", 0, { ...at(21), message: { usage: { input_tokens: 7, speed: "fast" } } }),
  reply("New", 0, { ...at(21), message: { model: "claude-new", usage: { input_tokens: 3 } } }),
  result("toolu_edit_000000001", "Edited", { ...at(22), ...edited }),
];
const own = (digit, minute) => [
  user(`Go on ${digit}`, at(minute)),
  reply(long(digit), 5, at(minute)),
  call("1", "Read", {}, at(minute)),
  result("1", "apples ".repeat(200), at(minute)),
  call(`skill-${digit}`, "Skill", { skill: "apples" }, at(minute)),
  result(`skill-${digit}`, "Loaded", at(minute)),
  call(`task-${digit}`, "Task", { subagent_type: "Explore", prompt: "Go on s" }, at(minute)),
  call(`mcp-${digit}`, "mcp__apples__pick", {}, at(minute)),
  result(`mcp-${digit}`, "apples ".repeat(50), at(minute)),
  reply("Picked", 9000, { ...at(minute), gitBranch: "apples" }),
];
const PARENT = inSession("a", [
  ...HISTORY,
  ...own("a", 40),
  { type: "cost-state", modelUsage: { "claude-new": { inputTokens: 6, costUSD: 1 } } },
]);

/** Logs that bear on each other: a session, its copy, its subagent and its fork, and nested threads of Codex. */
const RELATED = {
  [`one/p/${ID("a")}.jsonl`]: PARENT,
  [`two/p/${ID("a")}.jsonl`]: PARENT,
  [`one/p/${ID("a")}/subagents/agent-1.jsonl`]: inSession("a", sidechain(own("s", 50), { agentId: "1" })),
  [`two/p/${ID("b")}.jsonl`]: inSession("b", [...HISTORY, ...own("b", 30)]),
  "one/top.jsonl": [codex.meta("top"), codex.message("user", "Top apples"), codex.call("c"), codex.output("c", "out")],
  "one/middle.jsonl": [codex.meta("middle", { parent_thread_id: "top" }), codex.message("user", "Middle")],
  "two/low.jsonl": [codex.meta("low", { parent_thread_id: "middle" }), codex.message("user", "Low")],
};
const LOGS = {
  ...RELATED,
  ...Object.fromEntries(Object.values(SAMPLES).map((records, n) => [`two/sample-${n}.jsonl`, records])),
};

/** Every table that the depth fills, with rows named by paths and keys, since their numbers tell the order of events. */
function contentsOf(index, depth, prices) {
  const rows = (sql) =>
    index
      .rows(sql)
      .map((row) => JSON.stringify(row, (_, value) => (Number.isFinite(value) ? Number(value.toFixed(9)) : value)))
      .sort();
  const columns = (table) =>
    index
      .rows(`PRAGMA table_info(${table})`)
      .map(([, name]) => name)
      .filter((name) => !/^(id|session|signature)$/.test(name));
  // An index that was once read deeper keeps the columns that the depth does not ask for.
  const filled = (names) => (depth >= DEPTH.facts ? names : names.slice(0, names.indexOf("branch")));
  const facts = (table) =>
    rows(`SELECT logs.path, owner.path, position, ${filled(Object.keys(FACTS[table])).map((name) => `fact.${name}`)} FROM ${table} AS fact
      JOIN logs ON logs.id = log LEFT JOIN logs AS owner ON owner.id = counts_for WHERE logs.session`);
  const texts = () =>
    index
      .rows(
        "SELECT path, page, slot, key, call, kind, is_failure FROM documents JOIN logs ON logs.id = log WHERE session",
      )
      .map(([path, page, slot, ...rest]) => JSON.stringify([path, rest, textsOfPage(index, page)[slot]]))
      .sort();
  const hits = () =>
    search(index, parseQuery("apples"), { limit: 99, perSession: 99 })
      .groups.flatMap(({ session, hits }) => hits.map(({ path, blockId }) => `${session.path} ${path} ${blockId}`))
      .sort();
  const causes = () => {
    const spending = ["branch", "command", "subagent"].map((by) => spendingBy(index, by, {}, prices));
    const calls = ["tool", "mcp"].flatMap((by) => toolStats(index, by, {}, prices, spending[0].totals));
    return [...spending.flatMap(({ rows }) => rows.map(spendingFields)), ...calls].map(({ key, costUsd }) => [
      key,
      costUsd,
    ]);
  };
  return {
    sessions: rows(`SELECT ${columns("sessions")} FROM sessions`),
    logs: rows("SELECT logs.path, key, summary FROM logs LEFT JOIN sessions ON sessions.id = session WHERE is_found"),
    totals: rows(
      `SELECT key, ${columns("totals").map((name) => `totals.${name}`)} FROM totals LEFT JOIN sessions ON id = session`,
    ),
    facts: (depth >= DEPTH.facts ? FACT_TABLES : ["responses"]).map(facts),
    causes: depth >= DEPTH.facts && causes(),
    texts: depth >= DEPTH.text && [texts(), hits()],
  };
}

const name = fc.oneof(
  { arbitrary: fc.constantFrom(...Object.keys(RELATED)), weight: 3 },
  fc.constantFrom(...Object.keys(LOGS)),
);
const change = fc.record({
  name,
  /** How much of the log there is. Less than before is a rewrite, and nothing deletes it. */
  share: fc.oneof(
    fc.constant(1),
    fc.constant(undefined),
    fc.double({ min: 0, max: 1, noNaN: true }),
    fc.nat(9).map((n) => n / 10),
  ),
  atLineEnd: fc.boolean(),
  word: fc.constantFrom("apples", "apples", "XXXXXX", "no"),
});
const step = fc.record({
  changes: fc.array(change, { maxLength: 4 }),
  depth: fc.constantFrom(...Object.values(DEPTH)),
  roots: fc.constantFrom(["."], ["."], ["one"], ["two"]),
  prices: fc.constantFrom(0, 0, 0, 1),
});

test("after any appends, rewrites and deletions, the index equals a fresh one", async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 7 }), async (steps) => {
    const folder = folderWith(RELATED);
    for (const { changes, depth, roots, prices } of steps) {
      for (const { name, share, atLineEnd, word } of changes) {
        const text = jsonl(LOGS[name]).replaceAll("apples", word);
        const end = Math.round(text.length * share);
        if (share === undefined) rmSync(join(folder, name), { force: true });
        else write(join(folder, name), text.slice(0, atLineEnd ? text.lastIndexOf("\n", end) + 1 : end));
      }
      const logs = findLogs(roots.map((root) => join(folder, root)));
      const options = { depth, prices: PRICES[prices], warn: (warning) => expect(warning).not.toMatch(/the index/) };
      const read = (inMemory) =>
        withIndex(logs, { ...options, inMemory }, (index) => contentsOf(index, depth, PRICES[prices]));
      expect(await read(false)).toEqual(await read(true));
    }
    rmSync(folder, { recursive: true });
  });
  await fc.assert(property, runs(40));
});

test("the tables hold commands, exit codes, changed lines, the branch and commits", async () => {
  const commit = [call("c", "Bash", { command: "git commit -m x" }), result("c", "[main 1a2b3c4] x\n 1 file changed")];
  const git = { branch: "topic", commit_hash: "f00dfeed" };
  const root = folderWith({
    "a.jsonl": inSession("a", [...HISTORY, ...commit], { gitBranch: "main" }),
    "b.jsonl": [codex.meta("b", { git }), codex.message("user", "Hi")],
  });
  await withIndex(
    findLogs([root]),
    { depth: DEPTH.facts, prices: PRICES[0], warn: expect.unreachable, inMemory: true },
    (index) => {
      expect(
        index.rows("SELECT agent, branch, start_commit, calls, failures, output_tokens FROM sessions ORDER BY 1"),
      ).toEqual([
        ["claude-code", "main", null, 3, 1, 9],
        ["codex", "topic", "f00dfeed", 0, 0, 0],
      ]);
      expect(index.rows("SELECT tool, status, command, exit_code, made_commit, duration_ms FROM calls")).toEqual([
        ["Bash", "error", "make apples", 2, null, null],
        ["Edit", "ok", null, null, null, 120_000],
        ["Bash", "ok", "git commit -m x", null, "1a2b3c4", null],
      ]);
      expect(index.rows("SELECT path, action, added_lines, removed_lines FROM changes")).toEqual([
        ["/project/a.ts", "update", 2, 1],
      ]);
    },
  );
});

test("a log that has grown keeps its pages but the last, and the words are not written anew", async () => {
  const path = write(join(folderWith(), "a.jsonl"), PARENT);
  const pages = () =>
    withIndex(findLogs([path]), { depth: DEPTH.text, prices: PRICES[0], warn() {} }, (index) => ({
      ids: index.rows("SELECT pages.id FROM pages JOIN logs ON logs.id = log WHERE session ORDER BY 1").flat(),
      segments: index.value("SELECT count(DISTINCT segid) FROM words_idx"),
    }));
  const before = await pages();
  write(path, [...PARENT, ...inSession("a", [result("task-a", "Read it"), user("More")])]);
  const after = await pages();
  expect([before.ids.length, after.ids[0], after.segments]).toEqual([2, before.ids[0], before.segments + 1]);
});
