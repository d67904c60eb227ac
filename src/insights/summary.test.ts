import { expect, test } from "vitest";
import { assistant, call, failure, result, user } from "../../test/support/claude.js";
import * as codex from "../../test/support/codex.js";
import { reportOf } from "../../test/support/report.js";
import { edited, ran, used } from "../../test/support/steps.js";
import { describeSummary } from "./summary-wording.js";

const summaryOf = async (...records) => (await reportOf(records.flat())).summary;
const patch = { filePath: "/project/a.ts", structuredPatch: [{ lines: ["-a", "+b", "+c"] }] };

test("it has what was asked, the branch, the files, and each check's last result", async () => {
  const summary = await summaryOf(
    user("Mend the sum", { gitBranch: "sums" }),
    ran("npm run lint", "boom", 1),
    ran("npm run lint"),
    ran("npm test -- a"),
    ran("npm test"),
    [call("edit", "Edit", { file_path: patch.filePath }), result("edit", "Done", { toolUseResult: patch })],
    edited("b.ts"),
    ran("tsc | wc -l", "3"),
    user("Thanks"),
  );
  expect(summary).toMatchObject({
    asked: { text: "Mend the sum" },
    turns: 2,
    branch: "sums",
    files: [
      { path: "a.ts", added: 2, removed: 1 },
      { path: "b.ts", added: undefined },
    ],
    checks: [
      { command: "npm test", outcome: "passed", editsAfter: 2 },
      { command: "npm run lint", outcome: "passed" },
      { command: "tsc", outcome: "unknown", editsAfter: 0 },
    ],
  });
});

test.for([
  ["git commit -am 'Sum'", "[main abc1234] Sum", 0, [{ hash: "abc1234", subject: "Sum" }]],
  ["git commit -m Sum && git push", "[main (root-commit) abc1234] Sum\nrejected", 1, [{ hash: "abc1234" }]],
  ["git commit -qm Sum && git log --oneline -2", "abc1234 Sum\ndef5678 Older", 0, [{ hash: "abc1234" }]],
  ["git commit -q -F - <<'EOF'\nSum\n\nWhy\nEOF", "", 0, [{ hash: undefined, subject: "Sum" }]],
  ["git commit -m \"$(cat <<'EOF'\nSum\nEOF\n)\"", "ok", 0, [{ subject: "Sum" }]],
  ["git commit -m Sum | tail", "nothing to commit, working tree clean", 0, []],
  ["git commit -m Sum", "hook failed", 1, []],
  ["cd /tmp/x && git init && git commit -m Sum", "[main abc1234] Sum", 0, []],
  ["echo git commit", "git commit", 0, []],
])("the commits of %j", async ([command, output, code, commits]) => {
  expect((await summaryOf(user("Go"), ran(command, output, code))).commits).toMatchObject(commits);
});

test("many failing checks do not fill the screen", async () => {
  const runs = Array.from({ length: 20 }, (_, at) => ran(`pytest test_${at}.py`, "1 failed", 1));
  const { items } = describeSummary(await summaryOf(user("Go"), ...runs));
  expect(items.filter(({ text }) => text.includes("✗"))).toHaveLength(8);
  expect(items.find(({ text }) => text.includes("and 12 more, 12 failing")).details).toHaveLength(12);
});

test("open todos are those of the latest list, or of all changes to it", async () => {
  const open = async (...records) => (await summaryOf(...records)).todos.map(({ text, status }) => `${text} ${status}`);
  const list = (...statuses) =>
    used("TodoWrite", { todos: statuses.map((status, at) => ({ content: `Step ${at}`, status })) });
  const created = (id) => used("TaskCreate", { subject: `Task ${id}` }, `Task #${id} created successfully`);
  const updated = (taskId, status) => used("TaskUpdate", { taskId, status });
  expect(await open(user("Go"), list("pending", "pending", "pending"), list("completed", "in_progress"))).toEqual([
    "Step 1 in_progress",
  ]);
  expect(await open(user("Go"), list("pending"), list())).toEqual([]);
  expect(await open(user("Go"), ...[1, 2, 3].map(created), updated("1", "completed"), updated("3", "deleted"))).toEqual(
    ["Task 2 pending"],
  );
  const plan = codex.call("plan", "update_plan", { plan: [{ step: "Test", status: "pending" }] });
  expect(await open(codex.meta(), plan, codex.output("plan", "Plan updated"))).toEqual(["Test pending"]);
});

test.for([
  ["reply", [assistant("Done")]],
  ["unanswered", []],
  ["working", [call("a")]],
  ["question", [call("a", "AskUserQuestion", {})]],
  ["interrupted", [call("a"), failure("a", "The user doesn't want to proceed with this tool use.")]],
  ["error", [assistant("Overloaded", { isApiErrorMessage: true })]],
])("a session can end as %s", async ([kind, records]) => {
  expect((await summaryOf(user("Go"), records)).ending.kind).toBe(kind);
});

test("a file is counted once, whether its path was relative or absolute", async () => {
  const edit = (id, file_path) => [call(id, "Edit", { file_path }, { cwd: undefined }), result(id)];
  const { files } = await summaryOf(user("Go"), edit("one", "a.ts"), edit("two", "/project/a.ts"));
  expect(files).toMatchObject([{ path: "a.ts", edits: 2 }]);
});
