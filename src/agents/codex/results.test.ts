import { describe, expect, test } from "vitest";
import {
  call,
  completed,
  customCall,
  event,
  exited,
  message,
  meta,
  output,
  stillRunning,
} from "../../../test/support/codex.js";
import { responses } from "../../../test/support/model/responses.js";
import { lines, read, textOf, unknownTypesIn } from "../../../test/support/read.js";
import { har } from "../../../test/support/traffic.js";
import { renderTranscript } from "../../index.js";
import { Assembler } from "../../transcript/assembler.js";
import { hasFailed } from "../../transcript/blocks.js";
import { createReader } from "./session-reader.js";

const poll = (id, process = 7) => call(id, "write_stdin", { session_id: process, chars: "" });
const commandEnd = (id, code, text = "") =>
  event("exec_command_end", { call_id: id, process_id: "7", command: [id], exit_code: code, aggregated_output: text });
const ran = (command, code, fields) =>
  completed("CommandExecution", { id: "exec-1", command: ["sh", "-c", command], exit_code: code, ...fields });
const printed = (...values) => [
  { text: "Script completed\nWall time 0.2 seconds\nOutput:\n" },
  ...values.map((value) => ({ text: typeof value === "string" ? value : JSON.stringify(value) })),
];
const failedIn = (blocks) => blocks.filter(hasFailed).map(({ id }) => id);

describe("one output", () => {
  const fake = exited(0, "fine");
  test.for([
    ["after a command", `Command: /bin/zsh -lc 'make'\n${exited(2, "boom")}`, { exitCode: 2, output: "boom" }],
    ["after a command that has a header in it", `Command: sh -c "cat <<E\n${fake}\nE"\n${exited(2)}`, { exitCode: 2 }],
    ["after unbalanced quotes", `Command: sh -c 'echo REDACTED\n${exited(2, "boom")}`, { exitCode: 2 }],
    ["with a new line", "Sandbox: none\nExit code: 3\nWall time: 1 seconds\nOutput:\nboom", { exitCode: 3 }],
    ["with a field in lower case", `cwd: /srv/${"a".repeat(300)}\n${exited(2, "boom")}`, { exitCode: 2 }],
    ["with CRLF", "Exit code: 3\r\nWall time: 1 seconds\r\nOutput:\r\nboom", { exitCode: 3, output: "boom" }],
    ["before a printed header", exited(1, fake), { exitCode: 1, output: fake }],
    ["that is cut", exited(1, "Total output lines: 9\n\nboom"), { output: "boom" }],
    [
      "from the sandbox",
      'exec_command failed: SandboxDenied { output: ExecToolCallOutput { exit_code: 128, aggregated_output: StreamOutput { text: "no\\n", truncated_after_lines: None } } }',
      { exitCode: 128, output: "no\n" },
    ],
  ])("fails under a header %s", async ([, text, expected]) => {
    const log = [meta(), call("a"), output("a", text)];
    expect((await read(log)).calls).toMatchObject([{ status: "error", result: text, ...expected }]);
    expect(await unknownTypesIn(log)).toEqual({});
  });

  test.for([
    "all done",
    `some text\n${exited(0)}`,
    "Chunk ID: 1\nProcess left with 1\nOutput:\nProcess exited with code 0",
    '{"stdout":"x","rc":1}',
  ])("of the unknown shape %j has no exit code and no mark of success, and is reported", async (text) => {
    const log = [meta(), call("a"), output("a", text)];
    const { calls, blocks } = await read(log);
    expect([calls[0].status, calls[0].exitCode, calls[0].exitUnknown]).toEqual(["ok", undefined, true]);
    expect(await textOf(log)).toContain("\n  ? ");
    expect(renderTranscript(blocks, { color: true })).not.toContain("\x1b[32m");
    expect(await unknownTypesIn(log)).toEqual({ "output of exec_command": 1 });
  });

  test.for([
    JSON.stringify({ output: "boom", metadata: { exit_code: 2 } }, null, 2),
    JSON.stringify({ exit_code: 2, output: "boom" }),
    { exit_code: 2, output: "boom" },
  ])("fails by the code in %j", async (logged) => {
    const { calls } = await read([meta(), call("a"), output("a", logged)]);
    expect(calls).toMatchObject([{ status: "error", exitCode: 2, result: "boom" }]);
  });

  test("what a file or a server says is no header", async () => {
    const log = [
      meta(),
      call("a", "read_file"),
      output("a", exited(1)),
      call("b", "mcp__x__y"),
      output("b", exited(1)),
    ];
    expect(failedIn((await read(log)).blocks)).toEqual([]);
  });

  test("a server's error is a failure", async () => {
    const end = event("mcp_tool_call_end", { call_id: "a", result: { Ok: { isError: true, content: [] } } });
    expect(failedIn((await read([meta(), call("a", "mcp__x__y"), end, output("a", "No")])).blocks)).toEqual(["a"]);
  });
});

