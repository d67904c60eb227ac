import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { APIS, MODEL, modelForRun } from "./support/agent.js";
import { BIN, environment, parseLines, toolreel, toolreelAsync } from "./support/cli.js";
import { jsonl } from "./support/files.js";
import { hook, machine, USER } from "./support/settings.js";

const calls = [
  { id: "a", name: "Bash", input: { command: "touch first" } },
  { id: "b", name: "Write", input: { file_path: "second", content: "" } },
];
const asFunction = ({ name, input }) => ({ name, arguments: JSON.stringify(input) });
const chatCalls = calls.map((call) => ({ id: call.id, type: "function", function: asFunction(call) }));
const SHAPES = {
  "the Messages API": calls,
  "chat completions": chatCalls,
  "a chat message": [{ role: "assistant", tool_calls: chatCalls }],
  "the Responses API": calls.map((call) => ({ type: "function_call", call_id: call.id, ...asFunction(call) })),
};
const HALT = { continue: false, stopReason: "out of budget" };
const DEFER = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "defer" } };

describe.each([
  ["continue: false before a call", "PreToolUse", HALT, "out of budget", []],
  ["continue: false after a call", "PostToolUse", HALT, "out of budget", ["first"]],
  ["defer", "PreToolUse", DEFER, "deferred a call", []],
])("%s", (_, event, answer, reason, files) => {
  function stopping() {
    const hooks = { [event]: hook(`echo '${JSON.stringify(answer)}'`, "Bash").PreToolUse };
    const { cwd, env } = machine({ [USER]: { permissions: { allow: ["Bash", "Write"] }, hooks } });
    return { cwd, env, made: () => ["first", "second"].filter((name) => existsSync(join(cwd, name))) };
  }
  const notRun = expect.stringMatching(`Not run, as a hook has ended the run: .*${reason}`);

  test.for(Object.keys(APIS))("ends `run` over %s without another request, and it can be resumed", async (name) => {
    const { cwd, env, made } = stopping();
    const { url, requests } = await modelForRun([{ calls }, { text: "Done." }]);
    const { provider, api } = APIS[name];
    const place = { cwd, env: { ...env, ANTHROPIC_API_KEY: "test-key", OPENAI_API_KEY: "test-key" } };
    const flags = ["--provider", provider, "--model", MODEL, "--base-url", provider === "openai" ? `${url}/v1` : url];
    const { status, stdout } = await toolreelAsync(["run", ...flags, ...(api ? ["--api", api] : []), "Go"], place);
    expect([status, requests.length, made()]).toEqual([1, 1, files]);
    expect(stdout).toMatch(new RegExp(`Stopped: a hook ended the run: .*${reason}`, "s"));

    const resumed = await toolreelAsync(["run", "--continue", "Go on"], place);
    expect([resumed.status, requests.length, made()]).toEqual([0, 2, files]);
    expect(JSON.stringify(requests[1])).toEqual(notRun);
  });

  test.for(Object.keys(SHAPES))("makes `exec` answer later calls of %s without running them, and fail", (shape) => {
    const { cwd, env, made } = stopping();
    const { status, stdout, stderr } = toolreel(["exec"], { cwd, env, input: jsonl(SHAPES[shape]) });
    const answers = parseLines(stdout);
    expect(answers.map((each) => each.tool_use_id ?? each.tool_call_id ?? each.call_id)).toEqual(["a", "b"]);
    expect(answers[1].content ?? answers[1].output).toEqual(notRun);
    expect([status, made(), stderr]).toEqual([1, files, expect.stringContaining(reason)]);
  });

  test.for(["legacy", { pin: "2026-07-28" }])("makes `mcp` refuse later calls, in protocol %j", async (mode) => {
    const { cwd, env, made } = stopping();
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    const server = { command: process.execPath, args: [BIN, "mcp"], cwd, env: environment(env), stderr: "pipe" };
    const transport = new StdioClientTransport(server);
    let stderr = "";
    transport.stderr.on("data", (text) => {
      stderr += text;
    });
    await client.connect(transport);
    onTestFinished(() => client.close());
    const results = [];
    for (const { name, input } of calls) results.push(await client.callTool({ name, arguments: input }));
    expect(results).toMatchObject([{ isError: files.length === 0 }, { isError: true, content: [{ text: notRun }] }]);
    expect(made()).toEqual(files);
    await client.close();
    expect(stderr).toContain(reason);
  });
});
