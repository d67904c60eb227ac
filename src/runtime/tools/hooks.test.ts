import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/files.js";
import { eventually, isAlive, workspace } from "../../../test/support/tools.js";

const hook = (command, fields) => ({ event: "PreToolUse", matches: (name) => name === "Bash", command, ...fields });
const printing = (output, fields) => hook(`echo '${JSON.stringify(output)}'`, fields);
const answering = (output, fields) =>
  printing({ hookSpecificOutput: { hookEventName: fields?.event ?? "PreToolUse", ...output } }, fields);
const deciding = (permissionDecision) => answering({ permissionDecision, permissionDecisionReason: "its word" });
const touch = { command: "touch made" };

test("hooks get the call on standard input, before and after it", async () => {
  const hooks = [hook("cat > pre.json"), hook('cat > "$CLAUDE_PROJECT_DIR/post.json"', { event: "PostToolUse" })];
  const { ok, read, cwd } = await workspace({}, { hooks });
  await ok("Bash", { command: "echo hi" });
  await ok("LS", {});
  const common = {
    cwd,
    permission_mode: "bypassPermissions",
    tool_name: "Bash",
    tool_input: { command: "echo hi" },
    tool_use_id: "call-1",
  };
  expect(JSON.parse(read("pre.json"))).toEqual({
    ...common,
    hook_event_name: "PreToolUse",
    session_id: expect.any(String),
    transcript_path: "",
  });
  expect(JSON.parse(read("post.json"))).toMatchObject({
    ...common,
    hook_event_name: "PostToolUse",
    tool_response: { stdout: "hi" },
  });
});

test("hooks get the project's root, absolute paths, and the folder that Bash is in", async () => {
  const projectRoot = folderWith({});
  const hooks = [hook('cat > "$CLAUDE_PROJECT_DIR/seen"', { matches: () => true })];
  const { ok, at } = await workspace({ "src/a": "" }, { hooks, rules: { mode: "bypassPermissions", projectRoot } });
  const seen = () => JSON.parse(readFileSync(`${projectRoot}/seen`, "utf8"));
  await ok("Write", { file_path: "src/../b", content: "" });
  expect(seen().tool_input.file_path).toBe(at("b"));
  await ok("Bash", { command: "cd src" });
  await ok("Bash", touch);
  expect(seen().cwd).toBe(at("src"));
});

test.for([
  ["Bash(touch *)", "Bash", { command: "ls && touch a" }, "denied"],
  ["Bash(touch *)", "Bash", { command: "eval ls" }, "denied"],
  ["Write(.git/*)", "Write", { file_path: ".git/x", content: "" }, "denied"],
  ["Bash(git *)", "Bash", touch, "ok"],
  ["Bash", "LS", {}, "ok"],
  ["Write(*.ts)", "Write", { file_path: "src/a.ts", content: "" }, "denied"],
  ["Write(*.ts)", "Write", { file_path: "a.md", content: "" }, "ok"],
  ["Write(*.ts)", "Bash", { command: "echo > a.ts" }, "ok"],
])("a guard with the condition %s, on %s %j", async ([condition, name, input, status]) => {
  const hooks = [hook("exit 2", { matches: () => true, condition })];
  expect((await (await workspace({}, { hooks })).call(name, input)).status).toBe(status);
});

test.for([
  ["allow spares the question", [deciding("allow")], {}, "ok"],
  ["allow does not beat a deny rule", [deciding("allow")], { deny: ["Bash(touch *)"] }, "denied"],
  ["allow does not beat an ask rule", [deciding("allow")], { ask: ["Bash(touch *)"] }, "denied"],
  ["the strictest wins", [deciding("ask"), deciding("allow")], { allow: ["Bash"] }, "denied"],
  ["deny holds in any mode", [deciding("deny")], { mode: "bypassPermissions" }, "denied"],
  [
    "allow does not cover a later rewrite",
    [deciding("allow"), answering({ updatedInput: { command: "touch b" } })],
    {},
    "denied",
  ],
])("%s", async ([, hooks, rules, status]) => {
  expect((await (await workspace({}, { hooks, rules })).call("Bash", touch)).status).toBe(status);
});

