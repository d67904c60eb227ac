import { once } from "node:events";
import { appendFileSync, utimesSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { eventually, isInView, openPage } from "./support/browser.js";
import { assistant, call, result, sidechain, user } from "./support/claude.js";
import { jsonl, logFile, write } from "./support/files.js";
import { serve } from "./support/serve.js";
import { now, sessions, spending, timed, turns } from "./support/web-session.js";

const openLog = async (context, log, options) => openPage(context, (await serve([log])).url, options);

/** A way to the server that can be cut, as a sleeping laptop cuts a forwarded port. */
async function relayTo(url) {
  const address = new URL(url);
  const port = Number(address.port);
  const sockets = [];
  const relay = { isUp: true, url: "", cut: () => sockets.splice(0).map((socket) => socket.destroy()) };
  const server = createServer((near) => {
    if (!relay.isUp) return void near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", relay.cut));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  address.port = server.address().port;
  return Object.assign(relay, { url: address.href });
}

test("follows a growing log, but not while the user reads further up", async (context) => {
  const log = logFile(now([...turns(30), call("slow")]));
  const { page, transcript } = await openLog(context, log);
  await eventually(() => isInView(transcript.getByText("running"))).toBe(true);
  appendFileSync(log, jsonl(now([result("slow", "at last"), ...turns(10, 31)])));
  await eventually(() => isInView(transcript.getByText("Answer 40."))).toBe(true);

  await transcript.hover();
  await page.mouse.wheel(0, -100_000);
  await eventually(() => isInView(transcript.getByText("Question 1."))).toBe(true);
  appendFileSync(log, jsonl(now(turns(1, 41))));
  await page.getByText("42 calls").waitFor();
  expect(await isInView(transcript.getByText("Question 1."))).toBe(true);
  await page.getByRole("button", { name: "Follow" }).click();
  await eventually(() => isInView(transcript.getByText("Answer 41."))).toBe(true);
});

test("reconnects, and shows what it missed exactly once", async (context) => {
  const log = logFile([user("Before"), call("slow")]);
  const relay = await relayTo((await serve([log])).url);
  const { page, transcript } = await openPage(context, relay.url);
  await transcript.getByText("running").waitFor();
  relay.isUp = false;
  relay.cut();
  await page.getByText("Reconnecting…").waitFor();
  appendFileSync(log, jsonl([result("slow", "Meanwhile"), assistant("After")]));
  relay.isUp = true;
  await eventually(async () => (await transcript.innerText()).match(/Before|running|Meanwhile|After/g)).toEqual([
    "Before",
    "Meanwhile",
    "After",
  ]);
  expect(await page.getByText("Reconnecting…").count()).toBe(0);
});

test("Shift+Space stops following, also after a reload", async (context) => {
  const { page } = await openLog(context, logFile(now(turns(30))));
  const follow = (pressed) => page.getByRole("button", { name: "Follow", pressed }).waitFor();
  await follow(true);
  await page.keyboard.press("Shift+Space");
  await follow(false);
  await page.reload();
  await page.locator(".badge.live").waitFor();
  await follow(false);
});

test.for([
  ["the list", "/", ".session-row"],
  ["search results", "/?q=Question", ".session-row"],
  ["the board", "/now", ".board-row"],
])("%s stays fresh, and keeps the focus as its rows move", async ([, route, row], context) => {
  const root = sessions({ first: now(turns(1)), second: now(turns(1, 2)) });
  const { page } = await openPage(context, "about:blank");
  await page.clock.install();
  await page.goto(`${(await serve(["--root", root])).url}#${route}`);
  await eventually(() => page.locator(row).count()).toBe(2);
  const href = await page.locator(row).last().getAttribute("href");
  await page.locator(row).last().focus();
  const sessionId = /first|second/.exec(href)[0];
  const more = timed(turns(3, 3), Date.now()).map((record) => ({ ...record, sessionId }));
  appendFileSync(join(root, `p/${sessionId}.jsonl`), jsonl(more));
  write(join(root, "p/third.jsonl"), jsonl(now(turns(1, 9))));
  await eventually(async () => {
    await page.clock.fastForward(1000);
    return page.locator(row).count();
  }).toBe(3);
  expect(await page.locator(":focus").getAttribute("href")).toBe(href);
});

test.for(["stats", "advice"])("the %s page counts a session that starts while it is open", async (route, context) => {
  const root = sessions({ first: spending("2026-03-01") });
  const { page } = await openPage(context, "about:blank");
  await page.clock.install();
  await page.goto(`${(await serve(["--root", root])).url}#/${route}`);
  const summary = () => page.locator(".page-head").innerText();
  await eventually(summary).toContain("$0.45");
  write(join(root, "p/second.jsonl"), jsonl(spending("2026-03-02")));
  await eventually(async () => {
    await page.clock.fastForward(5000);
    return summary();
  }).toContain("$0.90");
});

const MINUTE = 60_000;
const aged = (log, milliseconds) => utimesSync(log, ...[1, 2].map(() => new Date(Date.now() - milliseconds)));
const subagent = (agentId, records) => jsonl(sidechain(records, { agentId, sessionId: "main" }));

test("a session is live while only its subagent writes, and when an old one gets a prompt", async (context) => {
  const root = sessions({
    main: timed([user("Delegate"), call("task", "Task", { prompt: "Look" })], Date.now() - 20 * MINUTE),
    old: timed(turns(1)),
  });
  write(join(root, "p/main/subagents/agent-a1.jsonl"), subagent("a1", now([user("Look"), call("inner")])));
  aged(join(root, "p/main.jsonl"), 20 * MINUTE);
  aged(join(root, "p/old.jsonl"), 5000 * MINUTE);
  const { url } = await serve(["--root", root]);
  const { page, transcript } = await openPage(context, `${url}#/sessions/main`);
  await page.locator(".session-head .badge.live").waitFor();

  await page.goto(`${url}#/sessions/old`);
  await transcript.getByText("Answer 1.").waitFor();
  expect(await page.locator(".badge.live").count()).toBe(0);
  appendFileSync(join(root, "p/old.jsonl"), jsonl(now([user("Once more", { sessionId: "old" })])));
  await page.locator(".session-head .badge.live").waitFor();
  await page.goto(`${url}#/?live=true`);
  await eventually(() => page.locator(".session-row .badge.live").count()).toBe(2);
});

test("a subagent's file that comes after its call's result is put under that call", async (context) => {
  const launched = result("task", "Launched", { toolUseResult: { agentId: "a1" } });
  const root = sessions({
    main: now([
      user("Delegate"),
      call("task", "Task", { description: "Look around", prompt: "Look" }),
      launched,
      assistant("Started."),
    ]),
  });
  const { transcript } = await openLog(context, join(root, "p/main.jsonl"));
  await transcript.getByText("Started.").waitFor();
  write(
    join(root, "p/main/subagents/agent-a1.jsonl"),
    subagent("a1", now([user("Look"), call("inner"), result("inner")])),
  );
  await transcript.getByRole("button", { name: /Look around.*Subagent · 1 call/ }).waitFor();
});

test("the first answer about a live log has its compaction's subagent", async () => {
  const root = sessions({ main: now([...turns(1), call("running")]) });
  write(
    join(root, "p/main/subagents/agent-acompact-1.jsonl"),
    subagent("acompact-1", now([user("Sum up"), assistant("A summary")])),
  );
  const { get, id } = await serve([join(root, "p/main.jsonl")]);
  expect((await get(`sessions/${id}/blocks`)).items).toContainEqual(expect.objectContaining({ title: "compaction" }));
});
