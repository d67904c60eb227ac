import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { accessibilityFaults, eventually, openPage } from "./support/browser.js";
import { assistant, call, failure, result, sidechain, system, user } from "./support/claude.js";
import { BIN, environment, parseLines } from "./support/cli.js";
import * as codex from "./support/codex.js";
import * as copilot from "./support/copilot.js";
import * as cursor from "./support/cursor.js";
import { edit } from "./support/edits.js";
import { write } from "./support/files.js";
import * as gemini from "./support/gemini.js";
import * as kimi from "./support/kimi.js";
import { needProgram } from "./support/needs.js";
import * as opencode from "./support/opencode.js";
import * as pi from "./support/pi.js";
import { serve } from "./support/serve.js";
import { inTerminal } from "./support/terminal.js";
import { machine } from "./support/watch.js";

const MINUTE = 60_000;
const THREAD = codex.idAt(0);
const RM = () => [user("Clean up"), call("c", "Bash", { command: "rm -r build", description: "Tidy" })];
const ASK = () => [user("Choose"), call("q", "AskUserQuestion", { questions: [{ question: "Which fruit?" }] })];
const DONE = () => [user("Greet"), assistant("Hello"), system("turn_duration", { durationMs: 5 })];
const brief = ({ state, reason, source }) => [state, reason, source];

