// What programs are written against. A line may be added to these files (`npx vitest run -u surface`), but none may
// change or go.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { refusedSession } from "./support/advice.js";
import { assistant, call, failure, user } from "./support/claude.js";
import { environment, parseLines, toolreel } from "./support/cli.js";
import { message, meta } from "./support/codex.js";
import { driftedLog } from "./support/drift.js";
import { folderWith, inProject, jsonl, logFile } from "./support/files.js";
import { asked, code, ran, repository, said, wrote } from "./support/repository.js";

const pinned = (name, lines) => expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(`surface/${name}.txt`);

test("the exported names", async () => {
  const { exports } = JSON.parse(readFileSync(inProject("package.json"), "utf8"));
  const lines = Object.entries(exports).flatMap(([path, { types }]) => {
    if (!types) return [];
    const entry = `toolreel${path.slice(1)}`;
    const code = `console.log(Object.keys(await import("${entry}")).join(" "))`;
    const options = { cwd: inProject(""), encoding: "utf8", env: environment() };
    const values = execFileSync(process.execPath, ["--input-type=module", "-e", code], options).trim().split(" ");
    const declared = [...readFileSync(inProject(types), "utf8").matchAll(/export (?:type )?\{(.*?)\}/gs)]
      .flatMap(([, names]) => names.split(","))
      .flatMap((name) => /\w+(?=\s*$)/.exec(name) ?? []);
    expect(declared).toEqual(expect.arrayContaining(values));
    return declared.sort().map((name) => `${entry} ${values.includes(name) ? "" : "type "}${name}`);
  });
  await pinned("exports", lines);
});

const JOBS = ["Read", "Find", "Review", "Improve", "Share", "Record and run", "Set up"];

function usageOf(words) {
  const help = toolreel([...words, "--help"]).stdout;
  expect(help, words.join(" ")).toMatch(/\nExamples:\n( {2}.*\n)+$/);
  const entries = (title) => (new RegExp(`\n${title}:\n(.*?)\n\n`, "s").exec(help)?.[1] ?? "").split(/\n(?= {2}\S)/);
  const options = entries("Options").map((entry) => {
    const choices = /choices:((?:\s+"\w+",?)+)/.exec(entry)?.[1].match(/\w+/g);
    return `  ${entry.trim().split(/ {2}/)[0]}${choices ? ` ${choices.join("|")}` : ""}`;
  });
  const commands = (words.length === 0 ? JOBS : ["Commands"])
    .flatMap(entries)
    .flatMap((entry) => /^ {2}(?!help)(\w+)/.exec(entry)?.[1] ?? []);
  return [
    help.slice("Usage: ".length, help.indexOf("\n")),
    ...options,
    ...commands.flatMap((name) => usageOf([...words, name])),
  ];
}

test("the commands and their flags; every help ends with examples", () => pinned("flags", usageOf([])));

/** Each path to a value, with the value's type. */
function shapeOf(value, path) {
  if (Array.isArray(value))
    return value.length > 0 ? value.flatMap((item) => shapeOf(item, `${path}[]`)) : [`${path}[]`];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  if (/\.(input|input_schema)$/.test(path)) return [`${path}: object`];
  return Object.entries(value).flatMap(([name, field]) => shapeOf(field, `${path}.${name}`));
}

/** With a costly output, a repeated failure and a cache miss, which the example lacks. */
function wastefulLog() {
  const reply = (written, read, diagnostics) => {
    const usage = {
      input_tokens: 0,
      output_tokens: 1,
      cache_creation_input_tokens: written,
      cache_read_input_tokens: read,
    };
    return assistant("Hm", { message: { model: "claude-sonnet-4-5", usage, diagnostics } });
  };
  const failing = (id) => [
    call(id, "Bash", { command: "npm test" }),
    failure(id, `Exit code 1\n${"FAIL a\n".repeat(4000)}`),
  ];
  const miss = { cache_miss_reason: { type: "tools_changed", cache_missed_input_tokens: 30_000 } };
  return logFile([
    user("Go"),
    reply(20_000, 0),
    ...failing("a"),
    reply(10_000, 20_000),
    ...failing("b"),
    reply(40_000, 0, miss),
  ]);
}

