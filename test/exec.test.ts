import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseLines, start, toolreel } from "./support/cli.js";
import { folderWith, jsonl } from "./support/files.js";
import { needProgram } from "./support/needs.js";
import { eventually, isAlive } from "./support/tools.js";

const use = (id, name, input) => ({ type: "tool_use", id, name, input });
const bash = (id, command) => use(id, "Bash", { command });
const BYPASS = ["--mode", "bypassPermissions"];

function exec(input, flags = [], options = {}) {
  const { status, stdout, stderr } = toolreel(["exec", ...flags], {
    cwd: folderWith({ f: "text" }),
    input: Array.isArray(input) ? jsonl(input) : input,
    ...options,
  });
  return { status, stderr, results: parseLines(stdout) };
}

test("answers every line in order, and failures do not change the exit code", () => {
  const calls = jsonl([use("a", "Read", { file_path: "f" }), bash("b", "touch x"), use("c", "Nope", {})]);
  const { status, stderr, results } = exec(
    `${calls}\nnot json\n[]\n{"id":"d"}\n{"type":"text"}\n${JSON.stringify(bash("e", "echo last"))}`,
  );
  expect([status, stderr]).toEqual([0, ""]);
  expect(results[0]).toEqual({ type: "tool_result", tool_use_id: "a", content: "     1\ttext", is_error: false });
  expect(results.slice(1).map((result) => [result.tool_use_id, result.is_error, result.content])).toEqual([
    ["b", true, expect.stringContaining("permit it: Bash(touch")],
    ["c", true, expect.stringContaining("no tool named")],
    ["line-5", true, expect.stringContaining("Line 5 is not valid JSON")],
    ["line-6", true, expect.stringContaining("not a JSON object")],
    ["d", true, expect.stringContaining('no "name"')],
    ["line-8", true, expect.stringContaining('"type"')],
    ["e", false, "last"],
  ]);
});

