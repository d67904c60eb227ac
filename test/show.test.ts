import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { assistant, call, failure, record, result, sidechain, thinking, toolUse, user } from "./support/claude.js";
import { BIN, environment, parseLines, start, toolreel } from "./support/cli.js";
import { jsonl, logFile } from "./support/files.js";
import { needProgram } from "./support/needs.js";
import { lines } from "./support/read.js";

const SESSION = [
  user("First"),
  assistant([
    thinking("Let me see"),
    "Looking",
    toolUse("a", "Bash", { command: "ls" }),
    toolUse("b", "Read", { file_path: "/x/f" }),
  ]),
  failure("b", "No file"),
  result("a", "1\n2\n3\n4\n5\n6"),
  assistant([thinking(), toolUse("c", "Bash", { command: "pwd" })]),
  result("c", "/x"),
  user("Second"),
  call("task", "Agent", { description: "Explore", prompt: "Look" }),
  ...sidechain([user("Look"), call("inner"), failure("inner", "Exit code 3")]),
  result("task", "Report"),
  user("Third"),
  call("open"),
];

const show = (...flags) => toolreel(["show", logFile(SESSION), ...flags]);
const shell = (script, ...args) =>
  spawnSync("sh", ["-c", script, process.execPath, BIN, ...args], {
    encoding: "utf8",
    env: environment(),
    maxBuffer: 2 ** 28,
  });

describe("flags", () => {
  test("--tools summary folds runs across thinking, and keeps failures in sight", () => {
    expect(show("--tools", "summary")).toEqual({
      status: 0,
      stderr: "",
      stdout: lines(
        ...["❯ First", "", "● Looking", "  [used 3 tools: Bash 2x, Read 1x] ✗ 1 failed", ""],
        ...["❯ Second", "", "  [used 1 tool: Agent 1x]", "", "❯ Third", "", "  [used 1 tool: Bash 1x]"],
      ),
    });
  });

  test("--thinking shows its text", () => {
    expect(show().stdout).not.toContain("Let me see");
    expect(show("--thinking").stdout).toContain("✱ Thinking…\n  Let me see\n● Looking\n");
  });

  test.for([
    ["2", ["Second"]],
    ["2-3", ["Second", "Third"]],
    ["2-", ["Second", "Third"]],
    ["-1", ["First"]],
    ["1,3", ["First", "Third"]],
  ])("--turns %s", ([range, prompts]) => {
    expect(show(`--turns=${range}`).stdout.match(/(?<=^❯ ).*/gm)).toEqual(prompts);
  });

  test("--tool picks one tool's calls, in any letter case", () => {
    expect(show("--tool", "read").stdout).toBe(lines("● Read(f)", "  ✗ No file"));
  });

  test("--errors finds a subagent's failures too, under their call", () => {
    expect(show("--errors").stdout).toBe(
      lines("● Read(f)", "  ✗ No file", "", "● Agent(Explore)", "    ● Bash(inner)", "      ✗ Exit code 3"),
    );
  });

  test("at the summary level too, where other blocks still end a run", () => {
    expect(show("--errors", "--tools", "summary").stdout).toBe(
      lines("  [used 1 tool: Read 1x] ✗ 1 failed", "", "  [used 1 tool: Bash 1x] ✗ 1 failed"),
    );
  });

  test("filters combine, also under --json, and say so when nothing is left", () => {
    expect(parseLines(show("--errors", "--tool", "Bash", "--turns", "2", "--json").stdout)).toMatchObject([
      { id: "inner" },
    ]);
    expect(show("--turns", "9")).toEqual({
      status: 0,
      stdout: "",
      stderr: "toolreel: nothing matches in the session's 3 turns\n",
    });
  });

  test("--verbose counts unknown records on standard error", () => {
    const { stdout, stderr } = toolreel(["show", logFile([user("Hi"), record("novel"), record("novel")]), "--verbose"]);
    expect(stdout).toBe("❯ Hi\n");
    expect(stderr).toContain("unknown record types: novel 2x");
  });

  test("--json gives each block once, as it reaches its final state", () => {
    const blocks = parseLines(show("--json").stdout);
    expect(blocks.map(({ index }) => index).sort((a, b) => a - b)).toEqual([...blocks.keys()]);
    expect(blocks[0]).toEqual({ kind: "prompt", id: SESSION[0].uuid, index: 0, turn: 1, text: "First" });
    expect(blocks.filter(({ kind }) => kind === "tool_call")).toMatchObject([
      { id: "b", name: "Read", label: "f", input: { file_path: "/x/f" }, status: "error", result: "No file" },
      { id: "a", status: "ok", result: "1\n2\n3\n4\n5\n6" },
      { id: "c" },
      { id: "inner", parentId: "task", exitCode: 3 },
      { id: "task" },
      { id: "open", status: "unanswered" },
    ]);
  });
});

