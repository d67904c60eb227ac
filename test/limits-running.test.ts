// The running side, with little memory and with folders that fail it.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { MODEL } from "./support/agent.js";
import { BIN, environment, parseLines, toolreel, toolreelAsync } from "./support/cli.js";
import { folderWith, inProject, jsonl } from "./support/files.js";
import { send, startProxy } from "./support/proxy.js";
import { serve } from "./support/tools.js";

const MB = 2 ** 20;
const env = { NODE_OPTIONS: "--max-old-space-size=64 --max-semi-space-size=4" };
const OVER = /over 4 MB \(the limit for Node's --max-old-space-size\)/;
const EXEC = ["exec", "--mode", "bypassPermissions"];
const MANY_VALUES = `[${"{},".repeat(MB)}{}]`;

const use = (name, input) => ({ id: "1", name, input });
const edit = (old_string, new_string, replace_all) =>
  use("Edit", { file_path: "f", old_string, new_string, replace_all });

/** The command, where no file can grow past a few kilobytes. */
const withSmallFiles = (args) => ["-c", 'ulimit -f 8; exec "$@"', "sh", process.execPath, BIN, ...args];

describe("in a small heap", () => {
  test("exec refuses what would not fit, does what does, and goes on", () => {
    const cwd = folderWith({
      f: "a".repeat(3 * MB),
      large: "a".repeat(5 * MB),
      lines: "\n".repeat(3 * MB),
      latin: Buffer.alloc(2 * MB, 0xe9).fill("x", 0, 1),
      notebook: `{"cells":${MANY_VALUES}}`,
    });
    const cases = [
      [use("Write", { file_path: "new", content: "x".repeat(5 * MB) }), OVER],
      [use("LS", JSON.parse(MANY_VALUES)), /Line 2 has over [\d,]+ JSON values/],
      [use("Edit", { file_path: "large", old_string: "a", new_string: "b" }), OVER],
      [edit("a", "b", true), /over [\d,]+ matches/],
      [edit("a".repeat(100), "b".repeat(100_000), true), /larger than 4 MB/],
      [use("Read", { file_path: "a/".repeat(MB) }), /at most 4,096/],
      [use("ReadNotebook", { notebook_path: "notebook" }), /JSON values/],
      [use("EditLines", { file_path: "lines", edits: [{ start: 5, end: 5, text: "x" }] }), /^Edited/],
      [use("Edit", { file_path: "latin", old_string: "x", new_string: "é" }), /^Edited/],
    ];
    const { stdout } = toolreel(EXEC, { cwd, env, input: jsonl(cases.map(([call]) => call)) });
    expect(parseLines(stdout).map(({ content }) => content)).toEqual(
      cases.map(([, said]) => expect.stringMatching(said)),
    );
    expect(readFileSync(join(cwd, "latin")).equals(Buffer.alloc(2 * MB, 0xe9))).toBe(true);
  });

  test("exec does not read far ahead of a slow call", () => {
    const calls = [use("Bash", { command: "sleep 1" }), ...Array(160).fill(use("LS", { path: "x".repeat(MB / 2) }))];
    expect(parseLines(toolreel(EXEC, { env, input: jsonl(calls) }).stdout)).toHaveLength(161);
  });

  test.for([
    ["stray tags", "</W>\n".repeat(MB / 2), /over 50,000 tags/],
    ["tags after an open edit", `<E:a:1-1>\n${"<R:a>\n".repeat(MB / 2)}`, /over 50,000 tags/],
    ["short lines", `<W:a>\n${"\n".repeat(3 * MB)}</W>`, /Created/],
    ["too much text", "x".repeat(5 * MB), OVER],
  ])("exec --tags answers a reply of %s", ([, input, said]) => {
    const { stdout, stderr } = toolreel([...EXEC, "--tags"], { cwd: folderWith(), env, input });
    expect(stdout + stderr).toMatch(said);
  });

  test("run refuses a huge task, and a reply without end", async () => {
    const chunk = `data: ${JSON.stringify({ choices: [{ delta: { content: "again ".repeat(5000) } }] })}\n\n`;
    const { url, requests } = await serve((_, response) => {
      const pour = () => response.write(chunk, (error) => error || setImmediate(pour));
      pour();
    });
    const run = ["run", "--provider", "openai", "--model", MODEL, "--base-url", url];
    const refusal = { status: 1, stderr: expect.stringMatching(OVER) };
    expect(toolreel(run, { env, input: "x".repeat(5 * MB) })).toMatchObject(refusal);
    expect(await toolreelAsync([...run, "Go"], { env })).toMatchObject(refusal);
    expect(requests).toHaveLength(1);
  });

  test("a recording that would not fit is not replayed", () => {
    const cwd = folderWith({ "large.jsonl": " ".repeat(17 * MB) });
    expect(toolreel(["proxy", "--replay", "large.jsonl"], { cwd, env }).stderr).toMatch(
      /over 16 MB.*too large to replay/,
    );
  });

  test("nor is one that unpacks to too much, as a file or in its responses", () => {
    const header = `{"type":"toolreel-recording","version":1}\n`;
    const part = `${JSON.stringify({ type: "part", id: 1, value: "x".repeat(MB / 4) })}\n`;
    const content = { encoding: "base64", text: gzipSync("x".repeat(3 * MB)).toString("base64") };
    const entry = {
      request: { method: "GET", url: "http://127.0.0.1/a" },
      response: { status: 200, headers: [{ name: "content-encoding", value: "gzip" }], content },
    };
    const files = {
      "large.jsonl.gz": gzipSync(header + part.repeat(800)),
      "large.har": JSON.stringify({ log: { version: "1.2", entries: Array(60).fill(entry) } }),
    };
    const cwd = folderWith(files);
    for (const name of Object.keys(files)) {
      expect(toolreel(["proxy", "--replay", name, "--", "true"], { cwd, env })).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/unpacks to over 16 MB.*too large to replay/),
      });
    }
  });

  test("a replay refuses huge bodies, and is still recorded", async () => {
    const proxy = await startProxy(["--replay", inProject("examples/replay.jsonl")], { env });
    expect((await send(`${proxy.url}/v1/messages`, { body: "x".repeat(5 * MB) })).text).toMatch(OVER);
    expect((await send(`${proxy.url}/v1/messages`, { body: MANY_VALUES })).text).toMatch(/JSON values/);
    await proxy.interrupt();
    expect(proxy.stderr).toContain("recorded 2 requests");
  });
});

