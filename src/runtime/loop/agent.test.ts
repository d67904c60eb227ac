import { existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { APIS, bash, call, scripted } from "../../../test/support/agent.js";
import { user } from "../../../test/support/claude.js";
import { folderWith, logFile } from "../../../test/support/files.js";
import { Assembler } from "../../transcript/assembler.js";

const DONE = { text: "Done." };
const delegate = (type) => call("Agent", { description: "Side job", prompt: "The brief", subagent_type: type });
const toolNames = (request) => request.tools.map(({ name }) => name);

test("what is shown live is what the log gives afterwards", async () => {
  const batch = call("Batch", {
    invocations: [{ tool_name: "Edit", input: { file_path: "a", old_string: "1", new_string: "2" } }],
  });
  const script = [batch, delegate(), bash("cat a; exit 3"), { text: "Report" }, bash("rm a"), DONE];
  const { run } = await scripted(script, {
    files: { a: "1\n" },
    rules: { mode: "bypassPermissions", deny: ["Bash(rm *)"] },
  });
  const live = [];
  const { blocks, calls, logPath } = await run({ onEvent: new Assembler({ added: (block) => live.push(block) }).push });
  expect(live).toEqual(blocks);
  expect(calls).toMatchObject([
    { name: "Batch", status: "ok" },
    { name: "Edit", parentId: calls[0].id, changes: [{ diff: "@@ -1,1 +1,1 @@\n-1\n+2\n" }] },
    { name: "Agent", result: "Report" },
    { name: "Bash", parentId: calls[2].id, exitCode: 3, output: "2" },
    { name: "Bash", status: "denied" },
  ]);
  const [header] = readFileSync(logPath, "utf8").split("\n");
  expect(JSON.parse(header)).toMatchObject({
    type: "toolreel-run",
    version: 1,
    provider: "anthropic",
    protocol: "native",
  });
  expect([statSync(logPath).mode & 0o777, readFileSync(logPath, "utf8").includes("test-key")]).toEqual([0o600, false]);
});

describe("a subagent", () => {
  test("has its own context, the same rules, no Agent tool, and a share in the bill", async () => {
    const script = [
      call("Read", { file_path: "a" }),
      delegate(),
      {
        calls: [
          ...bash("touch made").calls,
          ...delegate().calls,
          ...call("Write", { file_path: "a", content: "" }).calls,
        ],
      },
      { text: "Report" },
      DONE,
    ];
    const { run, requests, sent, cwd } = await scripted(script, { files: { a: "secret" }, rules: { allow: ["Edit"] } });
    const progress = [];
    const { calls, bill } = await run({ onEvent: (event) => event.type === "progress" && progress.push(event.text) });
    expect(calls.slice(2).map(({ result }) => result)).toEqual(
      ["needs approval", "no tool named", "has not been read"].map((text) => expect.stringContaining(text)),
    );
    expect([
      sent(2).includes("secret"),
      toolNames(requests[2]).includes("Agent"),
      sent().includes("touch made"),
    ]).toEqual([false, false, false]);
    expect([progress[0], bill.responses, existsSync(join(cwd, "made"))]).toEqual(["Bash(touch made)", 5, false]);
  });

  test("of the Explore type can only read", async () => {
    const { run, requests } = await scripted([delegate("Explore"), { text: "Report" }, DONE]);
    await run();
    expect(toolNames(requests[1])).toEqual(["Glob", "Grep", "LS", "Read", "ReadNotebook"]);
  });

  test("that fails is an error of its call, and is stopped by an interrupt", async () => {
    const { run } = await scripted([delegate(), { status: 400 }, delegate(), bash("echo on; sleep 60")]);
    const stop = new AbortController();
    const { calls, stopReason } = await run({
      signal: stop.signal,
      onEvent: (event) => event.text === "on" && stop.abort(),
    });
    expect([stopReason, ...calls.map(({ status }) => status)]).toEqual([
      "interrupted",
      "error",
      "cancelled",
      "cancelled",
    ]);
  });
});

describe.for(Object.keys(APIS))("tags, with %s", (name) => {
  const options = { ...APIS[name], protocol: "tags" };

  test("the model gets its own text back, and the log has the calls", async () => {
    const text = "Look:\n<R:a>\n<run>\nconst n = await tools.Bash({command: 'echo 6'}); console.log(n * 7)\n</run>";
    const { run, requests, sent } = await scripted([{ text }, DONE], { ...options, files: { a: "one" } });
    const { shown, calls } = await run();
    expect([requests[0].tools, JSON.stringify(requests[0])]).toEqual([
      undefined,
      expect.stringContaining("tools.Bash({command, timeout?"),
    ]);
    expect(sent()).toContain(JSON.stringify(text));
    expect(sent()).toMatch(/1\\tone.*42/);
    expect(shown).toMatch(/● Look:\n● Read\(a\)/);
    expect(calls.map(({ name, parentId }) => [name, parentId])).toEqual([
      ["Read", undefined],
      ["Run", undefined],
      ["Bash", calls[1].id],
    ]);
  });

  test("mistakes are fed back, Write needs a read, and a cut reply runs nothing", async () => {
    const script = [
      { text: "<W:b>\nno end" },
      { text: "<W:a>\nnew\n</W>" },
      { text: "<W:b>\nx\n</W>\nAnd", stop: "max_tokens" },
      DONE,
    ];
    const { run, sent, cwd } = await scripted(script, { ...options, files: { a: "old" } });
    await run();
    expect(sent()).toMatch(/\[Note\].*has not been read.*cut off/);
    expect([readFileSync(join(cwd, "a"), "utf8"), existsSync(join(cwd, "b"))]).toEqual(["old", false]);
  });
});

describe("the project's instructions", () => {
  test.for([
    [{ "AGENTS.md": "Use tabs", "CLAUDE.md": "Use spaces" }],
    [{ "CLAUDE.md": Buffer.from("\ufeffUse tabs\r\n", "utf16le") }],
  ])("are read from %j", async ([files]) => {
    const { run, requests } = await scripted([DONE], { files });
    await run();
    expect(requests[0].system[0].text).toMatch(/Use tabs$/);
  });

  test("cannot be a link to a file outside", async () => {
    const { run, requests, cwd } = await scripted([DONE]);
    symlinkSync(join(folderWith({ key: "private" }), "key"), join(cwd, "AGENTS.md"));
    expect((await run()).shown).toContain("leads outside the project");
    expect(JSON.stringify(requests)).not.toContain("private");
  });
});

test("only a run of our own can be resumed, as it was made", async () => {
  const { run } = await scripted([DONE]);
  const { logPath } = await run();
  const copy = (change) => logFile(change(readFileSync(logPath, "utf8")));
  await expect(run({ resume: logFile([user("Hi")]) })).rejects.toThrow("is not a log of toolreel run");
  await expect(run({ resume: logPath, protocol: "tags" })).rejects.toThrow("this run used --protocol native");
  await expect(run({ resume: copy((log) => log.replace('"version":1', '"version":2')) })).rejects.toThrow(
    "newer toolreel",
  );
  await expect(run({ resume: copy(String), baseUrl: undefined })).rejects.toThrow("may not choose where your key goes");
});

test("nothing is asked of the model if the log cannot be written", async () => {
  const { run, requests } = await scripted([DONE], { env: { TOOLREEL_HOME: folderWith({ runs: "a file" }) } });
  await expect(run()).rejects.toThrow("cannot write the run's log");
  expect(requests).toEqual([]);
});

test("an edit tag whose path cannot be resolved fails alone", async () => {
  const { run } = await scripted([{ text: "<E:a\0b:1-1>\nx\n</E>\n<E:missing:1-1>\nx\n</E>" }, { text: "Done." }], {
    protocol: "tags",
  });
  expect((await run()).calls.map(({ status }) => status)).toEqual(["error", "error"]);
});
