import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { BIN, environment } from "./support/cli.js";
import { folderWith } from "./support/files.js";
import { eventually, isAlive } from "./support/tools.js";

describe.each([
  ["2025-11-25", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
])("protocol %s", (version, mode) => {
  async function connect(flags = [], elicit = undefined) {
    const cwd = folderWith({ f: "old\n", "i.png": Buffer.from("\x89PNG\r\n\x1a\n", "latin1") });
    const capabilities = elicit ? { elicitation: { form: {} } } : {};
    const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
    if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params, cwd));
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", ...flags], cwd, env: environment() }),
    );
    onTestFinished(() => client.close());
    expect(client.getNegotiatedProtocolVersion()).toBe(version);
    const call = (name, input, options) => client.callTool({ name, arguments: input }, options);
    return { client, call, read: (name) => existsSync(join(cwd, name)) && readFileSync(join(cwd, name), "utf8") };
  }
  const saying = (text, isError = false) => ({
    isError,
    content: [{ type: "text", text: expect.stringContaining(text) }],
  });
  const edit = { file_path: "f", old_string: "old", new_string: "new" };

  test("lists the tools that are not denied, with annotations", async () => {
    const { tools } = await (await connect(["--deny", "Write"])).client.listTools();
    const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations]));
    expect(hints).toMatchObject({
      Read: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
      Edit: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
      Bash: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
      WebFetch: { readOnlyHint: true, openWorldHint: true },
    });
    expect(hints.Write).toBeUndefined();
  });

  test("gives text and images, failures as results, and an unknown tool as an error", async () => {
    const { call } = await connect();
    expect(await call("Read", { file_path: "f" })).toMatchObject(saying("1\told"));
    expect((await call("Read", { file_path: "i.png" })).content).toMatchObject([
      { type: "image", mimeType: "image/png" },
    ]);
    expect(await call("Bash", { command: "echo 5" })).toMatchObject(saying("Output:\n5"));
    expect(await call("Read", {})).toMatchObject(saying("file_path", true));
    expect(await call("Edit", edit)).toMatchObject(saying("permit it: Edit(", true));
    await expect(call("Nope", {})).rejects.toMatchObject({ code: -32602 });
  });

  test("sends rising progress, and a cancel ends the command", async () => {
    const { call, read } = await connect(["--mode", "bypassPermissions"]);
    const stopper = new AbortController();
    const seen = [];
    const onprogress = ({ progress }) => seen.push(progress) === 2 && stopper.abort();
    const command = "echo $$ > pid; for n in $(seq 600); do echo $n; sleep 0.1; done";
    await expect(call("Bash", { command }, { onprogress, signal: stopper.signal })).rejects.toThrow();
    expect(seen).toEqual([1, 2]);
    await eventually(() => isAlive(read("pid"))).toBe(false);
    expect(await call("Bash", { command: "echo on" })).toMatchObject(saying("on"));
  });

  test("asks through elicitation, with the diff, and takes each kind of answer", async () => {
    const answers = [
      { action: "decline" },
      { action: "cancel" },
      { action: "accept", content: { answer: "no", reason: "later" } },
      { action: "accept", content: { answer: "always" } },
    ];
    const messages = [];
    const { call, read } = await connect([], ({ message }) => answers[messages.push(message) - 1]);
    for (const why of ["user denied", "permit it", "later"])
      expect(await call("Edit", edit)).toMatchObject(saying(why, true));
    expect([read("f"), messages[0]]).toEqual(["old\n", expect.stringMatching(/-old\n +\+new/)]);
    await call("Edit", edit);
    await call("Edit", { ...edit, old_string: "new", new_string: "newer" });
    expect([read("f"), messages.length]).toEqual(["newer\n", 4]);
  });

  test("while a question is open other calls go on, and a file that changes is not overwritten", async () => {
    const { call, read } = await connect([], async (_, cwd) => {
      expect(await call("Read", { file_path: "f" })).toMatchObject(saying("old"));
      writeFileSync(join(cwd, "f"), "old, and mine\n");
      return { action: "accept", content: {} };
    });
    expect(await call("Edit", edit)).toMatchObject(saying("changed while", true));
    expect(read("f")).toBe("old, and mine\n");
  });

  test("each call in a Batch can ask", async () => {
    const { call, read } = await connect([], () => ({ action: "accept", content: { answer: "once" } }));
    await call("Batch", {
      invocations: ["a", "b"].map((name) => ({ tool_name: "Write", input: { file_path: name, content: name } })),
    });
    expect([read("a"), read("b")]).toEqual(["a", "b"]);
  });

  test("background commands end when the client goes", async () => {
    const { client, call, read } = await connect(["--mode", "bypassPermissions"]);
    await call("Bash", { command: "echo $$ > pid; sleep 60", run_in_background: true });
    await eventually(() => read("pid")).toMatch(/\d\n/);
    await client.close();
    await eventually(() => isAlive(read("pid"))).toBe(false);
  });
});