test("mcp says why it stops at a message that is too long", () => {
  const { status, stderr } = toolreel(["mcp"], { input: "x".repeat(11 * MB) });
  expect([status, stderr]).toEqual([1, expect.stringContaining("over 10.0 MB")]);
});

test("a write that the disk does not take names its file, and leaves all as it was", () => {
  const cwd = folderWith({ f: "old" });
  const options = { cwd, env: environment(), input: jsonl([edit("old", "x".repeat(50_000))]), encoding: "utf8" };
  expect(spawnSync("sh", withSmallFiles(EXEC), options).stdout).toContain(`Cannot write ${join(cwd, "f")}: `);
  expect([readdirSync(cwd), readFileSync(join(cwd, "f"), "utf8")]).toEqual([["f"], "old"]);
});

test("the proxy does not claim to have recorded what the disk did not take", async () => {
  const { url } = await serve((_, response) => response.end("ok"));
  const client = `for (const size of [1, 50000]) await (await fetch(process.env.ANTHROPIC_BASE_URL, { method: "POST", body: "x".repeat(size) })).text()`;
  const args = ["proxy", "--target", url, "--", process.execPath, "--input-type=module", "-e", client];
  const child = spawn("sh", withSmallFiles(args), { cwd: folderWith(), env: environment() });
  const [stderr] = await Promise.all([text(child.stderr), once(child, "close")]);
  expect(stderr).toContain("recorded only 1 of 2 requests");
});

test.for([[EXEC], [[...EXEC, "--sandbox"]], [["proxy", "--plain", "--replay", inProject("examples/replay.jsonl")]]])(
  "%j names a temporary folder that it cannot use",
  ([args]) => {
    const input = jsonl([use("Bash", { command: "true" })]);
    const { stdout, stderr } = toolreel(args, { input, env: { TMPDIR: join(folderWith(), "missing") } });
    expect(stdout + stderr).toMatch(/temporary folder, .*missing: .*set TMPDIR/);
  },
);
