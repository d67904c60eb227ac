import { expect, test } from "vitest";
import {
  call,
  encoded,
  exited,
  input,
  message,
  numbered,
  reply,
  result,
  system,
} from "../../../test/support/antigravity.js";
import { read, unknownTypesIn } from "../../../test/support/read.js";

const run = (command) => call("run_command", encoded({ CommandLine: command }));
const callOf = async (...steps) => (await read(numbered(...steps))).calls[0];

test.for([
  [result(exited(0, "  out")), { status: "ok", exitCode: 0, output: "  out", endTime: "2026-06-01T12:30:00.000Z" }],
  [result("The command failed with exit code: 2\n\tStdout:\n\ta\n\tStderr:\n\tb\n"), { exitCode: 2, output: "a\nb" }],
  [result("Something new"), { status: "ok", exitUnknown: true }],
  [result("Encountered error in step execution: no shell"), { status: "error" }],
  [result("", { status: "ERROR", error: "user denied permission" }), { status: "denied" }],
  [system("ERROR_MESSAGE", "Error invalid tool call: bad"), { status: "error" }],
  [system("ERROR_MESSAGE", "Error: overloaded"), { status: "unanswered" }],
])("how a command ended (%#)", async ([step, outcome]) => {
  expect(await callOf(run("false"), step)).toMatchObject({ input: { CommandLine: "false" }, ...outcome });
});

test("a result finds its call when it is written first, and when an earlier call has none", async () => {
  const [prompt, lost, , second, answer, last] = numbered(
    input("Go"),
    run("a"),
    {},
    run("b"),
    result(exited(1, "")),
    reply("End"),
  );
  const { calls } = await read([prompt, lost, answer, second, last]);
  expect(calls.map(({ status }) => status)).toEqual(["unanswered", "error"]);
});

test("a prompt with an earlier number is a rewind", async () => {
  const steps = numbered(input("One"), reply("1"), input("Two"), reply("2"));
  const { blocks } = await read([...steps, { ...input("Instead"), step_index: 2 }, { ...reply("3"), step_index: 3 }]);
  expect(blocks.filter(({ kind }) => kind !== "context").slice(4)).toMatchObject([
    { kind: "rewind", targetTurn: 2 },
    { text: "Instead" },
    { text: "3" },
  ]);
});

test("a command in the background fails its check when its message comes", async () => {
  const started = result("Tool is running as a background task with task id: s/task-1\n", { status: "RUNNING" });
  const ended = message(
    "s/task-1",
    `Task id "s/task-1" finished with result:\n${exited(1, "1 failed")}\nLog: file:///x`,
  );
  const { calls, ofKind } = await read(numbered(run("npm test"), started, ended));
  expect(calls).toMatchObject([{ inBackground: true, taskId: "s/task-1" }]);
  expect(ofKind("notice")).toMatchObject([{ level: "error", detail: "1 failed", checks: [{ outcome: "failed" }] }]);
});

test("a change has the recorded diff, and never a text that was cut", async () => {
  const edit = call("replace_file_content", { TargetFile: "/f", TargetContent: "a", ReplacementContent: "b" });
  const diff = "@@ -1,1 +1,1 @@\n-a\n+b\n";
  const cut = call("write_to_file", { TargetFile: '"/f"', CodeContent: '"start\\u00\n<truncated 9 bytes>' });
  expect((await callOf(edit, result(`Made.\n[diff_block_start]\n${diff}[diff_block_end]`))).changes[0].diff).toBe(diff);
  const written = await callOf(cut, result("Created file"));
  expect(written.input.CodeContent).toBe("start\n<truncated 9 bytes>");
  expect(written.changes).toEqual([{ path: "/f", action: "create" }]);
});

test("arguments that were never encoded stay texts", async () => {
  expect((await callOf(call("search_web", { query: "1984" }))).input).toEqual({ query: "1984" });
});

test("the first checkpoint names the session, and only later ones are compactions", async () => {
  const checkpoint = (count) => system("CHECKPOINT", `{{ CHECKPOINT ${count} }}\n# USER Objective:\nTitle ${count}\n`);
  const { session, ofKind } = await read(numbered(input("Go"), checkpoint(0), checkpoint(1)));
  expect([session.title, ofKind("compaction").length]).toEqual(["Title 0", 1]);
});

test("newer versions count tokens, with the effort in the model's name", async () => {
  const counts = { model: "gemini-3-pro-high", input_tokens: 5, cache_read_tokens: 90, output_tokens: 2 };
  const { usage } = await read(numbered(reply("A", counts), reply("B")));
  expect(usage).toMatchObject([{ model: "gemini-3-pro", inputTokens: 5, cacheReadTokens: 90, outputTokens: 2 }]);
});

test("a result without its call or its times is reported only if its type is new", async () => {
  const alone = (type) => result("", { type, content: "Found" });
  const steps = numbered(input("Go"), alone("VIEW_FILE"), alone("GREP_SEARCH"), alone("DREAM"));
  expect(await unknownTypesIn(steps)).toEqual({ DREAM: 1 });
});
