import { rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { sidechain, user } from "../../test/support/claude.js";
import { at, idAt, meta, rolloutPath, spawnedBy } from "../../test/support/codex.js";
import { asked, chat, DATABASE, writeEditor } from "../../test/support/cursor.js";
import { folderWith, write } from "../../test/support/files.js";
import { header } from "../../test/support/gemini.js";
import { changedAmong, findLogs } from "./discovery.js";

test("a store that cannot be read has not changed, but one that is gone has", () => {
  const root = folderWith();
  const store = join(root, DATABASE);
  writeEditor(store, chat("a", [asked("Fix it")]));
  const known = findLogs([root]).map(({ path, revision }) => [path, revision]);
  write(store, "SQLite format 3\0".padEnd(4096, "x"));
  expect(changedAmong(known)).toEqual([]);
  rmSync(store);
  expect(changedAmong(known)).toEqual([`${store}#a`]);
});

describe("a log that is given as a root brings the rest of its session, and no other", () => {
  const subagentOf = (sessionId) => sidechain([user("Look")], { sessionId, agentId: "a" });
  const [thread, child, stranger] = [idAt(0), idAt(1), idAt(2)];
  const [id, otherId] = ["a", "b"].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
  const chats = ".gemini/tmp/project/chats";
  test.for([
    [
      "Claude Code",
      { "p/one.jsonl": [user("Go")], "p/one/subagents/agent-a.jsonl": subagentOf("session") },
      { "p/two.jsonl": [user("Go")], "p/two/subagents/agent-b.jsonl": subagentOf("two") },
    ],
    [
      "older Claude Code",
      { "p/copy.jsonl": [{ type: "summary", summary: "Hi" }, user("Go")], "p/agent-a.jsonl": subagentOf("session") },
      { "p/agent-b.jsonl": subagentOf("two") },
    ],
    [
      "Codex",
      { [rolloutPath(thread)]: at(0, meta(thread)), [rolloutPath(child)]: at(1, meta(child, spawnedBy(thread))) },
      { [rolloutPath(stranger)]: at(2, meta(stranger)) },
    ],
    [
      "Gemini CLI",
      {
        [`${chats}/session-2026-01-02T03-00-aaaaaaaa.jsonl`]: [header({ sessionId: id })],
        [`${chats}/session-2026-01-02T04-00-aaaaaaaa.jsonl`]: [header({ sessionId: id })],
        [`${chats}/${id}/helper.jsonl`]: [header({ kind: "subagent" })],
      },
      { [`${chats}/${otherId}/helper.jsonl`]: [header({ kind: "subagent" })] },
    ],
  ])("%s", ([, own, others]) => {
    const folder = folderWith({ ...own, ...others });
    const log = join(folder, Object.keys(own)[0]);
    const found = (...roots) => findLogs(roots).map(({ path }) => relative(folder, path));
    expect(found(log).sort()).toEqual(Object.keys(own).sort());
    expect(found(log, dirname(log)).sort()).toEqual(found(dirname(log)).sort());
  });
});