describe("answers in the shape of", () => {
  const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  const answers = (calls) => exec(calls, [], { cwd: folderWith({ f: "text", "a.png": PNG }) }).results;
  const ARGUMENTS = [
    ["Read", '{"file_path":"f"}', /^ {5}1\ttext$/],
    ["Read", { file_path: "f" }, /^ {5}1\ttext$/],
    ["LS", "", /^(?!Error).*a\.png/s],
    ["Bash", '{"command":"touch x"}', /^Error: .*permit it: Bash\(touch/s],
    ["Read", '{"file_path":"f', /^Error: The "arguments" of this call of Read are not valid JSON \(.+\)/],
    ["LS", "null", /^Error: .*are not a JSON object/],
    [undefined, "{}", /^Error: .*has no function's "name"/],
  ];

  test("chat completions, for a call alone or in a message", () => {
    const called = (id, name, json) => ({ id, type: "function", function: { name, arguments: json } });
    const calls = ARGUMENTS.map(([name, json], at) => called(`c${at}`, name, json));
    const told = (tool_call_id, text) => ({ role: "tool", tool_call_id, content: expect.stringMatching(text) });
    const expected = ARGUMENTS.map(([, , text], at) => told(`c${at}`, text));
    expect(answers(calls)).toEqual(expected);
    const message = (...tool_calls) => ({ role: "assistant", content: null, tool_calls });
    expect(answers([message(...calls), message(), message(called("i", "Read", '{"file_path":"a.png"}'), 5)])).toEqual([
      ...expected,
      told("i", /has an image/),
      told("line-3-2", /Call 2 on line 3 has no "id"/),
    ]);
  });

  test("the Responses API, among lines of other shapes", () => {
    const item = (call_id, name, json) => ({ type: "function_call", id: "fc_1", call_id, name, arguments: json });
    const told = (call_id, output) => ({ type: "function_call_output", call_id, output });
    const calls = ARGUMENTS.map(([name, json], at) => item(`c${at}`, name, json));
    const image = { type: "input_image", image_url: `data:image/png;base64,${PNG.toString("base64")}`, detail: "auto" };
    expect(answers([...calls, item("i", "Read", '{"file_path":"a.png"}'), item(), bash("b", "echo hi")])).toEqual([
      ...ARGUMENTS.map(([, , text], at) => told(`c${at}`, expect.stringMatching(text))),
      told("i", [image]),
      told("line-9", 'Error: Line 9 has no "call_id".'),
      { type: "tool_result", tool_use_id: "b", content: "hi", is_error: false },
    ]);
  });
});

test.for([["utf8"], ["utf16le"]])("reads %s with a byte-order mark and CRLF", ([encoding]) => {
  const input = Buffer.from(`\ufeff${JSON.stringify(bash("a", "echo é"))}\r\n`, encoding);
  expect(exec(input).results).toMatchObject([{ content: "é" }]);
});

test("answers each call while its input is still open", async () => {
  const running = start(["exec", "--cwd", folderWith()]);
  for (const word of ["one", "two"]) {
    running.child.stdin.write(jsonl([bash(word, `echo said ${word}`)]));
    await running.prints(`said ${word}`);
  }
  running.child.stdin.end();
  expect((await running.closed)[0]).toBe(0);
});

test("takes rules and hooks from flags and settings, and refuses to start on a malformed file", () => {
  const hooks = {
    PreToolUse: [{ matcher: "Read", hooks: [{ type: "command", command: "echo not now >&2; exit 2" }] }],
  };
  const folder = folderWith({ "good.json": JSON.stringify({ hooks }), "bad.json": "{" });
  const calls = [bash("a", "touch x"), use("b", "Read", { file_path: "f" })];
  expect(exec(calls, ["--allow", "Bash(touch *)", "--settings", join(folder, "good.json")]).results).toMatchObject([
    { is_error: false },
    { is_error: true, content: expect.stringContaining("not now") },
  ]);
  expect(exec(calls, ["--settings", join(folder, "bad.json")])).toEqual({
    status: 1,
    results: [],
    stderr: expect.stringContaining("bad.json"),
  });
});

test("--verbose draws the calls, and --list describes the tools that are not denied", () => {
  expect(exec([bash("a", "echo hi")], ["--verbose"]).stderr).toBe("● Bash(echo hi)\n  └ hi\n");
  const { results } = exec("", ["--list", "--deny", "Bash"]);
  expect(results.map(({ name }) => name)).not.toContain("Bash");
  expect(results.find(({ name }) => name === "Read").input_schema.required).toEqual(["file_path"]);
});

test("what a command left running ends with the input", async () => {
  const [{ content: pid }] = exec([bash("a", "sleep 60 & echo $!")], BYPASS).results;
  await eventually(() => isAlive(pid)).toBe(false);
});

test.for([["SIGINT"], ["SIGTERM"], ["SIGKILL"]])("no process survives %s", async ([signal]) => {
  const pidFile = join(folderWith(), "pid");
  const running = start(["exec", ...BYPASS, "--cwd", join(pidFile, "..")]);
  running.child.stdin.write(jsonl([bash("a", "sleep 60 & echo $! > pid; wait"), bash("b", "touch late")]));
  await eventually(() => existsSync(pidFile) && readFileSync(pidFile, "utf8")).toMatch(/\d\n/);
  running.child.kill(signal);
  const [code] = await running.closed;
  await eventually(() => isAlive(readFileSync(pidFile, "utf8"))).toBe(false);
  expect(existsSync(join(pidFile, "../late"))).toBe(false);
  if (signal === "SIGKILL") return;
  expect(code).toBe(signal === "SIGINT" ? 130 : 143);
  expect(parseLines(running.stdout)).toMatchObject(
    Array(2).fill({ is_error: true, content: expect.stringContaining("cancelled") }),
  );
});

test("ends quietly when nobody reads its output", async () => {
  const running = start(["exec", "--cwd", folderWith()]);
  running.child.stdout.destroy();
  running.child.stdin.write(jsonl([use("a", "LS", {})]));
  expect([(await running.closed)[0], running.stderr]).toEqual([0, ""]);
});

test("--sandbox refuses to start where there is none", (context) => {
  context.skip(process.platform !== "linux", "only Linux needs programs for its sandbox");
  const PATH = folderWith();
  symlinkSync("/bin/bash", join(PATH, "bash"));
  expect(exec([bash("a", "echo hi")], ["--sandbox"], { env: { PATH } })).toEqual({
    status: 1,
    results: [],
    stderr: expect.stringMatching(/sandbox is not available.*bubblewrap/s),
  });
});

test("in the sandbox, Git does not see the placeholders of protected files", async (context) => {
  needProgram(context, "bwrap");
  needProgram(context, "git");
  const cwd = folderWith({ "a.txt": "" });
  spawnSync("git", ["init", "-q"], { cwd });
  const input = JSON.stringify({ id: "1", name: "Bash", input: { command: "git add -A && git status --short" } });
  const { stdout } = toolreel(["exec", "--sandbox", "--allow", "Bash"], { cwd, input });
  expect(JSON.parse(stdout).content).toBe("A  a.txt");
});