function wastefulFolder() {
  const session = (digit) => [`${digit}.jsonl`, refusedSession(digit)];
  return folderWith(Object.fromEntries(["a", "b", "c"].map(session)));
}

/** With one of everything that `doctor` reports. */
function driftedFolder() {
  const usage = { input_tokens: 1, output_tokens: 2 };
  const reply = (model) => assistant("Hm", { message: { model, usage } });
  const modelUsage = { "claude-sonnet-4-5": { inputTokens: 1, outputTokens: 2, costUSD: 1 } };
  return folderWith({
    "drifted.jsonl": driftedLog(),
    "priced.jsonl": [user("Go", { version: "2.1.0" }), reply("claude-sonnet-4-5"), { type: "cost-state", modelUsage }],
    "unpriced.jsonl": `${jsonl([user("Go", { sessionId: "other" }), reply("new-model")])}{"cut\n`,
    "other.jsonl": [{ some: "thing" }],
  });
}

/** With a line that is explained and one that is not, a check and a finding. */
function reviewedRepository() {
  const shop = repository();
  shop.session("a", 1, [
    asked("Go"),
    ran("npm test", "FAIL a.test.js", 1),
    wrote("a.js", code("tea")),
    said("All tests pass."),
  ]);
  shop.commit(5, { "a.js": code("tea") + code("mine", 1) });
  return shop;
}

test("the shapes of all JSON output", async () => {
  const home = folderWith({ "project/.claude/settings.json": '{"permissions": {"allow": ["Bash(make)"]}}' });
  const session = inProject("examples/session.jsonl");
  const recording = inProject("examples/replay.jsonl");
  const root = ["--root", session];
  const input = '{"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "missing"}}';
  const runs = {
    show: ["show", session],
    "show of a recording": ["show", recording],
    list: ["list", ...root],
    search: ["search", "rounding", ...root],
    stats: ["stats", ...root],
    "stats --by session": ["stats", "--by", "session", ...root],
    "stats --by tool": ["stats", "--by", "tool", ...root],
    advise: ["advise", "--root", wastefulFolder()],
    archive: ["archive", ...root],
    "resume --in": ["resume", session, "--in", "codex"],
    explain: ["explain", session],
    "explain of a wasteful session": ["explain", wastefulLog()],
    diff: ["diff", session],
    restore: ["restore", "src/total.js", "--session", session],
    "restore --list": ["restore", "src/total.js", "--list", ...root],
    export: ["export", session, "-o", "session.md"],
    push: ["push", "team", ...root],
    sql: ["sql"],
    exec: ["exec"],
    "exec --list": ["exec", "--list"],
    "permissions check": ["permissions", "check", "Bash(make)", "--deny", "Bash(make)"],
    "permissions audit": ["permissions", "audit", "--suggest", "--allow", "Bash(rm *)", ...root],
    "permissions trust": ["permissions", "trust", "--cwd", "project"],
    doctor: ["doctor", ...root],
    "doctor of logs that have drifted": ["doctor", "--root", driftedFolder()],
  };
  const lines = Object.entries(runs).flatMap(([name, args]) => {
    const { status, stdout, stderr } = toolreel([...args, "--json"], { cwd: home, env: { HOME: home }, input });
    expect(status, stderr).toBe(0);
    const paths = parseLines(stdout).flatMap((value) => shapeOf(value, value.kind ?? ""));
    return [name, ...[...new Set(paths)].sort().map((path) => `  ${path}`)];
  });
  const shop = reviewedRepository();
  for (const args of [
    ["blame", "a.js"],
    ["review", "HEAD"],
  ])
    lines.push(args[0], ...[...new Set(shop.json(...args).flatMap((value) => shapeOf(value, "  ")))].sort());
  const header = meta("thread", { cli_version: "1", git: { branch: "main", commit_hash: "6460d82" } });
  const exported = toolreel(["export", logFile([header, message("user", "Go")]), "--format", "jsonl", "-o", "-"]);
  const info = shapeOf(parseLines(exported.stdout)[0].session, "  .session").sort();
  await pinned("json", [...lines, "export --format jsonl", ...info]);
});