function agentProcess() {
  const child = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"]);
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

/** A session in each state. */
function busyMachine() {
  const here = machine();
  here.claude("asks", { gitBranch: "fruit" }).add(ASK(), 4 * MINUTE);
  here.claude("runs").add(RM(), 10 * MINUTE);
  here.claude("ended").add(DONE(), MINUTE);
  here.claude("thinks").add([user("Ponder")]);
  here.claude("broke").add([user("Try"), assistant("API Error: 529", { isApiErrorMessage: true })]);
  here.claude("old").add(RM(), 24 * 60 * MINUTE);
  return here;
}

describe("states", () => {
  test("follow from logs alone, with those that need the user first", () => {
    const here = busyMachine();
    expect(here.states().map((row) => [row.id, ...brief(row), row.mayBeWaiting])).toEqual([
      ["asks", "waiting", "question: Which fruit?", "recorded", false],
      ["broke", "failed", "API Error: 529", "recorded", false],
      ["ended", "done", "Hello", "recorded", false],
      ["runs", "working", "Bash(rm -r build)", "inferred", true],
      ["thinks", "working", "", "inferred", false],
    ]);
    expect(here.run(["watch", "--once", "--short"]).stdout).toBe(
      "1 waiting, 1 failed, 1 done, 1 working, 1 running or waiting\n",
    );
  });

  test("are the same in list", () => {
    const here = busyMachine();
    const listed = parseLines(here.run(["list", "--json"]).stdout).map(({ id, state, live }) => [id, state, live]);
    const watched = here.states().map(({ id, state }) => [id, state, true]);
    expect(listed.sort()).toEqual([...watched, ["old", "gone", false]].sort());
    expect(here.run(["list"]).stdout).toMatch(/Clean up .* \? running or waiting/);
  });

  test("with nothing active, it says so, and the short line is empty", () => {
    const { run } = machine();
    expect(run(["watch", "--once"])).toEqual({ status: 0, stdout: "", stderr: "toolreel: no session is active\n" });
    expect(run(["watch", "--once", "--short"])).toEqual({ status: 0, stdout: "\n", stderr: "" });
  });

  test("a status file tells an approval, however long it waits, and a kill", async () => {
    const [here, agent] = [machine(), agentProcess()];
    const { path } = here.claude(THREAD).add(RM(), 48 * 60 * MINUTE);
    utimesSync(path, 1e9, 1e9);
    here.status(THREAD, "waiting", { pid: agent.pid, waitingFor: "permission prompt" });
    write(join(here.home, ".claude/sessions/1.json"), "{ half");
    const watch = here.watch();
    await watch.reaches({ id: THREAD, state: "waiting", reason: "approval: Bash(rm -r build)", source: "recorded" });
    here.status(THREAD, "busy", { pid: agent.pid });
    await watch.reaches({ state: "working" });
    agent.kill("SIGKILL");
    await watch.reaches({ state: "gone", reason: "its process has ended" });
    expect([await watch.interrupt(), watch.stderr]).toEqual([0, ""]);
  });

  test.for([
    ["an earlier start", { startedAt: Date.now() - 24 * 60 * MINUTE }],
    ...(process.platform === "linux" ? [["another count of ticks", { procStart: "1" }]] : []),
  ])("a process id that is in use again is told by %s", ([, fields]) => {
    const here = machine();
    here.claude("s").add(RM());
    here.status("s", "waiting", { pid: agentProcess().pid, ...fields });
    expect(here.states().map(brief)).toEqual([["gone", "its process has ended", "recorded"]]);
  });

  test("a session whose status file was removed has exited", async () => {
    const here = machine();
    here.claude("s", { version: "2.1.400" }).add(DONE());
    const file = here.status("s", "idle");
    const watch = here.watch();
    await watch.reaches({ state: "done" });
    rmSync(file);
    await watch.reaches({ state: "gone", reason: "it exited" });
  });

  test("list takes an old log that was just copied for gone, until it gets a prompt", () => {
    const here = machine();
    const log = here.claude("s").add(DONE(), 3 * 24 * 60 * MINUTE);
    const listed = () => parseLines(here.run(["list", "--json"]).stdout).map(({ state }) => state);
    expect(listed()).toEqual(["gone"]);
    log.add([user("Go on")]);
    expect(listed()).toEqual(["working"]);
  });

  test("a busy subagent means working, after the main turn has ended too", () => {
    const here = machine();
    const launched = { toolUseResult: { status: "async_launched", agentId: "x" } };
    here
      .claude("s")
      .add(
        [user("Go"), call("a", "Agent", { prompt: "Look" }), result("a", "Started", launched), ...DONE().slice(1)],
        40 * MINUTE,
      );
    const subagent = here.log(".claude/projects/-project/s/subagents/agent-x.jsonl", { sessionId: "s", agentId: "x" });
    subagent.add(sidechain([user("Look"), call("r"), result("r")]));
    expect(here.states().map(brief)).toEqual([["working", "a subagent", "inferred"]]);
    expect(parseLines(here.run(["list", "--json"]).stdout)).toMatchObject([{ state: "working" }]);
    subagent.add(sidechain([assistant("Looked")]));
    expect(here.states()).toEqual([]);
  });

  test("a line comes for each change, from a folder that did not exist at the start too", async () => {
    const here = machine();
    here.claude("first").add(DONE());
    const watch = here.watch();
    await watch.reaches({ id: "first" });
    const log = here.log(codex.rolloutPath(THREAD));
    log.add([codex.meta(THREAD), codex.event("task_started"), codex.message("user", "Go")]);
    await watch.reaches({ id: THREAD, agent: "codex", state: "working", source: "recorded" });
    const primary = { used_percent: 42.5, window_minutes: 300, resets_at: Date.now() / 1000 + 60 };
    const info = {
      last_token_usage: codex.tokens(500, 0, 5),
      total_token_usage: codex.tokens(500, 0, 5),
      model_context_window: 1000,
    };
    log.add([
      codex.message("assistant", "Gone"),
      codex.event("token_count", { info, rate_limits: { primary } }),
      codex.event("task_complete"),
    ]);
    await watch.reaches({
      state: "done",
      contextTokens: 500,
      contextWindow: 1000,
      rateLimits: [{ usedPercent: 42.5 }],
    });
    expect(watch.lines().map(({ state }) => state)).toEqual(["done", "working", "done"]);
  });

  test("a log that is deleted or emptied has gone, and one that is written anew has not", async () => {
    const here = machine();
    const [deleted, emptied, rewritten] = ["deleted", "emptied", "rewritten"].map((id) => here.claude(id).add(ASK()));
    const watch = here.watch();
    await watch.reaches({ id: "rewritten" });
    const text = readFileSync(rewritten.path);
    writeFileSync(rewritten.path, "");
    await sleep(50);
    writeFileSync(rewritten.path, text);
    rmSync(deleted.path);
    writeFileSync(emptied.path, "");
    for (const id of ["deleted", "emptied"]) await watch.reaches({ id, state: "gone" });
    emptied.add(DONE());
    await watch.reaches({ id: "emptied", state: "done" });
    expect(watch.lines().filter(({ id }) => id === "rewritten")).toHaveLength(1);
  });

  test("an error that is tried again is no failure", () => {
    const here = machine();
    const log = here.claude("s").add([user("Go"), system("api_error", { error: { status: 529 } })]);
    expect(here.states().map(brief)).toEqual([["working", "API Error: 529", "recorded"]]);
    log.add([assistant("API Error: 529", { isApiErrorMessage: true })]);
    expect(here.states()).toMatchObject([{ state: "failed" }]);
  });

  test("a reader that has stopped holds up no signal", async () => {
    const here = machine();
    for (let n = 0; n < 40; n++) here.claude(`s${n}`, { gitBranch: "b".repeat(20_000) }).add(ASK());
    const child = spawn(process.execPath, [BIN, "watch"], { env: environment(here.env) });
    onTestFinished(() => void child.kill("SIGKILL"));
    await once(child.stdout, "readable");
    await sleep(200);
    child.kill("SIGTERM");
    expect((await once(child, "exit"))[0]).toBe(0);
  });

  test("a reader that is far behind gets each session's state, and one that has left ends it", async () => {
    const here = machine();
    const logs = Array.from({ length: 40 }, (_, n) =>
      here.claude(`s${n}`, { gitBranch: "b".repeat(50_000) }).add(ASK()),
    );
    const watch = here.watch();
    await eventually(() => watch.lines().length).toBe(logs.length);
    watch.child.stdout.destroy();
    logs[0].add(DONE());
    expect([(await watch.closed)[0], watch.stderr]).toEqual([0, ""]);
  });

  test("a loop and a shared file are warned of", () => {
    const here = machine();
    const tries = [1, 2, 3].flatMap((n) => [
      call(`t${n}`, "Bash", { command: "make" }),
      failure(`t${n}`, "Exit code 2"),
    ]);
    here.claude("one").add([user("Go"), ...edit("a.ts", 1, "a", "b"), ...tries]);
    here.claude("two").add([user("Go"), ...edit("a.ts", 1, "b", "c")]);
    expect(Object.fromEntries(here.states().map(({ id, warnings }) => [id, warnings]))).toEqual({
      one: ["the same call has failed 3 times: Bash(make)", "claude-code two also edits a.ts"],
      two: ["claude-code one also edits a.ts"],
    });
  });

  test("without watches, changes still show", async (context) => {
    needProgram(context, "unshare");
    const limited = ["-Ur", "sh", "-c", 'echo 0 > /proc/sys/user/max_inotify_watches && exec "$@"', "sh"];
    if (spawnSync("unshare", [...limited, "true"]).status !== 0) context.skip("no user namespace can be made here");
    const here = machine();
    const log = here.claude("s").add([user("Go")]);
    const child = spawn("unshare", [...limited, process.execPath, BIN, "watch"], { env: environment(here.env) });
    onTestFinished(() => void child.kill("SIGKILL"));
    let printed = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        printed += text;
      });
    await eventually(() => printed).toContain("cannot watch all folders (ENOSPC)");
    log.add(DONE().slice(1));
    here.claude("new").add(ASK());
    await eventually(() => printed).toMatch(/"done".*"waiting"|"waiting".*"done"/s);
  });
});

