import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseLines, start, toolreel } from "./support/cli.js";
import { folderWith, inProject } from "./support/files.js";
import { eventually } from "./support/tools.js";

const EDITS = ["--mode", "acceptEdits"];

function execTags(input, flags = EDITS, cwd = folderWith({ f: "1\n2\n3\n" })) {
  const ended = toolreel(["exec", "--tags", ...flags], { cwd, input });
  return { ...ended, cwd, read: (name) => readFileSync(join(cwd, name), "utf8") };
}

test("runs all tags and the first block, and says what it left out", () => {
  const reply =
    "Let me see.\n<E:f:2-2>\ntwo\n</E>\n<run>\nconsole.log(6 * 7)\n</run>\n<run>0</run>\n<E:f:2-3>\n<W:g>\n<G:*>";
  const { status, stdout, stderr, cwd, read } = execTags(reply);
  expect([status, stderr, read("f"), readdirSync(cwd)]).toEqual([0, "", "1\ntwo\n3\n", ["f"]]);
  expect(stdout.replace(cwd, "")).toBe(`[EditLines f:2-2]
Edited 1 range of lines in /f.

[Run]
42

[Read f:2-3]
     2\ttwo
     3\t3

[Note]
<W:g> has no </W> line, so nothing was written and nothing after it was run. Send it again with one.

[Note]
Only the first <run> block of a reply runs: 1 later block was ignored.
`);
});

test("replaces a file that it has not read, and keeps the body's fences", () => {
  const body = "  # Title\n```sh\n<R:x>\n```\n";
  expect(execTags(`<W:f>\n${body}</W>`).read("f")).toBe(body);
});

test("edits mean the lines as they were, by whatever path", () => {
  const cwd = folderWith({ f: "1\n2\n3\n" });
  symlinkSync("f", join(cwd, "link"));
  const reply = `<E:f:1-1>\na\nb\n</E>\n<E:${cwd}/f:2-2>\n</E>\n<E:link:3-3>\nc\n</E>`;
  expect(execTags(reply, EDITS, cwd).read("f")).toBe("a\nb\nc\n");
});

test.for([
  ["2-3", "overlap"],
  ["3-4", "out of range"],
  ["0-0", "start"],
])("a bad range %s refuses all edits to the file", ([range, why]) => {
  const { stdout, read } = execTags(`<E:f:1-2>\na\n</E>\n<E:./f:${range}>\nb\n</E>`);
  expect([stdout, read("f")]).toEqual([expect.stringContaining(why), "1\n2\n3\n"]);
});

test("tags and scripts pass the gate", () => {
  const { stdout, cwd } = execTags('<W:g>\n</W>\n<run>await tools.Bash({ command: "touch h" })</run>', []);
  expect([stdout.match(/Permission denied/g).length, readdirSync(cwd)]).toEqual([2, ["f"]]);
  expect(execTags("<run>1</run>", ["--deny", "Run"]).stdout).toContain("Permission denied");
});

test("a search leaves out the usual folders at any depth", () => {
  const names = [".git/a", "x/node_modules/a", ".venv/a", "x/__pycache__/a", "x/a b.ts"];
  const cwd = folderWith(Object.fromEntries(names.map((name) => [name, "Array<string>\n"])));
  expect(execTags("<Grep:Array<string>>", [], cwd).stdout).toBe("[Grep Array<string>]\nx/a b.ts:1:Array<string>\n");
});

test("--json writes cut results and notes as blocks, and text output has no escapes", () => {
  const cwd = folderWith({ f: "\x1b[2Jred\n".repeat(900) });
  const blocks = parseLines(execTags("<R:f>\n</W>", ["--json"], cwd).stdout);
  expect(blocks).toEqual([
    { type: "tool_result", tool_use_id: "tag-1", is_error: false, content: expect.stringContaining("use <R:f:") },
    { type: "tool_result", tool_use_id: "note-1", is_error: true, content: expect.stringContaining("closes nothing") },
  ]);
  expect(execTags("<R:f:1>", [], cwd).stdout).toBe("[Read f:1-1]\n     1\tred\n");
});

test("--dry-run prints code that does the same, and runs nothing", () => {
  const { stdout, cwd, read } = execTags("<W:g>\n'\"`\n</W>\n<run>\nconsole.log(1)\n</run>", [...EDITS, "--dry-run"]);
  expect(readdirSync(cwd)).toEqual(["f"]);
  expect(execTags(`<run>\n${stdout}</run>`, EDITS, cwd).stdout).toBe(`[Run]\nCreated ${cwd}/g.\n1\n`);
  expect(read("g")).toBe("'\"`\n");
  expect(toolreel(["exec", "--dry-run"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--tags") });
});

const REPLY = "<E:f:2-2>\r\né\r\n</E>\r\n";
test.for([
  ["UTF-8 with a mark", Buffer.from(`\ufeff${REPLY}`)],
  ["UTF-16LE with a mark", Buffer.from(`\ufeff${REPLY}`, "utf16le")],
  ["UTF-16LE", Buffer.from(REPLY, "utf16le")],
  ["UTF-16BE", Buffer.from(`So:\n${REPLY}`, "utf16le").swap16()],
  ["Latin-1", Buffer.from(REPLY, "latin1")],
])("reads a CRLF reply in %s", ([, bytes]) => expect(execTags(bytes).read("f")).toBe("1\né\n3\n"));

test("says when a reply has no tags, and refuses one that is too large", () => {
  expect(execTags("All done.")).toMatchObject({ status: 0, stdout: "", stderr: expect.stringContaining("no tags") });
  expect(execTags(Buffer.alloc(33 * 2 ** 20, "<R:f>\n"))).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("over 32"),
  });
});

test("Ctrl-C stops a busy script, and every call is answered", async () => {
  const cwd = folderWith();
  const running = start(["exec", "--tags", "--cwd", cwd, ...EDITS]);
  running.child.stdin.end('<run>tools.Write({ file_path: "began", content: "" }); for (;;);</run>\n<W:g>\n</W>');
  await eventually(() => existsSync(join(cwd, "began"))).toBe(true);
  expect(await running.interrupt()).toBe(130);
  expect(running.stdout).toBe("[Run failed]\nThe script was cancelled.\n\n[Write g failed]\nThe call was cancelled.\n");
});

test("plain exec does not offer Run", () => {
  expect(parseLines(toolreel(["exec", "--list"]).stdout).map(({ name }) => name)).not.toContain("Run");
});

test("toolreel/tags exports these names and no others", () => {
  const script = 'console.log(Object.keys(await import("toolreel/tags")).join(" "))';
  const options = { cwd: inProject(""), encoding: "utf8" };
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], options)).toBe(
    "TagScanner parseToolTags translateToolCalls\n",
  );
});