describe("a slow command fails once, in the call that started it", () => {
  const start = [call("a"), output("a", stillRunning(7, "one\n"))];
  const waits = [poll("p"), output("p", stillRunning(7))];
  const [lastPoll, lastOutput, end] = [poll("q"), output("q", exited(2, "two\n")), commandEnd("a", 2, "one\ntwo\n")];

  test.for([
    ["a poll", [...start, ...waits, lastPoll, lastOutput]],
    ["an event", [...start, message("assistant", "Meanwhile"), end]],
    ["an event in a later turn", [...start, event("task_complete"), event("task_started"), end]],
    ["an event and a poll", [...start, ...waits, lastPoll, end, lastOutput]],
    ["a poll and an event", [...start, lastPoll, lastOutput, end]],
    ["an event before its output", [start[0], end, start[1], lastPoll, lastOutput]],
    ["an event after an output of no known shape", [start[0], output("a", "?"), end]],
    ["an event long after such an output", [start[0], output("a", "?"), message("assistant", "Meanwhile"), end]],
  ])("by %s", async ([, records]) => {
    const { blocks, calls } = await read([meta(), ...records]);
    expect(failedIn(blocks)).toEqual(["a"]);
    expect(calls[0]).toMatchObject({ exitCode: 2, output: "one\ntwo\n" });
    expect(calls[0].exitUnknown ?? calls[0].inBackground).toBeUndefined();
  });

  test("and its poll says so", async () => {
    expect(await textOf([meta(), ...start, lastPoll, lastOutput])).toContain("└ The command exited with code 2\n");
  });

  test("unless it never ends", async () => {
    const log = [meta(), ...start, ...waits];
    expect((await read(log)).calls[0]).toMatchObject({ status: "ok", inBackground: true, exitUnknown: true });
    expect(await unknownTypesIn(log)).toEqual({});
  });

  test("also in recorded traffic", async () => {
    const sent = [message("user", "Go"), ...start, lastPoll, lastOutput].map(({ payload }) => payload);
    const exchange = { api: responses, path: "/v1/responses", body: { input: sent }, reply: { text: "Done" } };
    expect(failedIn((await read([har([exchange])])).blocks)).toEqual(["a"]);
  });

  test.for([
    ["its poll", [lastPoll, end, lastOutput], "q"],
    ["a notice", [end, lastPoll, lastOutput], "a-end"],
  ])("or in %s, if a live log had to give that call's result", ([, rest, failed]) => {
    const blocks = [];
    const assembler = new Assembler({ added: (block) => blocks.push(block) });
    const reader = createReader({ emit: assembler.push, unknown() {} });
    for (const record of [meta(), ...start]) reader.read(record);
    reader.pause();
    expect(blocks).toMatchObject([{ status: "ok", inBackground: true, exitUnknown: true, taskId: "7" }]);
    for (const record of rest) reader.read(record);
    reader.end();
    expect(failedIn(blocks)).toEqual([failed]);
  });
});

