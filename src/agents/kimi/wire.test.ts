import { join } from "node:path";
import { expect, test } from "vitest";
import { callsWithContents } from "../../../test/support/cline.js";
import { folderWith } from "../../../test/support/files.js";
import { call, cli, FOLDER, header, message, record, result, text, used, user } from "../../../test/support/kimi.js";
import { read } from "../../../test/support/read.js";

test.for([
  ["out\nCommand failed with exit code: 3.", true, { status: "error", exitCode: 3, output: "out" }],
  ["Command failed with exit code: 3.", false, { status: "ok", exitCode: 0 }],
  ["task_id: bash-1\npid: 2", false, { status: "ok", inBackground: true, taskId: "bash-1" }],
  ['Tool "Bash" was not run because the user rejected the approval request.', true, { status: "denied" }],
  ["out\nInterrupted by user", true, { status: "cancelled" }],
])("a command that gives %j", async ([output, isError, outcome]) => {
  const { calls } = await read([call("a", "Bash", { command: "x" }), result("a", output, { isError })]);
  expect(calls).toMatchObject([outcome]);
});

test("only what the user typed is a prompt or a command, and an undo points to it", async () => {
  const { prompts, ofKind } = await read([
    user("One"),
    user("Two"),
    user("Do as follows", { kind: "skill_activation", trigger: "user-slash", skillName: "tidy", skillArgs: "src" }),
    user("<bash-input>\nls &amp;&amp; pwd\n</bash-input>", { kind: "shell_command", phase: "input" }),
    user("A task ended", { kind: "task" }),
    record("context.undo", { count: 2 }),
  ]);
  expect(prompts).toEqual(["One", "Two"]);
  expect(ofKind("command").map(({ text }) => text)).toEqual(["/skill:tidy src", "!ls && pwd"]);
  expect(ofKind("rewind")).toMatchObject([{ targetTurn: 2 }]);
});

test("tokens go by the request's model, not by the user's name for it", async () => {
  const { usage } = await read([
    record("llm.request", { model: "kimi-k2.5", modelAlias: "mine" }),
    used(5, 1, { model: "mine" }),
  ]);
  expect(usage).toMatchObject([{ model: "kimi-k2.5", inputTokens: 5 }]);
});

test("a long id that only counts up differs between sessions", async () => {
  const idOfCall = async () => {
    const { calls } = await read([
      call("AskUserQuestion_3", "AskUserQuestion", {}),
      result("AskUserQuestion_3", "Yes"),
    ]);
    expect(calls).toMatchObject([{ status: "ok" }]);
    return calls[0].id;
  };
  expect(await idOfCall()).not.toBe(await idOfCall());
});

test("a resumed subagent's work goes to the call that resumed it, and one that no call names is kept", async () => {
  const [main, subagent] = [[header()], [header()]];
  for (const id of ["a", "b"]) {
    main.push(call(id, "Agent", { description: "Look" }));
    subagent.push(text(`for ${id}`));
    main.push(result(id, "agent_id: agent-0\nstatus: completed\n\n[summary]\nLooked"));
  }
  const logs = { main, "agent-0": subagent, "agent-1": [header(), text("lost")] };
  const folder = folderWith(
    Object.fromEntries(Object.entries(logs).map(([agent, log]) => [`${FOLDER}/agents/${agent}/wire.jsonl`, log])),
  );
  const { ofKind, calls } = await read(join(folder, FOLDER, "agents/main/wire.jsonl"));
  expect(ofKind("text").map(({ text, parentId }) => `${parentId}: ${text}`)).toEqual([
    "a: for a",
    "b: for b",
    "agent-1: lost",
  ]);
  expect(calls[0].output).toBe("Looked");
});

test("a session that was taken over from Kimi CLI has its calls", async () => {
  const toolCalls = [{ id: "a", function: { name: "Shell", arguments: '{"command":"x"}' } }];
  const { calls } = await read([
    message("assistant", "", { toolCalls }),
    message("tool", "<system>ERROR: Command failed</system>", { toolCallId: "a" }),
  ]);
  expect(calls).toMatchObject([{ input: { command: "x" }, status: "error" }]);
});

test("Kimi CLI's arguments are joined around a subagent's events", async () => {
  const { calls, usage } = await read([
    cli.call("a", "Agent", { description: "Look" }),
    cli.call("b", "Shell", '{"command":'),
    cli.below("a", cli.used(5, 1)),
    cli.sent("ToolCallPart", { arguments_part: '"x"}' }),
    cli.result("b", "out", "Command failed with exit code: 2.", true),
  ]);
  expect(calls[1]).toMatchObject({ input: { command: "x" }, exitCode: 2, output: "out" });
  expect(usage).toMatchObject([{ parentId: "a", inputTokens: 5 }]);
});

test("the calls of a step that Kimi CLI's user interrupted are cancelled, with their subagent's", async () => {
  const { calls } = await read([
    cli.call("a", "Task", { description: "Look" }),
    cli.below("a", cli.call("b", "Shell", { command: "x" })),
    cli.sent("StepInterrupted", {}),
    cli.user("Stop"),
    cli.call("c", "Shell", { command: "y" }),
    cli.user("After a crash"),
  ]);
  expect(calls.map(({ status }) => status)).toEqual(["cancelled", "cancelled", "unanswered"]);
});

test.for([
  ["Total lines in file: 2.", true],
  ["Total lines in file: 3.", false],
  ["2 lines read from file starting from line 1. End of file reached.", true],
  ["2 lines read from file starting from line 1.", false],
])("a read with the note %j", async ([note, reachesEnd]) => {
  const [{ reads }] = await callsWithContents([
    cli.call("a", "ReadFile", { path: "f" }),
    cli.result("a", "     1\ta\n     2\tb\n", note),
  ]);
  expect(reads).toMatchObject([{ text: "a\nb\n", reachesEnd }]);
});

test("a task without a status is not done", async () => {
  const todos = [{ title: "One" }, { title: "Two", status: "In Progress" }, { title: "Three", status: "Done" }];
  const { calls } = await read([call("a", "TodoList", { todos }), result("a", "Updated")]);
  expect(calls[0].actions[0].todos.map(({ status }) => status)).toEqual([undefined, "in_progress", "done"]);
});
