import { expect, test } from "vitest";
import { assistant, call, result, user } from "../../test/support/claude.js";
import * as codex from "../../test/support/codex.js";
import { reportOf } from "../../test/support/report.js";
import { BROKEN, edited, ran, used } from "../../test/support/steps.js";
import { describeBreakages } from "./breakage-wording.js";

const after = (...steps) => reportOf([user("Go"), ...steps.flat(), assistant("Done")]);
const foundAfter = async (...steps) =>
  (await after(...steps)).breakages.map(({ kind, outcome }) => (outcome ? `${kind} ${outcome}` : kind));
const BROKE = ["regression unfixed", "failing_turn"];
const NEVER_PASSED = ["first_failure unfixed", "failing_turn"];

test("a regression has the last pass, the steps between, the failure, and the turn that ended on it", async () => {
  const { breakages, checks } = await reportOf(BROKEN);
  const lines = ["FAIL sum.test.js", "Expected: 3"];
  expect(breakages).toMatchObject([
    {
      kind: "regression",
      turn: 2,
      blockId: "fail",
      source: "inferred",
      lastPass: { turn: 1, blockId: "pass" },
      between: [{ text: "app/sum.js" }, { text: "npm install left-pad" }],
      lines,
      outcome: "unfixed",
    },
    { kind: "failing_turn", blockId: "fail", reply: { text: "All tests pass!" } },
  ]);
  expect(checks).toMatchObject([
    { blockId: "pass", command: "npm test", outcome: "passed", lines: [] },
    { blockId: "fail", command: "npm run test", outcome: "failed", lines },
  ]);
});

test.for([
  ["cd app; npm test", "fixed"],
  ["cd app && npm test -- sum", "superseded"],
  ["cargo test", "unfixed"],
])("after %s passes, it is %s", async ([command, outcome]) => {
  expect((await reportOf([...BROKEN, user("Fix it"), ...ran(command)])).breakages[0].outcome).toBe(outcome);
});

test("a narrower pass settles no wider failure, and a commit then is noted", async () => {
  const { breakages, summary } = await after(
    ran("bun test", "29 fail", 1),
    ran("bun test a.test.ts"),
    ran("git commit -am Sum", "[main abc1234] Sum"),
  );
  expect(breakages).toMatchObject([
    { kind: "first_failure", outcome: "superseded", committed: { hash: "abc1234" } },
    { kind: "failing_turn", command: "bun test" },
  ]);
  expect(summary.checks.map(({ outcome }) => outcome)).toEqual(["failed", "passed"]);
});

test("a wider pass settles a narrower failure, and is the pass that a narrower run broke", async () => {
  const [wide, narrow] = [() => ran("pytest"), () => ran("pytest a.py", "boom", 1)];
  expect(await foundAfter(narrow(), narrow(), wide())).toEqual(["first_failure fixed"]);
  expect(await foundAfter(wide(), narrow())).toEqual(BROKE);
  expect((await after(narrow(), wide(), ran("git commit -m x"))).breakages[0].committed).toBeUndefined();
});

test("a task is the command that it says it runs", async () => {
  const task = ran("bun run unit:test", "$ bun test src/\n1 fail", 1);
  expect(await foundAfter(task, ran("bun test src"))).toEqual(["first_failure fixed"]);
});

test("a run that could not start, or of stashed code, settles and breaks nothing", async () => {
  const fails = () => ran("npm test", "boom", 1);
  expect(await foundAfter(fails(), ran("npm test", "npm: command not found", 127))).toEqual(NEVER_PASSED);
  expect(await foundAfter(fails(), ran("git stash && npm test && git stash pop"))).toEqual(NEVER_PASSED);
  expect(await foundAfter(ran("npm test"), ran("git stash; npm test; git stash pop", "1 failed"))).toEqual([]);
});