describe("manners", () => {
  const longLog = () => logFile(Array.from({ length: 5000 }, (_, n) => assistant(`Line ${n} ${"é".repeat(100)}`)));

  test("reads standard input, and a path that is a pipe", () => {
    expect(toolreel(["show", "-"], { input: jsonl(SESSION) })).toEqual(show());
    expect(shell('cat "$2" | "$0" "$1" show /dev/stdin', logFile(SESSION)).stdout).toBe(show().stdout);
  });

  test("prints a piped log as it comes", async () => {
    const running = start(["show", "-"]);
    running.child.stdin.write(jsonl([user("Early")]));
    await running.prints("❯ Early\n");
  });

  test("streams past a call that is not answered within 16 MB", async () => {
    const filler = Array.from({ length: 170 }, (_, n) => [call(`f${n}`), result(`f${n}`, "x".repeat(100_000))]).flat();
    const running = start(["show", "-"]);
    running.child.stdin.write(jsonl([call("slow"), ...filler, ...filler.slice(0, 20)]));
    await running.prints("● Bash(f169)");
    running.child.stdin.end(jsonl([result("slow", "at last")]));
    await running.closed;
    expect(running.stdout).toMatch(/^● Bash\(slow\)\n\n.*\n\n● Bash\(slow\)\n {2}└ at last\n$/s);
  });

  test("| head ends quietly, and a slow pipe gets every byte", () => {
    const path = longLog();
    expect(shell('{ "$0" "$1" show "$2"; echo "exit $?" >&2; } | head -n 1', path).stderr).toBe("exit 0\n");
    expect(shell('"$0" "$1" show "$2" | { sleep 1; cat; }', path).stdout).toBe(toolreel(["show", path]).stdout);
  });

  test("a full disk is an error", (context) => {
    context.skip(!existsSync("/dev/full"), "this system has no /dev/full");
    const full = openSync("/dev/full", "w");
    for (const argument of [logFile(SESSION), "--help"]) {
      const { status, stderr } = toolreel(["show", argument], { stdio: ["ignore", full, "pipe"] });
      expect([status, stderr]).toEqual([1, expect.stringMatching(/^toolreel: cannot write the output: ENOSPC.*\n$/)]);
    }
    closeSync(full);
  });

  test("without WebAssembly the output is the same", () => {
    const path = longLog();
    const { stdout } = spawnSync(process.execPath, ["--jitless", BIN, "show", path], {
      encoding: "utf8",
      env: environment(),
      maxBuffer: 2 ** 28,
    });
    expect(stdout).toBe(toolreel(["show", path]).stdout);
  });

  test("FORCE_COLOR colours a pipe, with our codes and none of the log's", () => {
    const path = logFile([user("a\x1b]0;title\x07\x1b[5mb\ud800")]);
    expect(toolreel(["show", path]).stdout).toBe("❯ ab\ufffd\n");
    expect(toolreel(["show", path], { env: { FORCE_COLOR: "1" } }).stdout).toBe(
      "\x1b[1;36m❯ \x1b[0m\x1b[1mab\ufffd\x1b[0m\n",
    );
  });

  test("a terminal gets colour unless NO_COLOR, and lines fitted to its width", (context) => {
    needProgram(context, "script");
    const path = logFile([user("one two three four five six seven")]);
    const command = `stty cols 24; '${process.execPath}' '${BIN}' show '${path}'`;
    const onTerminal = (env) =>
      spawnSync("script", ["-qec", command, "/dev/null"], { encoding: "utf8", env: environment(env) }).stdout;
    expect(onTerminal({})).toContain("\x1b[1mone two three four\x1b[0m");
    expect(onTerminal({ NO_COLOR: "1" })).toBe("❯ one two three four\r\n  five six seven\r\n");
  });

  test("damage is one warning on standard error, and no failure", () => {
    const path = logFile(`${jsonl([user("Hi")])}null\n{"cut`);
    expect(toolreel(["show", path])).toEqual({
      status: 0,
      stdout: "❯ Hi\n",
      stderr: `toolreel: ${path}: skipped 2 unreadable lines (lines 2, 3)\n`,
    });
  });

  test("an empty log says so", () => {
    expect(toolreel(["show", logFile("")])).toMatchObject({
      status: 0,
      stdout: "",
      stderr: expect.stringContaining("has no messages"),
    });
  });

  test.for([
    [() => logFile("just words\n"), "it seems to be plain text"],
    [() => "./missing.jsonl", "cannot read ./missing.jsonl: there is no such file"],
    [() => dirname(logFile("")), "is a folder"],
  ])("a failure exits with 1 and names its cause: %#", ([path, cause]) => {
    const { status, stdout, stderr } = toolreel(["show", path()]);
    expect([status, stdout, stderr.split("\n").length]).toEqual([1, "", 2]);
    expect(stderr).toContain(cause);
  });

  test.for([["show --tools lots"], ["show --turns 7-3"], ["show --turns 0"], ["show --nope"], ["show a b"], ["shwo"]])(
    "wrong usage exits with 2: %s",
    ([args]) => {
      expect(toolreel(args.split(" "))).toMatchObject({
        status: 2,
        stdout: "",
        stderr: expect.stringContaining("--help"),
      });
    },
  );

  test.for([[[]], [["--help"]], [["show", "--help"]]])("help for %j ends with examples", ([args]) => {
    expect(toolreel(args)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/\nExamples:\n( {2}toolreel .*\n)+$/),
    });
  });
});