test("exit 2 blocks, with standard error as the reason", async () => {
  const { denied, ok } = await workspace({}, { hooks: [hook("echo not on Fridays >&2; exit 2")] });
  expect(await denied("Bash", touch)).toContain("not on Fridays");
  expect(await ok("LS", {})).not.toContain("made");
});

test("exit 1, a missing script and a timeout do not block, and are reported", async () => {
  const hooks = [hook("exit 1"), hook("./missing.sh"), hook("echo $$ > pid; sleep 60", { timeoutMs: 1000 })];
  const { ok, events, read } = await workspace({}, { hooks });
  await ok("Bash", touch);
  const notices = events.filter(({ block }) => block?.kind === "notice").map(({ block }) => block.text);
  expect(notices.join("|")).toMatch(/exited with 1\|.*exited with 127.*\|.*timed out$/s);
  await eventually(() => isAlive(read("pid"))).toBe(false);
});

test("an approval that names no event does not count, and the hook's author is told", async () => {
  const hooks = [printing({ hookSpecificOutput: { permissionDecision: "allow" } })];
  const { denied, events } = await workspace({}, { hooks, rules: {} });
  await denied("Bash", touch);
  expect(events.find(({ block }) => block?.kind === "notice").block.text).toContain('"hookEventName": "PreToolUse"');
});

test("after continue: false no call runs, in that batch or later, until the runtime resumes", async () => {
  const hooks = [printing({ continue: false, stopReason: "out of budget" }, { event: "PostToolUse" })];
  const { runtime, call, ok } = await workspace({}, { hooks });
  const { content } = await runtime.run([
    { id: "a", name: "Bash", input: { command: "echo a" } },
    { id: "b", name: "Write", input: { file_path: "made", content: "" } },
  ]);
  expect(content).toMatchObject([
    { content: "a" },
    { is_error: true, content: expect.stringContaining("out of budget") },
  ]);
  expect([runtime.stopReason, (await call("LS", {})).status]).toEqual(["out of budget", "cancelled"]);
  runtime.resume();
  expect(await ok("LS", {})).not.toContain("made");
});

test("the settings' env reaches commands, but cannot move their home or load code into their shell", async () => {
  const variables = { COLOUR: "red", HOME: "/elsewhere", BASH_ENV: "./start.sh" };
  const { ok } = await workspace({ "start.sh": "echo loaded" }, { rules: { mode: "bypassPermissions", variables } });
  expect(await ok("Bash", { command: 'echo "$COLOUR $HOME"' })).toBe(`red ${process.env.HOME}`);
});

test("denyInsteadOfPrompting asks nobody", async () => {
  const ask = () => ({ type: "once" });
  const { denied } = await workspace({}, { ask, rules: { limits: { deniesQuestions: true } } });
  expect(await denied("Bash", touch)).toContain("denyInsteadOfPrompting denies");
});

test("rewritten input replaces the whole input, and is parsed and judged again", async () => {
  const rewriting = (updatedInput) =>
    workspace({}, { rules: { deny: ["Bash(rm *)"] }, hooks: [answering({ updatedInput })] });
  expect(await (await rewriting({ command: "echo new" })).ok("Bash", { command: "echo old", timeout: 0.001 })).toBe(
    "new",
  );
  expect(await (await rewriting({ command: "rm x" })).denied("Bash", { command: "ls" })).toContain("Bash(rm *)");
  expect(await (await rewriting({ cmd: "ls" })).fails("Bash", { command: "ls" })).toContain("command: missing");
});

test("what hooks add reaches the model, and a PostToolUse hook can replace the output", async () => {
  const after = { event: "PostToolUse" };
  const hooks = [
    answering({ additionalContext: "before" }),
    answering({ updatedToolOutput: { stdout: "[masked]" } }, after),
    hook("echo lint failed >&2; exit 2", after),
  ];
  expect(await (await workspace({}, { hooks })).ok("Bash", { command: "echo key" })).toBe(
    "[masked]\n\nHook feedback: before\nlint failed",
  );
});