describe("a script", () => {
  const script = (id, text = "await tools.exec_command({cmd})") => customCall(id, "exec", text);
  const success = { exit_code: 0, output: "fine" };
  const failure = { exit_code: 2, output: "boom" };

  test("is labelled by what it ran, else by what it spells out, and never by its JavaScript", async () => {
    const log = [
      ...[meta(), script("a"), ran("make", 0), ran("ls", 0), output("a", printed())],
      script("b", "tools.exec_command({cmd: 'echo \\'a\\' \"b\"'}); tools.exec_command({cmd: `pwd`})"),
      script("c", "text(1 + 1)"),
    ];
    expect((await textOf(log)).match(/(?<=exec\().*(?=\))/g)).toEqual(["make; ls", `echo 'a' "b"; pwd`, "script"]);
  });

  test.for([
    ["an item after its output", [output("a", printed("")), ran("make", 2)]],
    ["a last item after its output", [ran("ls", 0), output("a", printed("")), ran("make", 2)]],
    ["what it printed, and then an item", [output("a", printed(failure)), ran("make", 2)]],
    ["a list that it printed", [output("a", printed([success, failure]))]],
    ["settled promises", [output("a", printed({ all: [{ status: "fulfilled", value: failure }] }))]],
    ["lines that it printed", [output("a", printed(`${JSON.stringify(success)}\n${JSON.stringify(failure)}`))]],
    ["a header that it printed", [output("a", printed(exited(2, "boom")))]],
    ["what it printed", [output("a", printed({ exit_code: 0, output: "" }, { exit_code: 2, output: "boom" }))]],
    [
      "a wait",
      [
        output("a", "Script running with cell ID 3\nWall time 0.2 seconds\nOutput:\n"),
        ...[call("w", "wait", { cell_id: "3" }), ran("make", 2), output("w", printed({ exit_code: 2, output: "" }))],
      ],
    ],
    [
      "another script's poll",
      [
        output("a", printed({ session_id: 7, output: "" })),
        script("b", 'text(await tools.write_stdin({session_id: 7, chars: ""}))'),
        ...[ran("make", 2, { process_id: "7" }), output("b", printed({ exit_code: 2, output: "" }))],
      ],
    ],
  ])("fails once by %s", async ([, records]) => {
    const { blocks, calls } = await read([meta(), script("a"), ...records]);
    expect([failedIn(blocks), calls[0].exitCode]).toEqual([["a"], 2]);
  });

  test.for([
    ["file:///my%20caf%C3%A9", "/my café"],
    ["file:///C:/my%20app", "C:\\my app"],
    ["/100%20", "/100%20"],
  ])("ran its command in the folder that %s stands for", async ([cwd, folder]) => {
    const log = [meta(), customCall("a", "exec", "run()"), ran("make", 0, { cwd }), output("a", printed())];
    expect((await read(log)).blocks[0].actions).toMatchObject([{ command: "make", cwd: folder }]);
  });

  test("does not fail for JSON that its command printed", async () => {
    const log = [meta(), script("a"), ran("cat x", 0), output("a", printed({ exit_code: 2, output: "" }))];
    expect((await read(log)).calls).toMatchObject([{ status: "ok", exitCode: 0 }]);
  });

  test.for([
    [[success, failure], "fine\nboom"],
    [{ name: "unit", ran: failure }, JSON.stringify({ name: "unit", ran: failure })],
    [{ content: [{ type: "text", text: "No" }], isError: true }, "No"],
  ])("that printed %j fails, and loses only the wrapping", async ([value, shown]) => {
    const { calls } = await read([meta(), script("a"), output("a", printed(value))]);
    expect(calls).toMatchObject([{ status: "error", output: shown }]);
  });

  test.for([
    ["one of two codes", "tools.exec_command(a); tools.exec_command(b)", [success, "boom"]],
    ["no code, under another spelling", 'tools["exec_command"](a)', ["boom"]],
    ["no code of a poll", "tools.write_stdin({session_id: 9})", ["boom"]],
  ])("that printed %s has an unknown end", async ([, text, values]) => {
    const { calls } = await read([meta(), script("a", text), output("a", printed(...values))]);
    expect([calls[0].exitCode, calls[0].exitUnknown]).toEqual([undefined, true]);
  });

  test("whose commands left no code has an unknown end", async () => {
    const { calls } = await read([meta(), script("a"), output("a", printed("boom"))]);
    expect(calls).toMatchObject([{ status: "ok", exitUnknown: true, output: "boom" }]);
  });
});

test("a failed turn is one error, without the API's JSON", async () => {
  const error = { message: JSON.stringify({ error: { message: "Limit reached" } }) };
  const end = event("task_complete", { duration_ms: 1500, error });
  const expected = lines("✗ API Error: Limit reached");
  expect(await textOf([meta(), end])).toBe(expected);
  expect(await textOf([meta(), event("error", error), end])).toBe(expected);
  expect(await textOf([{ type: "turn.started" }, { type: "error", ...error }, { type: "turn.failed", error }])).toBe(
    expected,
  );
});

test("in `exec --json`, a command without a code has an unknown end, and any item can fail", async () => {
  const { calls } = await read([
    { type: "item.completed", item: { id: "a", type: "command_execution", exit_code: null, status: "completed" } },
    { type: "item.completed", item: { id: "b", type: "collab_tool_call", status: "failed" } },
  ]);
  expect(calls).toMatchObject([{ status: "ok", exitUnknown: true }, { status: "error" }]);
});
