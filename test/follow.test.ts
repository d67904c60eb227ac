import { appendFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { assistant, call, progress, queue, result, sidechain, user } from "./support/claude.js";
import { parseLines, start, toolreel } from "./support/cli.js";
import * as codex from "./support/codex.js";
import { jsonl, logFile, write } from "./support/files.js";
import * as gemini from "./support/gemini.js";
import { lines } from "./support/read.js";

const append = (path, ...records) => appendFileSync(path, jsonl(records));

test("prints a growing log once, through half-written lines and characters", async () => {
  const path = logFile("");
  const running = start(["show", path, "--follow"]);
  append(path, user("Go"));
  await running.prints("❯ Go\n");
  const line = Buffer.from(jsonl([assistant("修好了")]));
  const middle = line.indexOf("好") + 1;
  appendFileSync(path, line.subarray(0, middle));
  await setTimeout(200);
  appendFileSync(path, line.subarray(middle, -1));
  await running.prints("● 修好了\n");
  appendFileSync(path, "\n");
  append(path, call("a"), result("a"));
  await running.prints("└ done\n");
  expect(await running.interrupt()).toBe(0);
  expect([running.stdout, running.stderr]).toEqual([toolreel(["show", path]).stdout, ""]);
});

test("stops waiting for an open call, and repeats its line for the result", async () => {
  const path = logFile([call("a"), progress("a", { type: "bash_progress", output: "50%" }), assistant("Meanwhile")]);
  const running = start(["show", path, "--follow"]);
  await running.prints("● Meanwhile\n");
  append(path, result("a"));
  await running.prints("└ done\n");
  expect(running.stdout).toBe(lines("● Bash(a)", "  └ 50%", "", "● Meanwhile", "", "● Bash(a)", "  └ done"));
});

test("picks up a subagent's file as it appears and grows", async () => {
  const path = logFile([call("task", "Agent", { prompt: "Look" })]);
  const running = start(["show", path, "--follow", "--tools", "full"]);
  await running.prints("● Agent(…)\n");
  const [brief, first, last] = sidechain([user("Look"), assistant("One"), assistant("Two")], { agentId: "x" });
  const file = write(join(dirname(path), "session/subagents/agent-x.jsonl"), [brief, first]);
  await running.prints("● One\n");
  append(file, last);
  append(path, result("task", "Report", { toolUseResult: { agentId: "x" } }));
  await running.prints("└ Report\n");
  expect(running.stdout).toBe(lines("● Agent(…)", "    prompt: Look", "    ● One", "", "    ● Two", "  └ Report"));
});

const chat = (...messages) => JSON.stringify(gemini.header({ lastUpdated: messages.length, messages }), null, 2);
const [one, two] = [user("One"), user("Two")];

test.for([
  ["renamed over", jsonl([one]), jsonl([one, two]), (path, text) => renameSync(write(`${path}.new`, text), path)],
  ["cut shorter", jsonl([one, { type: "mode", mode: "x".repeat(999) }]), jsonl([two]), writeFileSync],
  [
    "rewritten in place",
    chat(gemini.user("1", "One")),
    chat(gemini.user("1", "One"), gemini.user("2", "Two")),
    writeFileSync,
  ],
  [
    "deleted and made again, without ids",
    jsonl([codex.meta(), codex.message("user", "One")]),
    jsonl([codex.meta(), codex.message("user", "One"), codex.message("user", "Two")]),
    async (path, text) => {
      rmSync(path);
      await setTimeout(100);
      writeFileSync(path, text);
    },
  ],
])("follows a file that is %s, and repeats nothing", async ([, before, after, replace]) => {
  const path = logFile(before);
  const running = start(["show", path, "--follow"]);
  await running.prints("❯ One\n");
  await replace(path, after);
  await running.prints("❯ Two\n");
  expect([running.stdout, running.stderr]).toEqual([lines("❯ One", "", "❯ Two"), ""]);
});

test("a Gemini message that gains calls and results adds only those", async () => {
  const version = (body) => gemini.reply("1", "Looking", { toolCalls: [gemini.call("a", body)] });
  const path = logFile([gemini.header(), gemini.reply("1", "Looking")]);
  const running = start(["show", path, "--follow"]);
  await running.prints("● Looking\n");
  append(path, version(), version({ output: "Output: fine" }));
  await running.prints("└ fine\n");
  expect(running.stdout).toBe(lines("● Looking", "● run_shell_command(a)", "  └ fine"));
});

test("--json gives a call once it ends, or as running when stopped", async () => {
  const path = logFile([call("a"), call("b"), assistant("Meanwhile")]);
  const running = start(["show", path, "--follow", "--json"]);
  await running.prints("Meanwhile");
  append(path, result("a"));
  await running.prints('"ok"');
  await running.interrupt();
  expect(parseLines(running.stdout)).toMatchObject([
    { kind: "text" },
    { id: "a", status: "ok" },
    { id: "b", status: "running" },
  ]);
});

test("follows standard input, and stops on Ctrl-C while it is silent", async () => {
  const running = start(["show", "-", "--follow"]);
  running.child.stdin.write(jsonl([call("a")]));
  await running.prints("● Bash(a)\n");
  expect(await running.interrupt()).toBe(0);
});

test("refuses to follow what is no log", () => {
  expect(toolreel(["show", logFile('{"name":"x"}\n'), "--follow"]).status).toBe(1);
});

test("a result that is written a moment before its call still lands under it", async () => {
  const path = logFile([user("Go"), result("a")]);
  const running = start(["show", path, "--follow"]);
  await running.prints("❯ Go\n");
  append(path, call("a"));
  await running.prints("└ done\n");
  expect(running.stdout).toBe(lines("❯ Go", "", "● Bash(a)", "  └ done"));
});

test("what a reader still holds back is printed on Ctrl-C", async () => {
  const running = start(["show", logFile([user("Go"), queue("enqueue", "Also"), queue("remove")]), "--follow"]);
  await running.prints("❯ Go\n");
  await running.interrupt();
  expect(running.stdout).toBe(lines("❯ Go", "", "❯ Also"));
});