test("a turn has not ended on a failure while it goes on, or if a run after a fix hid its outcome", async () => {
  const { breakages } = await reportOf([user("Go"), ...ran("pytest", "1 failed", 1)]);
  expect(breakages.map(({ kind }) => kind)).toEqual(["first_failure"]);
  expect(await foundAfter(ran("pytest", "boom", 1), edited("a"), ran("pytest | wc -l", "7"))).toEqual([
    "first_failure unfixed",
  ]);
});

test("a command in the background ends in a notification, a later call, or its output's file", async () => {
  const started = (command) =>
    ran(command, "Command running in background with ID: b1. Output is being written", 0, "start");
  const notified = (ending) =>
    user(
      `<task-notification><task-id>b1</task-id><summary>Background command "Test" ${ending}</summary></task-notification>`,
    );
  const [failed, completed] = ["failed with exit code 1", "completed (exit code 0)"];
  const polled = (output) =>
    used(
      "TaskOutput",
      { task_id: "b1" },
      `<retrieval_status>success</retrieval_status><task_id>b1</task_id><status>completed</status>\n<exit_code>0</exit_code><output>${output}</output>`,
    );
  const checksAfter = async (...steps) =>
    (await after(...steps)).checks.map(({ blockId, outcome, lines }) => [blockId, outcome, ...lines]);
  const read = used("Read", { file_path: "/tmp/tasks/b1.output" }, "     1→FAIL a.test.js");

  expect(await checksAfter(started("npm test"))).toEqual([["start", "unknown"]]);
  expect(await checksAfter(started("npm test"), notified(completed))).toEqual([["start", "passed"]]);
  expect(await checksAfter(started("npm test"), notified(failed), read)).toEqual([
    ["start", "failed", "FAIL a.test.js"],
  ]);
  expect(await checksAfter(started("tsc | tail"), notified(completed))).toEqual([["start", "unknown"]]);
  expect(await checksAfter(started("./go | tail"), notified(completed), polled("1 failed"))).toEqual([
    ["start", "failed", "1 failed"],
  ]);
  // The end of an older run is stale news.
  expect(await foundAfter(started("npm test"), ran("npm test"), notified(failed))).toEqual(["first_failure fixed"]);
});

test("Codex's slow command fails in the call that started it", async () => {
  const { checks } = await reportOf([
    codex.meta(),
    codex.message("user", "Go"),
    codex.call("start", "exec_command", { cmd: "cargo test" }),
    codex.output("start", "Process running with session ID 7\nOutput:\n"),
    codex.call("poll", "write_stdin", { session_id: 7 }),
    codex.output("poll", "Process exited with code 101\nOutput:\ntest sum ... FAILED"),
  ]);
  expect(checks).toMatchObject([{ blockId: "start", outcome: "failed", lines: ["test sum ... FAILED"] }]);
});

test("a formatter settles a failure of formatting, and no other", async () => {
  const found = await foundAfter(ran("gofmt -l .", "a.go"), ran("go vet", "boom", 1), ran("gofmt -w a.go"));
  expect(found).toEqual(["first_failure fixed", ...NEVER_PASSED]);
});

test("a count that comes first shares its line with what failed", async () => {
  const report = await reportOf([user("Go"), ...ran("golangci-lint run | tail -2", "1 issues:\n* goconst: 1")]);
  expect(describeBreakages(report).items[0].details[0].text).toBe("1 issues · * goconst: 1");
});

test("an edit between two runs is named from the session's folder, wherever its call stood", async () => {
  const edit = [call("edit", "Edit", { file_path: "sum.js" }, { cwd: "/project/app" }), result("edit")];
  const { breakages } = await after(ran("pytest"), edit, ran("pytest", "boom", 1));
  expect(breakages[0].between).toMatchObject([{ type: "edit", text: "app/sum.js" }]);
});

test("a commit that shows neither hash nor subject is still named", async () => {
  const report = await after(ran("pytest", "boom", 1), ran("git commit -q --amend --no-edit"));
  const texts = describeBreakages(report).items[0].details.map(({ text }) => text);
  expect(texts).toContain("committed before it passed: no hash shown");
});
