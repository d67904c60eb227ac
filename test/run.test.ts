import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, MODEL, modelForRun } from "./support/agent.js";
import { parseLines, start, toolreel, toolreelAsync } from "./support/cli.js";
import { folderWith } from "./support/files.js";
import { inTerminal } from "./support/terminal.js";
import { eventually, isAlive } from "./support/tools.js";

const DONE = { text: "Done." };

async function project(script, files) {
  const { url, requests } = await modelForRun(script);
  const home = folderWith();
  const env = { TOOLREEL_HOME: home, ANTHROPIC_API_KEY: "test-key", ANTHROPIC_BASE_URL: url, ANTHROPIC_MODEL: MODEL };
  const place = { cwd: folderWith(files), env };
  return {
    ...{ url, requests, place },
    run: (args, options) => toolreelAsync(["run", ...args], { ...place, ...options }),
    show: (...args) => toolreel(["show", ...args], place).stdout,
    read: (name) => readFileSync(join(place.cwd, name), "utf8"),
    logPath: () =>
      join(
        home,
        "runs",
        readdirSync(join(home, "runs")).find((name) => name.endsWith(".jsonl")),
      ),
    sent: () => JSON.stringify(requests.at(-1).messages),
  };
}

describe.for(["anthropic", "openai"])("with %s, the agent fixes a failing test", (provider) => {
  const files = {
    "sum.js": "module.exports = (a, b) =>\n  a - b;\n",
    "test.js": 'require("assert").equal(require("./sum")(1, 2), 3);\nconsole.log("all passed");\n',
  };
  const runTests = "<run>\nconsole.log(await tools.Bash({ command: 'node test.js' }));\n</run>";
  const scripts = {
    native: [
      bash("node test.js"),
      call("Read", { file_path: "sum.js" }),
      call("Edit", { file_path: "sum.js", old_string: "a - b", new_string: "a + b" }),
      bash("node test.js"),
    ],
    tags: [runTests, "<R:sum.js>", "It subtracts.\n<E:sum.js:2-2>\n  a + b;\n</E>", runTests].map((text) => ({ text })),
  };

  test.for(["native", "tags"])("by %s calls, and show replays the run", async (protocol) => {
    const verdict = ({ messages }) => ({
      text: JSON.stringify(messages.at(-1)).includes("all passed") ? "Fixed." : "Still failing.",
    });
    const { run, show, read, url, requests } = await project([...scripts[protocol], verdict], files);
    const api = provider === "openai" ? ["--provider", "openai", "--model", MODEL, "--base-url", `${url}/v1`] : [];
    const { status, stdout, stderr } = await run([
      "Fix the test",
      ...api,
      "--protocol",
      protocol,
      "--mode",
      "acceptEdits",
      "--allow",
      "Bash(node test.js)",
    ]);
    expect([status, read("sum.js")]).toEqual([0, "module.exports = (a, b) =>\n  a + b;\n"]);
    expect(JSON.stringify(requests[1].messages)).toContain("AssertionError");
    expect(stdout).toMatch(/^❯ Fix the test\n.*✗.*● Read\(sum.js\).*● Edit.*all passed.*● Fixed\./s);
    expect(stderr).toMatch(/5 responses, 600 tokens, \$0.0030 at list prices/);
    expect(show()).toBe(stdout);
  });
});

test("piped, it takes the task from standard input, never asks, and prints blocks for --json", async () => {
  const { run, show } = await project([bash("touch made"), DONE]);
  const { status, stdout } = await run(["--json"], { input: "\ufeffDo\r\nit\r\n" });
  const blocks = parseLines(stdout).filter(({ kind }) => kind !== "context");
  expect([status, ...blocks.slice(0, 3)]).toMatchObject([
    0,
    { text: "Do\nit" },
    { status: "denied" },
    { text: "Done." },
  ]);
  expect(show("--json")).toBe(stdout);
});