describe("what logs mark", () => {
  const started = (text) => [codex.event("task_started"), codex.message("user", text)];
  const ended = (text) => [codex.message("assistant", text), codex.event("task_complete")];

  test("a Codex subagent works until its turn ends, whatever it says", async () => {
    const [here, child] = [machine(), codex.idAt(1)];
    const spawn = [codex.call("c", "spawn_agent", { message: "Look" }), codex.output("c", `{"agent_id":"${child}"}`)];
    const subagent = here.log(codex.rolloutPath(child));
    subagent.add([
      codex.meta(child, codex.spawnedBy(THREAD)),
      ...started("Look"),
      codex.message("assistant", "I will"),
    ]);
    here.log(codex.rolloutPath(THREAD)).add([codex.meta(THREAD), ...started("Go"), ...spawn, ...ended("Sent")]);
    const watch = here.watch();
    await watch.reaches({ id: THREAD, state: "working", reason: "a subagent" });
    subagent.add(ended("Seen"));
    await watch.reaches({ id: THREAD, state: "done", reason: "Sent" });
  });

  test("a Codex thread goes on in a second file", async () => {
    const here = machine();
    const { path } = here.log(codex.rolloutPath(THREAD)).add([codex.meta(THREAD), ...started("Go"), ...ended("Gone")]);
    const watch = here.watch([path]);
    await watch.reaches({ state: "done" });
    here.log(codex.rolloutPath(`${THREAD}_${codex.idAt(1)}`)).add([codex.meta(THREAD), ...started("Again")]);
    await watch.reaches({ state: "working", source: "recorded" });
  });

  test("Copilot CLI logs its approvals and its exit", () => {
    const [here, { cli, event }] = [machine(), copilot];
    const log = here.log(".copilot/session-state/s/events.jsonl");
    const after = (...events) => log.add(events) && here.states().map(brief);
    const asked = [
      cli.start(),
      cli.user("Go"),
      cli.asks("c", "bash", { command: "ls" }),
      event("permission.requested"),
    ];
    expect(after(...asked)).toEqual([["waiting", "approval: bash(ls)", "recorded"]]);
    expect(after(event("permission.completed"))).toEqual([["working", "bash(ls)", "inferred"]]);
    expect(after(cli.ends("c", "a"), cli.reply("One"), cli.shutdown({}))).toEqual([["gone", "it exited", "recorded"]]);
    expect(after(event("session.resume"), cli.user("More"))).toEqual([["working", "", "inferred"]]);
  });

  test("a Cline task is one array, without a newline", () => {
    const here = machine();
    const history = [{ role: "user", content: [{ type: "text", text: "<task>Go</task>" }] }];
    write(join(here.home, ".cline/data/tasks/1790000000000/api_conversation_history.json"), JSON.stringify(history));
    expect(here.states()).toMatchObject([{ agent: "cline", state: "working" }]);
  });

  test("Cursor's transcript is a session, though Cursor prints it", () => {
    const here = machine();
    const log = here.log(`.cursor/projects/app/agent-transcripts/${THREAD}/${THREAD}.jsonl`);
    log.add([cursor.user("Go"), cursor.reply("Gone"), { type: "turn_ended", status: "success" }]);
    expect(here.states().map(brief)).toEqual([["done", "Gone", "recorded"]]);
    expect(parseLines(here.run(["list", "--json"]).stdout)).toMatchObject([{ state: "done" }]);
  });

  test("pi's reply says that it is the last, and Kimi's words are no end within a step", () => {
    const here = machine();
    const said = [pi.user("Go"), pi.reply(["Gone"], { stopReason: "stop" })];
    here.log(".pi/agent/sessions/--app--/s.jsonl").add(pi.session("s", said));
    const step = [kimi.header(), kimi.user("Go"), kimi.step(), kimi.text("I will")];
    here.log(`${kimi.FOLDER}/agents/main/wire.jsonl`, { time: Date.now() }).add(step);
    expect(here.states().map(brief)).toEqual([
      ["done", "Gone", "recorded"],
      ["working", "", "recorded"],
    ]);
  });

  test("opencode works while a reply arrives, and each commit shows at once", async () => {
    const [here, { v1, session }] = [machine(), opencode];
    const writer = opencode.openWriter(join(here.home, ".local/share/opencode/opencode.db"));
    onTestFinished(writer.close);
    const time = { created: Date.now() };
    const words = { type: "text", text: "I will", time: { start: Date.now(), end: Date.now() } };
    const [prompt, reply] = [v1.user("Go"), v1.reply([words], { time })];
    prompt.info.time = time;
    const save = () => writer.save(session("s", [prompt, reply]));
    save();
    const watch = here.watch();
    await watch.reaches({ state: "working", source: "recorded" });
    for (let n = 0; n < 5; n++) {
      reply.parts.push({
        ...v1.tool(`c${n}`, "bash", { command: `ls ${n}` }, "", {}, { status: "running" }),
        id: `z${n}`,
      });
      save();
      await expect.poll(() => watch.stdout, { timeout: 5000 }).toContain(`bash(ls ${n})`);
    }
    writer.exec("DELETE FROM part; DELETE FROM message; DELETE FROM session");
    await watch.reaches({ state: "gone" });
  });
});

