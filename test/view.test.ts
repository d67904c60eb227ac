import { appendFileSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { assistant, call, result, sidechain, user } from "./support/claude.js";
import { BIN, toolreel } from "./support/cli.js";
import { folderWith, inProject, jsonl, logFile, write } from "./support/files.js";
import { inTerminal } from "./support/terminal.js";

const SHORT = [user("Fix it"), call("a"), result("a", "one\ntwo\nthree\nfour\nfive\nsix"), assistant("Fixed")];
const replies = (from, count) => Array.from({ length: count }, (_, n) => assistant(`Reply ${from + n}.`));

async function viewing(context, records, options, ...flags) {
  const path = logFile(records);
  const terminal = inTerminal(context, ["view", path, ...flags], options);
  await terminal.shows(/[❯●] /);
  return { ...terminal, path };
}

function expectRestored({ emulator }) {
  expect(emulator.buffer.active.type).toBe("normal");
  expect(emulator.modes).toMatchObject({ mouseTrackingMode: "none", wraparoundMode: true, bracketedPasteMode: false });
}

const cellsOf = ({ emulator }) =>
  Array.from({ length: emulator.rows * emulator.cols }, (_, n) =>
    emulator.buffer.active.getLine(Math.floor(n / emulator.cols)).getCell(n % emulator.cols),
  );

test("--at opens a message that a live log still has in its queue, or says that there is no such block", async (context) => {
  const queued = { type: "queue-operation", operation: "enqueue", timestamp: "2026-03-01", content: "Oolong" };
  await (await viewing(context, [...SHORT, queued], {}, "--at", "queued-2026-03-01")).shows(/▌.*\n?▏?.*Oolong/);
  await (await viewing(context, [...SHORT, queued], {}, "--at", "other")).shows("has no block other");
});

test("keys, the mouse, the raw record and the clipboard", async (context) => {
  const terminal = await viewing(context, SHORT);
  const copied = new Promise((resolve) => terminal.emulator.parser.registerOscHandler(52, (data) => !resolve(data)));
  await terminal.shows(/turn 1\/1|1\/1 · 0%/);
  terminal.type("\x1b[<0;5;3M\x1b[<0;5;3m");
  await terminal.shows("six");
  terminal.type("r");
  await terminal.shows('"parentUuid"');
  terminal.type("y");
  expect(Buffer.from((await copied).slice(2), "base64").toString()).toBe(jsonl(SHORT.slice(1, 3)).trimEnd());
  terminal.type("\x1b");
  await terminal.shows("❯ Fix it");
  terminal.type("?");
  await terminal.shows("next or previous error");
  terminal.type("qq");
  expect(await terminal.ended()).toBe(0);
  expectRestored(terminal);
});

test("follows a growing log until the user scrolls up", async (context) => {
  const terminal = await viewing(context, SHORT);
  appendFileSync(terminal.path, jsonl([...replies(1, 40), call("slow")]));
  await terminal.shows(/Running….*following/s);
  appendFileSync(terminal.path, jsonl([result("slow", "at last")]));
  await terminal.shows("at last");
  terminal.type("\x1b[<64;1;1M");
  await terminal.shows(/^(?!.*following)/s);
  const [top] = terminal.text().split("\n");
  appendFileSync(terminal.path, jsonl([...replies(41, 40), call("last")]));
  await terminal.shows("3 calls");
  expect(terminal.text().split("\n")[0]).toBe(top);
  terminal.type("G");
  await terminal.shows(/Reply 80.*following/s);
});

test("follows a log that grew while it was loading", async (context) => {
  const terminal = await viewing(context, [...SHORT, ...replies(1, 20_000)]);
  appendFileSync(terminal.path, jsonl([call("slow")]));
  await terminal.shows(/Running….*following/s);
});

test("streams text from a pipe, with keys from the terminal", async (context) => {
  const line = (fields) => ({ session_id: "s", parent_tool_use_id: null, ...fields });
  const piece = (text) => line({ type: "stream_event", event: { delta: { type: "text_delta", text } } });
  const path = logFile([piece("Hel"), piece("lo wor")]);
  const shell = (command) => `tail -n +1 -f --pid $$ '${path}' | (${command}; echo ended $?)`;
  const terminal = inTerminal(context, ["view", "-"], { shell });
  await terminal.shows("● Hello wor");
  appendFileSync(path, jsonl([line({ type: "assistant", message: assistant("Hello world.").message })]));
  await terminal.shows("● Hello world.");
  expect(terminal.text().match(/● Hello/g)).toHaveLength(1);
  terminal.type("q");
  await terminal.shows("ended 0");
});

test("searches in the background, replays, and survives a hopeless pattern", async (context) => {
  const terminal = await viewing(context, [...SHORT, ...replies(1, 50), assistant(`${"a".repeat(60)}!`)]);
  terminal.type("/reply 4\rnn");
  await terminal.shows("▌● Reply 41.");
  terminal.type("/\x12\x1b[200~(a+)+$\x1b[201~");
  await terminal.shows("takes too long");
  terminal.type("g ++++++");
  await terminal.shows("End of the replay");
});

test("fits 40 columns after a resize, and a log's escapes stay text", async (context) => {
  const terminal = await viewing(context, [user(`\x1b[?1049l\x1b]0;x\x07${"漢字".repeat(20)}`)]);
  terminal.resize(40, 10);
  await terminal.shows(`▌❯ ${"漢字".repeat(9)}\n▏  ${"漢字".repeat(9)}\n▏  漢字漢字\n`);
  await terminal.shows(/1● 2● 3◐ 4◕ 5◐ 6○ 7○ 8○ +turn 1\/1/);
  expect(terminal.emulator.buffer.active.type).toBe("alternate");
});

test.for([
  [{}, true],
  [{ NO_COLOR: "1" }, false],
])("with %j there is colour: %s, and only the terminal's own", async ([env, isColoured], context) => {
  const cells = cellsOf(await viewing(context, SHORT, { env }));
  expect(cells.some((cell) => !cell.isFgDefault())).toBe(isColoured);
  expect(cells.every((cell) => cell.isBgDefault() && cell.getFgColor() < 8)).toBe(true);
});

describe("the terminal is restored", () => {
  const thenSettings = (command) => `sh -c 'echo $$ > pid; exec "$@"' sh ${command}; echo status $?; stty -a`;

  test.for([
    ["TERM", 143],
    ["INT", 130],
    ["HUP", 129],
  ])("on SIG%s", async ([signal, status], context) => {
    const cwd = folderWith();
    const terminal = await viewing(context, SHORT, { cwd, shell: thenSettings });
    process.kill(Number(readFileSync(join(cwd, "pid"), "utf8")), `SIG${signal}`);
    await terminal.shows(new RegExp(`status ${status}.* icanon`, "s"));
    expectRestored(terminal);
  });

  test("on suspend, and taken again after it", async (context) => {
    const terminal = await viewing(context, SHORT, { shell: (command) => `set -m; ${command}; stty -a; read x; fg` });
    terminal.type("\x1a");
    await terminal.shows(" icanon");
    expectRestored(terminal);
    terminal.type("\n");
    await terminal.shows("❯ Fix it");
    terminal.type("q");
    expect(await terminal.ended()).toBe(0);
  });

  test("when it is killed while suspended", async (context) => {
    const shell = (command) => `set -m; ${command}; kill %1; bg; while kill -0 %1; do sleep 0.1; done; echo gone`;
    const terminal = await viewing(context, SHORT, { shell });
    terminal.type("\x1a");
    await terminal.shows(/^gone$/m);
    expectRestored(terminal);
  });

  test("on a crash, before the error is printed", async (context) => {
    const fault = write(join(folderWith(), "fault.cjs"), `process.on("SIGUSR2", () => { throw new Error("boom"); });`);
    const terminal = await viewing(context, SHORT, { env: { NODE_OPTIONS: `--require ${fault}` } });
    terminal.signal("SIGUSR2");
    expect(await terminal.ended()).toBe(1);
    expect(terminal.text()).toContain("Error: boom");
    expectRestored(terminal);
  });

  test("when the file is no log", async (context) => {
    const terminal = inTerminal(context, ["view", logFile("just words\n")], { columns: 200 });
    expect(await terminal.ended()).toBe(1);
    expect(terminal.text()).toContain("is not a log");
    expectRestored(terminal);
  });
});

test("a program that opens the viewer gets a banner and warnings, and goes on after it", async (context) => {
  const path = logFile("");
  const contents = `import { openViewer } from "./src/apps/tui/open.js";
    openViewer({ source: ${JSON.stringify(path)}, follow: true, banner: "Listening\\nPaste this", onOpen: ({ warn }) => warn("Careful") })
      .then(() => console.log("went on"));`;
  const program = join(folderWith(), "program.cjs");
  const define = { "import.meta.url": JSON.stringify(BIN) };
  buildSync({
    stdin: { contents, resolveDir: inProject("") },
    bundle: true,
    platform: "node",
    outfile: program,
    define,
    logLevel: "error",
  });
  const terminal = inTerminal(context, [], { shell: () => `'${process.execPath}' '${program}'` });
  await terminal.shows(/Listening\n Paste this.*Careful/s);
  appendFileSync(path, jsonl(SHORT));
  await terminal.shows(/^(?!.*Listening).*Fixed/s);
  terminal.type("q");
  expect([await terminal.ended(), terminal.text()]).toEqual([0, "went on"]);
});

test("bare toolreel lists this project's sessions first, filters, previews and opens them", async (context) => {
  const cwd = folderWith();
  const claude = folderWith({
    "projects/a/mine.jsonl": [user("Mend the roof", { cwd }), assistant("Roof mended")],
    "projects/b/other.jsonl": [
      user("Hello", { cwd: "/work/garden" }),
      assistant("Tulips planted"),
      { type: "ai-title", aiTitle: "Plant bulbs", sessionId: "s" },
    ],
    "projects/b/junk.jsonl": "no log",
  });
  const twoDaysAgo = new Date(Date.now() - 49 * 3600_000);
  utimesSync(join(claude, "projects/a/mine.jsonl"), twoDaysAgo, twoDaysAgo);
  const terminal = inTerminal(context, [], { cwd, env: { CLAUDE_CONFIG_DIR: claude } });
  await terminal.shows(
    /2\/2\n +Mend the roof +case-\w+ +claude +2d\n +✓ done +Plant bulbs +garden +claude .*Roof mended/s,
  );
  terminal.type("gard");
  await terminal.shows(/1\/2\n +✓ done +Plant bulbs.*Tulips planted/s);
  terminal.type("\r");
  await terminal.shows("▌❯ Hello");
  terminal.type("q");
  await terminal.shows("❯ gard");
  terminal.type("\x03");
  expect(await terminal.ended()).toBe(0);
  expectRestored(terminal);
});

test("the picker opens a hit in the log that has it, which may be a subagent's own", async (context) => {
  const logOf = (agentId, flower) => [
    `projects/a/gone/subagents/agent-${agentId}.jsonl`,
    sidechain([user("Dig"), assistant(`${flower} planted`)], { agentId, sessionId: "gone" }),
  ];
  const claude = folderWith(Object.fromEntries([logOf("a1", "Tulips"), logOf("a2", "Roses")]));
  for (const flower of ["Tulips", "Roses"]) {
    const terminal = inTerminal(context, [], { env: { CLAUDE_CONFIG_DIR: claude } });
    await terminal.shows("1/1");
    terminal.type(flower);
    await terminal.shows(new RegExp(`❯ ${flower} +1/1\n`));
    terminal.type("\r");
    await terminal.shows(`▌● ${flower} planted`);
  }
});

test("without a terminal, bare toolreel prints help and view points to show", () => {
  expect(toolreel([])).toMatchObject({ status: 0, stdout: expect.stringContaining("Usage:") });
  expect(toolreel(["view", logFile(SHORT)])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("toolreel show"),
  });
  expect(toolreel(["view", "--help"]).stdout).toMatch(/Examples:(\n {2}toolreel view.*)+\n$/);
});

test("with no logs, the picker ends and says where it looked", async (context) => {
  const terminal = inTerminal(context, [], { env: { HOME: folderWith() }, columns: 200 });
  expect([await terminal.ended(), terminal.text()]).toEqual([
    1,
    expect.stringMatching(/Looked in:.*\.claude.*--root/s),
  ]);
});
