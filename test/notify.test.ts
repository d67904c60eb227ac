import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { receiver, slack, TELEGRAM_TOKEN, telegram } from "./support/chat.js";
import { assistant, call, failure, result, system, user } from "./support/claude.js";
import { write } from "./support/files.js";
import { eventually } from "./support/tools.js";
import { machine } from "./support/watch.js";

const CHATS = { slack, telegram };
const HOUR = 3_600_000;
const KEY = `ghp_${"a1B2".repeat(9)}`;
const HOSTILE = `-x <!channel> @all *b* \`\`\` https://e.example <b>&lt; $(touch owned) "; touch owned; " ${KEY}`;
const SHOWN = HOSTILE.replace(KEY, "[redacted:github-token]");
const ask = (question) => call(question, "AskUserQuestion", { questions: [{ question }] });
const end = (text) => [assistant(text), system("turn_duration", { durationMs: 5 })];

/** With one session that was waiting before the start. */
async function watchWith(args, env, here = machine()) {
  here.claude("early").add([user("Early"), ask("Old news?")]);
  const log = here.claude("s").add([user("Fix it")], 120_000);
  const watch = here.watch(args, env);
  await watch.reaches({ id: "s" });
  return { here, log, watch };
}

describe("--notify", () => {
  test("tells once of a wait, a long turn, a failure and the budget, and of nothing else", async () => {
    const hook = await receiver();
    const { here, log, watch } = await watchWith(["--notify", `${hook.url}/in`, "--budget", "1"]);
    const told = () => hook.messages.map(({ event, id, reason }) => `${id} ${event} ${reason}`);
    const expected = [];
    const tells = (line) => eventually(told).toEqual(expected.push(line) && expected);
    here.claude("short").add([user("Quick"), ...end("At once")]);
    log.add([ask("Really?")]);
    await tells("s waiting question: Really?");
    log.add([result("Really?"), ...end("Fixed")]);
    await tells("s done Fixed");
    log.add([user("More"), assistant("API Error: 500", { isApiErrorMessage: true })]);
    await tells("s failed API Error: 500");
    const spend = (id) =>
      call(
        id,
        "Bash",
        { command: "ls" },
        { message: { model: "claude-sonnet-4-5", usage: { input_tokens: 1, output_tokens: 90_000 } } },
      );
    log.add([user("Spend"), spend("a")]);
    await tells("s budget Bash(ls)");
    log.add([result("a"), spend("b"), result("b"), ask("Last?")]);
    await tells("s waiting question: Last?");
    expect([await watch.interrupt(), watch.stderr]).toEqual([0, ""]);
  });

  test("tells of a turn with which the agent exits, and not of an old one that is resumed", async () => {
    const [hook, here] = [await receiver(), machine()];
    here
      .claude("old")
      .add([user("Long ago")], 3 * HOUR)
      .add(end("Old news"), 2 * HOUR);
    const file = here.status("s", "busy");
    const { log, watch } = await watchWith(["--notify", hook.url], {}, here);
    here.status("old", "idle", { pid: process.ppid });
    await watch.reaches({ id: "old", state: "done" });
    rmSync(file);
    log.add(end("Fixed"));
    await eventually(() => hook.messages).toMatchObject([{ id: "s", event: "done", reason: "Fixed" }]);
  });

  test("a wait that came and went while the service was away is still told", async () => {
    const [hook, here] = [await receiver(), machine()];
    hook.trouble = () => ({ status: 503 });
    const { watch } = await watchWith(["--notify", hook.url], {}, here);
    here.status("s", "waiting");
    await eventually(() => watch.stderr).toContain("503");
    here.status("s", "busy");
    await watch.reaches({ id: "s", state: "working" });
    hook.trouble = undefined;
    here.status("s", "waiting");
    await eventually(() => hook.messages).toMatchObject([{ id: "s", event: "waiting" }]);
  });

  test("a log's text reaches every target redacted, and as text", async () => {
    const [chats, ntfy, here] = [[await slack(), await telegram()], await receiver(), machine()];
    const saved = (name) => (existsSync(join(here.home, name)) ? readFileSync(join(here.home, name), "utf8") : "");
    chmodSync(write(join(here.home, "bin/notify-send"), '#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/desktop"\n'), 0o755);
    const command = 'command:cd "$HOME"; cat > input; printf %s "$TOOLREEL_MESSAGE" > message';
    const targets = [...chats.map(({ target }) => target), `ntfy:${ntfy.url}/mine`, "desktop", "bell", command];
    const env = { ...chats[0].env, ...chats[1].env, PATH: join(here.home, "bin") + delimiter + process.env.PATH };
    const { log, watch } = await watchWith(
      targets.flatMap((target) => ["--notify", target]),
      env,
      here,
    );
    log.add([ask(HOSTILE)]);
    const [title, body] = ["claude-code in project needs you", `question: ${SHOWN} (Fix it)`];
    for (const chat of chats) await chat.shows([`${title}\n${body}`]);
    await eventually(() => ntfy.messages).toMatchObject([
      { topic: "mine", title, message: expect.not.stringMatching(/:\/\/|ghp_/) },
    ]);
    await eventually(() => saved("message")).toBe(body);
    expect(JSON.parse(saved("input"))).toMatchObject({ event: "waiting", id: "s", reason: `question: ${SHOWN}` });
    if (process.platform === "linux")
      await eventually(() => saved("desktop")).toMatch(/^--app-name=toolreel\n--\n.*\n.*&lt;b&gt;&amp;lt;/);
    expect([watch.stderr, existsSync(join(here.home, "owned")), chats.flatMap(({ refusals }) => refusals)]).toEqual([
      "\x07",
      false,
      [],
    ]);
  });

  test.for([
    ["words", "word ".repeat(36)],
    ["blank lines", `word${"\n".repeat(384)}`],
  ])("no part is sent of a secret that the board has cut after %s", async ([, start]) => {
    const hook = await receiver();
    const { log } = await watchWith(["--notify", hook.url]);
    log.add([ask(start + KEY)]);
    await eventually(() => hook.messages).toHaveLength(1);
    expect(JSON.stringify(hook.messages)).not.toContain("a1B2");
  });

  test("a service that hangs or fails holds up nothing, and gets the latest state when it returns", async () => {
    const [hook, silent] = [await receiver(), await receiver()];
    hook.trouble = () => ({ status: 503 });
    silent.trouble = () => ({});
    const { log, watch } = await watchWith(["--notify", `${hook.url}/secret-path`, "--notify", silent.url]);
    log.add([ask("First?")]);
    await eventually(() => watch.stderr).toMatch(/cannot send to the webhook at 127.0.0.1:\d+: it answers 503/);
    log.add([result("First?"), ask("Second?")]);
    await watch.reaches({ id: "s", reason: "question: Second?" });
    hook.trouble = undefined;
    await eventually(() => hook.messages).toMatchObject([{ reason: "question: Second?" }]);
    expect([await watch.interrupt(), watch.stderr]).toEqual([0, expect.not.stringContaining("secret-path")]);
  });

  test("no home folder is sent, also of a log from another machine", async () => {
    const hook = await receiver();
    const { log } = await watchWith(["--notify", hook.url]);
    log.add([ask("Remove /Users/bob/app?")]);
    await eventually(() => hook.messages).toMatchObject([{ reason: "question: Remove ~/app?" }]);
  });

  test("a webhook's password can have a percent sign that starts no escape", async () => {
    const hook = await receiver();
    const { log } = await watchWith(["--notify", hook.url.replace("//", "//me:100%@")]);
    log.add([ask("Well?")]);
    await eventually(() => hook.messages).toHaveLength(1);
  });

  test("a token comes from the configuration too, and a refusal does not show it", async () => {
    const [chat, here] = [await telegram(), machine()];
    chat.trouble = () => ({ status: 404, fields: { ok: false, description: `no /bot${TELEGRAM_TOKEN}/` } });
    const notify = { telegramToken: TELEGRAM_TOKEN, telegramChat: 42, telegramApi: chat.url };
    write(join(here.home, "own/config.json"), JSON.stringify({ notify }));
    const { log, watch } = await watchWith(["--notify", "telegram"], { TOOLREEL_HOME: join(here.home, "own") }, here);
    log.add([ask("Well?")]);
    await eventually(() => watch.stderr).toBe("toolreel: cannot send to Telegram: it answers no /botTOKEN/\n");
  });

  test.for([
    [["--notify", "deskop"], "The targets are desktop, bell"],
    [["--notify", "slack:C1"], "set SLACK_BOT_TOKEN"],
    [["--notify", "http://secret word"], "a whole http or https URL"],
    [["--notify", "bell", "--once"], "cannot be used with"],
    [["--budget", "5"], "--budget needs --notify"],
    [["--relay", "slack:C1"], "--relay needs a session"],
    [["s", "--relay", "bell"], "--relay needs slack:CHANNEL or telegram:CHAT"],
  ])("%j is refused", ([args, message]) => {
    const here = machine();
    here.claude("s").add([user("Go")]);
    expect(here.run(["watch", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

describe.for(Object.keys(CHATS))("--relay to %s", (name) => {
  const HEADING = "claude-code · project · Earlier";

  async function relay() {
    const [chat, here] = [await CHATS[name](), machine()];
    const log = here
      .claude("s")
      .add([user("Earlier"), call("e"), result("e", "DB_PASSWORD=hunter2hunter2"), ...end("Seen"), user("Fix it")]);
    const watch = here.watch(["s", "--relay", chat.target], chat.env);
    await chat.shows([HEADING, "❯ Fix it\n\n[working]"]);
    return { chat, log, watch };
  }

  test("keeps a message for each turn, with runs folded and secrets out", async () => {
    const { chat, log, watch } = await relay();
    log.add([
      call("a"),
      result("a"),
      call("b"),
      failure("b", "no"),
      ...end(`Used hunter2hunter2. ${HOSTILE}`),
      user("Next"),
    ]);
    const first = expect.stringMatching(
      /^❯ Fix it\n\n.*used 2 tools.*1 failed.*\n\n● Used \[redacted\S*\]\. -x <!channel> .*\[redacted:github-token\]/s,
    );
    await chat.shows([HEADING, first, "❯ Next\n\n[working]"]);
    log.add([
      ...Array.from({ length: 600 }, (_, n) => assistant(`Step ${n} & <more> 👩‍💻`)),
      ...end("&".repeat(20_000)),
      assistant("The end"),
    ]);
    await chat.shows([HEADING, first, expect.stringMatching(/^❯ Next\n.*left out.*The end\n\n\[done\]$/s)]);
    if (name === "slack") expect(chat.messages.map(({ parent }) => parent)).toEqual([undefined, "0.000", "0.000"]);
    expect([await watch.interrupt(), watch.stderr, chat.refusals]).toEqual([0, "", []]);
    expect(chat.texts().at(-1)).toMatch(/The end\n\n\[no longer watched\]$/);
  });

  test("a service that was away from the start gets the heading, and then the last turns in order", async () => {
    const [chat, here] = [await CHATS[name](), machine()];
    chat.trouble = () => ({ status: 503 });
    const log = here.claude("s").add([user("Earlier")]);
    const watch = here.watch(["s", "--relay", chat.target], chat.env);
    await eventually(() => watch.stderr).toContain("503");
    log.add(Array.from({ length: 80 }, (_, n) => user(`Turn ${n + 1}`)).concat(ask("Well?")));
    await watch.reaches({ state: "waiting" });
    chat.trouble = undefined;
    const last = ["… 75 turns left out\n\n❯ Turn 76", "❯ Turn 77", "❯ Turn 78", "❯ Turn 79"];
    await chat.shows([HEADING, "❯ Earlier", ...last, expect.stringMatching(/^❯ Turn 80\n.*\[waiting/s)]);
    expect(chat.refusals).toEqual([]);
  });

  test("a message that was deleted is posted anew", async () => {
    const { chat, log } = await relay();
    chat.messages.pop();
    log.add(end("Fixed"));
    await chat.shows([HEADING, expect.stringMatching(/Fixed.*\[done\]$/s)]);
  });

  test("waits as long as it is told to, and then sends only the latest", async () => {
    const { chat, log } = await relay();
    chat.trouble = () => {
      chat.trouble = undefined;
      return chat.limited;
    };
    const before = chat.requests.length;
    log.add([call("a")]);
    await eventually(() => chat.requests.length).toBe(before + 1);
    for (const text of ["One", "Two"]) await sleep(200).then(() => log.add([assistant(text)]));
    await chat.shows([HEADING, expect.stringContaining("Two")]);
    const [limited, next] = chat.requests.slice(before);
    expect(next.time - limited.time).toBeGreaterThanOrEqual(3000);
  });
});