describe("hooks", () => {
  const hook = (here, fields, ...agent) =>
    here.run(["watch", "--hook", ...agent], { input: JSON.stringify({ session_id: "chat", ...fields }) });

  test("tell an approval from a running call, until the log goes on", async () => {
    const here = machine();
    const log = here.log(".gemini/tmp/p/chats/session-1.jsonl");
    log.add([gemini.header(), gemini.user("1", "Go"), gemini.reply("2", "", { toolCalls: [gemini.call("ls")] })]);
    const watch = here.watch();
    await watch.reaches({ state: "working", mayBeWaiting: true });
    const asked = { hook_event_name: "Notification", notification_type: "ToolPermission", details: { type: "exec" } };
    expect(hook(here, asked)).toEqual({ status: 0, stdout: "", stderr: "" });
    await watch.reaches({ state: "waiting", reason: "approval: run_shell_command(ls)", source: "recorded" });
    log.add([
      gemini.reply("2", "", { toolCalls: [gemini.call("ls", { output: "a" })] }),
      gemini.reply("3", "One file"),
    ]);
    await watch.reaches({ state: "done", reason: "One file" });
    hook(here, { hook_event_name: "SessionEnd" }, "gemini");
    await watch.reaches({ state: "gone" });
  });

  test("never fail or hold up the agent", async () => {
    const here = machine();
    const quiet = { status: 0, stdout: "", stderr: "" };
    for (const input of ["", "nonsense", "[]", '{"session_id":"../x","hook_event_name":"constructor"}'])
      expect(here.run(["watch", "--hook", "nobody"], { input })).toEqual(quiet);
    const file = join(here.home, "a file");
    writeFileSync(file, "");
    const input = JSON.stringify({ session_id: "s", hook_event_name: "Stop" });
    expect(here.run(["watch", "--hook"], { input, env: { TOOLREEL_HOME: file } })).toEqual(quiet);
    const neverClosed = spawn(process.execPath, [BIN, "watch", "--hook"], { env: environment(here.env) });
    expect((await once(neverClosed, "exit"))[0]).toBe(0);
  });

  test("--setup prints settings whose command works as it is", () => {
    const here = machine();
    here.log(codex.rolloutPath(THREAD)).add([codex.meta(THREAD), codex.message("user", "Go"), codex.call("ls")]);
    const { stdout, stderr } = here.run(["watch", "--setup", "codex"]);
    const input = JSON.stringify({ session_id: THREAD, hook_event_name: "PermissionRequest" });
    spawnSync(JSON.parse(stdout).hooks.PermissionRequest[0].hooks[0].command, { shell: true, input, env: here.env });
    expect([stderr, here.states()[0].state]).toEqual([expect.stringContaining("~/.codex/hooks.json"), "waiting"]);
    expect(here.run(["watch", "--setup", "aider"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("codex"),
    });
  });
});

describe("on a screen", () => {
  test("the board has the urgent first, keeps a log's escapes out, and Enter opens the viewer", async (context) => {
    const here = busyMachine();
    here.claude("evil").add([user("Hide \x1b[2J\x1b]0;owned\x07this")]);
    const terminal = inTerminal(context, ["watch"], { env: here.env, columns: 110, rows: 30 });
    const titles = [];
    terminal.emulator.onTitleChange((title) => titles.push(title));
    await terminal.shows(
      /waiting for 4m +project fruit +Choose.*\n +question: Which fruit\?[\s\S]*running or waiting for 10m[\s\S]*Hide/,
    );
    terminal.type("\r");
    await terminal.shows(/❯ Choose[\s\S]*◆ waiting +Choose/);
    terminal.type("q");
    await terminal.shows(/toolreel watch +1 waiting/);
    terminal.type("q");
    expect([await terminal.ended(), titles]).toEqual([0, []]);
  });

  test("a narrow board keeps the states and the titles", async (context) => {
    const terminal = inTerminal(context, ["watch"], { env: busyMachine().env, columns: 40, rows: 10 });
    await terminal.shows(/^ 1 waiting, 1 failed[\s\S]*waiting for 4m project fruit +Choose/);
  });

  test("the picker has the states", async (context) => {
    await inTerminal(context, [], { env: busyMachine().env }).shows(/✗ failed +Try[\s\S]*◆ waiting +Choose/);
  });

  test("the page starts with the board, counts in its title, and follows", async (context) => {
    const here = busyMachine();
    const { page } = await openPage(context, (await serve(["--root", join(here.home, ".claude")])).url);
    const rows = () => page.getByRole("listitem").allInnerTexts();
    await eventually(async () => (await rows())[0]).toMatch(/waiting for 4m\s+Choose\s+question: Which fruit\?/);
    expect([await page.title(), await accessibilityFaults(page)]).toEqual(["(2) Now · toolreel", []]);
    await page.getByRole("link", { name: /Clean up/ }).click();
    await page.getByRole("status").getByText("running or waiting").waitFor();
    here.status("runs", "waiting", { waitingFor: "permission prompt" });
    await eventually(() => page.getByRole("status").first().innerText()).toBe("◆ waiting");
    await eventually(() => page.title()).toBe("(3) Clean up · toolreel");
  });
});
