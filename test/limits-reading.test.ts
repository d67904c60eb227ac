import { expect, test } from "vitest";
import { assistant, call, result, user } from "./support/claude.js";
import { toolreel } from "./support/cli.js";
import { logFile } from "./support/files.js";
import { homeWith, inSession, logOf } from "./support/library.js";

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=64" };
const ADVICE =
  "needs more than the 64 MB of memory that Node allows. Allow more with NODE_OPTIONS=--max-old-space-size=";
const capped = (...args) => toolreel(args, { env: CAPPED });

const saved = "<persisted-output>\nFull output saved to: /gone/big.txt\n</persisted-output>";

test.for([
  ["a long text", [call("a"), result("a", "x".repeat(2e7))], {}],
  ["many values", [call("a", "Bash", { list: Array(1.5e6).fill({}) })], {}],
  ["many lines", [call("a", "Write", { file_path: "/a", content: "a\n".repeat(1e6) })], {}],
  ["a saved output", [call("a"), result("a", saved)], { "session/tool-results/big.txt": "x".repeat(2e7) }],
])("what the heap cannot hold is refused: %s", ([, records, others]) => {
  expect(capped("show", logFile([user("Before"), ...records], others), "--tools", "full")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(ADVICE),
  });
});

test("a session longer than the heap is shown, and its export is refused", () => {
  const path = logFile(Array.from({ length: 800 }, (_, n) => assistant(`${n} ${"word ".repeat(20_000)}`)));
  expect(capped("show", path, "--errors").status).toBe(0);
  expect(capped("export", path, "-o", `${path}.md`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`cannot read ${path}: it ${ADVICE}`),
  });
});

test("the index goes on without a log that it has no room for, and reads it once it has", () => {
  const { env, json } = homeWith({
    [logOf("a")]: inSession("a", [user("Small")]),
    [logOf("b")]: inSession("b", [user("Large"), call("a"), result("a", "x".repeat(6e6))]),
  });
  expect(toolreel(["list"], { env: { ...env, ...CAPPED } })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Small"),
    stderr: expect.stringContaining(ADVICE),
  });
  expect(json("list")).toHaveLength(2);
});

test("subagents can nest more deeply than the call stack", () => {
  const nested = Array.from({ length: 20_000 }, (_, n) => ({
    type: "assistant",
    parent_tool_use_id: n > 0 ? `t${n - 1}` : null,
    message: { content: [{ type: "tool_use", id: `t${n}`, name: "Task", input: { description: `level ${n}` } }] },
  }));
  const { status, stdout } = toolreel(["show", logFile(nested), "--tools", "full"]);
  expect([status, stdout.includes("level 19999")]).toEqual([0, true]);
});
