import { createHash } from "node:crypto";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { user } from "./support/claude.js";
import { toolreel } from "./support/cli.js";
import * as codex from "./support/codex.js";
import { folderWith, jsonl, write } from "./support/files.js";
import * as gemini from "./support/gemini.js";

const id = (start) => `${start}-0000-4000-8000-000000000000`;

/** A home with a session of each agent, oldest first, and newer files that are no sessions. */
function machine() {
  const home = folderWith({
    "a b/.git/HEAD": "",
    "a b/src/x": "",
    "a-b/x": "",
    "go/deep/x": "",
    "gem/x": "",
    "new/x": "",
  });
  const at = (path) => join(home, path);
  const projectHash = createHash("sha256").update(at("gem")).digest("hex");
  const files = {
    [`.claude/projects/a-b/${id("aaaa1111")}.jsonl`]: [user("with a space", { cwd: at("a b") })],
    [`.claude/projects/a-b/${id("aaaa2222")}.jsonl`]: [user("with a dash", { cwd: at("a-b") })],
    [`.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${id("cccc1111")}.jsonl.gz`]: gzipSync(
      jsonl([codex.meta(id("cccc1111"), { cwd: at("go") }), codex.message("user", "in Codex")]),
    ),
    ".gemini/tmp/gem/chats/session-2026-01-02T03-04-dddd1111.json": JSON.stringify(
      gemini.header({ sessionId: id("dddd1111"), projectHash, messages: [gemini.user("1", "in Gemini")] }),
    ),
    [`.claude/projects/a-b/${id("eeee1111")}.jsonl`]: [{ type: "summary", summary: "Nothing else" }],
    [`.claude/projects/a-b/${id("aaaa1111")}/subagents/agent-1.jsonl`]: "",
    ".claude/projects/a-b/agent-2.jsonl": [user("a subagent", { cwd: at("a b"), sessionId: "other" })],
    ".gemini/tmp/gem/settings.json": "{}",
  };
  for (const [age, [path, content]] of Object.entries(files).entries())
    utimesSync(write(at(path), content), age + 1, age + 1);
  const show = (args, cwd = "", env = {}) =>
    toolreel(["show", ...args], { cwd: at(cwd), env: { HOME: home, USERPROFILE: home, ...env } });
  return { at, show };
}

test.for([
  [id("aaaa1111"), "with a space"],
  ["AAAA2", "with a dash"],
  ["cccc", "in Codex"],
  ["dddd1111-0000", "in Gemini"],
  ["latest", "in Gemini"],
])("finds %s", ([session, prompt]) => {
  expect(machine().show([session])).toMatchObject({ status: 0, stdout: `❯ ${prompt}\n` });
});

test("finds a log that opens with a compaction, by its id and by its project", () => {
  const { at, show } = machine();
  const facts = { cwd: at("new"), sessionId: id("ffff1111") };
  write(at(".claude/projects/new/renamed.jsonl"), [
    { ...facts, type: "system", subtype: "compact_boundary", uuid: "c", parentUuid: null },
    user("A long summary. ".repeat(10_000), { ...facts, isCompactSummary: true }),
    user("resumed", facts),
  ]);
  expect(show(["ffff1111"]).stdout).toContain("❯ resumed");
  expect(show([], "new").stdout).toContain("❯ resumed");
});

test.for([
  ["a b", "with a space"],
  ["a b/src", "with a space"],
  ["a-b", "with a dash"],
  ["go/deep", "in Codex"],
  ["gem", "in Gemini"],
])("in %s, shows that project's newest session and says which", ([cwd, prompt]) => {
  const { stdout, stderr } = machine().show([], cwd);
  expect([stdout, stderr]).toEqual([
    `❯ ${prompt}\n`,
    expect.stringMatching(/newest session of this project is .*\.json/),
  ]);
});

test("a project without sessions points to latest", () => {
  expect(machine().show([], "new")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("`latest`"),
  });
});

test("an ambiguous prefix lists the candidates", () => {
  const { status, stderr } = machine().show(["aaaa"]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/matches 2 sessions:\n {2}aaaa2222.* with a dash\n.*\n {2}aaaa1111.* with a space\n/);
});

test("the agents' own variables move their folders, and --root replaces them all", () => {
  const { at, show } = machine();
  write(at("moved/projects/p/renamed.jsonl"), [user("moved", { sessionId: "ffff1111" })]);
  expect(show(["ffff"], "", { CLAUDE_CONFIG_DIR: at("moved") }).stdout).toBe("❯ moved\n");
  expect(show(["cccc"], "", { CODEX_HOME: at("new") }).status).toBe(1);
  expect(show(["latest", "--root", at(".claude"), "--root", at(".codex")]).stdout).toBe("❯ in Codex\n");
  expect(show(["cccc", "--root", at(".codex"), "--root", at(".codex/sessions")]).stdout).toBe("❯ in Codex\n");
  expect(show(["dddd", "--root", at(".claude")]).status).toBe(1);
  expect(show(["latest", "--root", "nowhere"]).stderr).toContain("--root nowhere: there is no such folder");
});

test("with no logs at all, says where it looked and what to try", () => {
  const { status, stderr } = toolreel(["show"]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/no sessions found.*\.claude.*\.codex.*\.gemini.*--root/s);
});