test.for([
  [["Go"], { ANTHROPIC_API_KEY: "" }, 1, /^toolreel: ANTHROPIC_API_KEY is not set[^\n]*\.\n$/],
  [["Go", "--base-url", "localhost:1"], {}, 1, /must start with http/],
  [["Go", "--provider", "openai"], {}, 1, /name the model with --model/],
  [["--continue"], {}, 1, /there is no run of the project in/],
  [["/nothing"], {}, 1, /no command \/nothing. There are: \/help/],
  [[], {}, 2, /give a task/],
  [["Go", "--max-cost", "free"], {}, 2, /US dollars/],
])("run %j with %j is refused", async ([args, env, status, message]) => {
  const { run, place } = await project([]);
  expect(await run(args, { env: { ...place.env, ...env } })).toEqual({
    status,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("a dead server gets one sentence", async () => {
  const { run } = await project([]);
  const server = createServer().listen(0, "127.0.0.1");
  await eventually(() => server.listening).toBe(true);
  const address = `http://127.0.0.1:${server.address().port}`;
  server.close();
  const { status, stderr } = await run(["Go", "--base-url", address]);
  expect([status, stderr]).toEqual([
    1,
    `toolreel: cannot reach ${address}: the connection was refused; check that the server is running.\n`,
  ]);
});

test.for([
  ["SIGINT", 130, "The command was cancelled"],
  ["SIGKILL", null, "the run ended while this call was open"],
])("after %s in the middle of a call, the run resumes", async ([signal, status, told]) => {
  const calls = [...bash("echo first").calls, ...bash("echo $$ > pid; sleep 60").calls];
  const { run, show, read, place, sent, logPath } = await project([{ thinking: "Plan", calls }, DONE]);
  const running = start(["run", "Go", "--allow", "Bash", "--mode", "bypassPermissions"], place);
  await eventually(() => existsSync(join(place.cwd, "pid")) && read("pid")).toMatch(/\d\n/);
  expect((await run(["--continue", "Too"])).stderr).toContain("this run is still going");
  running.child.kill(signal);
  expect((await running.closed)[0]).toBe(status);
  await eventually(() => isAlive(read("pid"))).toBe(false);

  appendFileSync(logPath(), '{"type":"user","mess');
  const id = logPath().slice(-42, -34);
  expect(await run(["--resume", id, "Next"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^❯ Next\n\n● Done\./),
  });
  expect(sent()).toMatch(new RegExp(`Plan.*first.*${told}.*Next`));
  expect(show(id)).toMatch(/└ first.*✗ Cancelled.*❯ Next.*Done/s);
});

test("a custom command expands, and is listed with the built-in ones", async () => {
  const files = {
    ".claude/commands/git/fix.md":
      "---\r\ndescription: Fix an issue\r\n---\r\nFix $ARGUMENTS, then test $ARGUMENTS.\r\n",
  };
  const { run, requests } = await project([DONE], files);
  expect((await run(["/help"])).stdout).toMatch(/\/cost .*\n\/exit .*\n\/git:fix +Fix an issue\n/);
  expect((await run(["/git:fix $& 7"])).stdout).toMatch(/^❯ \/git:fix \$& 7\n/);
  expect(requests[0].messages).toMatchObject([{ content: [{ text: "Fix $& 7, then test $& 7." }] }]);
});

describe("on a terminal", () => {
  test("it takes prompts in turn, and leaves what show prints", async (context) => {
    const long = Array.from({ length: 40 }, (_, line) => `line ${line}`).join("\n");
    const { place, show, sent } = await project([{ text: long, ...bash("sleep 0.2; echo hi") }, DONE, DONE]);
    const terminal = inTerminal(context, ["run", "--allow", "Bash"], { ...place, rows: 10 });
    await terminal.shows(/❯$/);
    terminal.type("One\r");
    await terminal.shows(/Crunched.*\n\n❯$/);
    terminal.type("Two\rlines\r");
    await terminal.shows(/lines.*Crunched[^\n]*\n\n❯$/s);
    expect([terminal.text().replace(/^.*?\n\n(?=❯)/s, ""), sent()]).toEqual([
      `${show()}\n❯`,
      expect.stringContaining("Two\\nlines"),
    ]);
    terminal.type("/cost\r");
    await terminal.shows(/3 responses.*subscription.*❯$/s);
    terminal.type("/exit\r");
    expect(await terminal.ended()).toBe(0);
  });

  test("it asks, with the diff, and takes no with a reason, or always", async (context) => {
    const edit = (to) => call("Edit", { file_path: "a", old_string: "old", new_string: `old ${to}` });
    const { place, read, sent } = await project([edit("1"), edit("2"), edit("3"), DONE], { a: "old\n" });
    const terminal = inTerminal(context, ["run", "Go"], place);
    await terminal.shows(/-old\n *\+old 1.*needs your approval.*then Enter:$/s);
    // Words that start like an answer are none.
    terminal.type("and why not that\r");
    await terminal.shows(/\+old 2.*then Enter:$/s);
    terminal.type("a\r");
    expect([await terminal.ended(), read("a"), sent()]).toEqual([
      0,
      "old 3 2\n",
      expect.stringContaining("Their reason: and why not that"),
    ]);
  });

  test.for(["\x03", "\x1b"])("%j at a question stops the turn", async (key, context) => {
    const { place } = await project([bash("touch made")]);
    const terminal = inTerminal(context, ["run", "Go"], place);
    await terminal.shows(/then Enter:$/);
    terminal.type(key);
    expect([await terminal.ended(), existsSync(join(place.cwd, "made"))]).toEqual([130, false]);
  });

  test("a paste stays as it is, and waits for Enter", async (context) => {
    const { place, requests } = await project([DONE]);
    const terminal = inTerminal(context, ["run"], place);
    await terminal.shows(/❯$/);
    terminal.type("\x1b[200~all:\r\tcc \\\r/c\tx\r\x1b[201~");
    await terminal.shows(/\/c\s+x$/);
    terminal.type("Why?\r");
    await terminal.shows(/Crunched/);
    expect(requests[0].messages[0].content[0].text).toBe("all:\n\tcc \\\n/c\tx\nWhy?");
  });

  test("text and progress show as they come, and Ctrl-C stops only the turn", async (context) => {
    const delegate = call("Agent", { description: "Side job", prompt: "Wait" });
    const { place } = await project([{ text: "So far \x1b[2Jso good", breaks: "hang" }, delegate, bash("sleep 60")]);
    const terminal = inTerminal(context, ["run", "--allow", "Bash"], place);
    for (const live of [/● So far so good\n\n✱ Working/, /● Agent\(Side job\)\n {2}└ Bash\(sleep 60\)/]) {
      await terminal.shows(/❯$/);
      terminal.type("Go\r");
      await terminal.shows(live);
      terminal.type("\x03");
      await terminal.shows(/Interrupted by the user\n\n❯$/);
    }
    terminal.type("\x04");
    expect([await terminal.ended(), terminal.text()]).toEqual([0, expect.stringContaining("toolreel run --resume")]);
  });
});
