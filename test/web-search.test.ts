import { appendFileSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { currentMatch, DEVICES, eventually, isInView, marks, openPage } from "./support/browser.js";
import { assistant, call, result, sidechain, thinking, user } from "./support/claude.js";
import { jsonl, logFile } from "./support/files.js";
import { serve } from "./support/serve.js";
import { exported, sessions, timed, turns } from "./support/web-session.js";

const openLog = async (context, log, options) => openPage(context, (await serve([log])).url, options);

describe.for(DEVICES)("with $name", ({ open }) => {
  test("a hit lands on its marked text, however deep that is", async (context) => {
    const output = lines(15_000, { 100: "green", 14000: "green oolong leaves", 14500: "先來避免阻塞主流程。" });
    const root = sessions({
      long: timed([...turns(20), call("long"), result("long", output), ...turns(20, 21)]),
      task: timed([...delegated(), assistant("Run `brew` **hot**, as [this](https://tea.test/samovar) says")]),
    });
    const { page, press } = await open(context, `${(await serve(["--root", root])).url}#/`);
    for (const [words, match] of [
      ["green oolong", "[green] oolong leaves"],
      ["來避免阻塞主流程", "[來避免阻塞主流程]。"],
      ['"kettle report"', "[kettle report] is in"],
      ['"run brew hot"', "[Run brew hot]"],
      ["samovar", "[samovar]) says"],
    ]) {
      await page.getByLabel("Search all sessions").fill(words);
      await press(page.locator(".hit", { hasText: match.split(/[[\] ]/)[1] }));
      await eventually(() => currentMatch(page)).toBe(match);
      await page.goBack();
    }
  });

  test("gives all of a session's hits on request, and says when it took near spellings", async (context) => {
    const { url } = await serve(["--root", sessions({ quiz: timed(turns(14)) })]);
    const { page, press } = await open(context, `${url}#/?q=Questoin`);
    await page.getByText("Nothing has exactly that, so these have question for Questoin.").waitFor();
    expect(await page.locator("a.hit").count()).toBe(3);
    await press(page.getByRole("button", { name: /^Show all 1[45] hits/ }));
    await eventually(async () => new Set(await page.locator("a.hit span + span").allInnerTexts()).size).toBe(14);
  });
});

test("a hit in a message that is still queued opens in an old log and in a live one, which goes on", async (context) => {
  const timestamp = "2026-03-01T12:00:00.000Z";
  const records = [...timed(turns(1)), { type: "queue-operation", operation: "enqueue", timestamp, content: "Oolong" }];
  const [live, old] = [logFile(records), logFile(records)];
  utimesSync(old, new Date(timestamp), new Date(timestamp));
  const hitIn = async (log) => `${(await serve([log])).url}?at=queued-${timestamp}&mark=Oolong`;
  const { page, transcript } = await openPage(context, await hitIn(old));
  await eventually(() => currentMatch(page)).toBe("[Oolong]");
  const url = await hitIn(live);
  await page.goto(url);
  await eventually(() => currentMatch(page)).toBe("[Oolong]");
  appendFileSync(live, jsonl([assistant("Still brewing.")]));
  await transcript.getByText("Still brewing.").waitFor();
  await eventually(() => currentMatch(page)).toBe("[Oolong]");
  expect(await page.getByRole("alert").count()).toBe(0);
  await page.getByRole("searchbox").fill("oolong");
  await eventually(() => page.locator(".find [role=status]").innerText()).toBe("1 of 1");
  await page.goto(url.replace("queued-", "never-"));
  await eventually(() => page.getByRole("alert").innerText()).toContain("has no block");
});

test("searches, links and moves by keyboard through more than it draws", async (context) => {
  const { page, transcript } = await openLog(context, logFile(timed(turns(2000))));
  const shows = (words) => eventually(() => isInView(transcript.getByText(words))).toBe(true);
  await shows("Question 1.");
  await page.keyboard.press("/");
  await page.keyboard.type("OUTPUT 1500.");
  await shows("output 1500.");
  const marked = () =>
    [...CSS.highlights.get("match")].map((mark) => mark.startContainer.data.slice(mark.startOffset, mark.endOffset));
  await eventually(() => page.evaluate(marked)).toEqual(["output 1500."]);
  await page.getByText("1 of 1", { exact: true }).waitFor();
  expect(await page.locator("*").count()).toBeLessThan(1500);

  await page.keyboard.press("Escape");
  for (const [key, words] of [
    ["]", "Question 1501."],
    ["j", "step 1501"],
    ["Enter", "output 1501."],
    ["G", "Answer 2000."],
  ]) {
    await page.keyboard.press(key);
    await eventually(() => page.locator(".cursor").allInnerTexts()).toEqual([expect.stringContaining(words)]);
    await shows(words);
  }
  await page.locator(".cursor").getByTitle("Link to this block").click();
  await page.reload();
  await shows("Answer 2000.");
});

const lines = (count, special) => Array.from({ length: count }, (_, n) => special[n] ?? `line ${n}`).join("\n");

const delegated = () => [
  user("Delegate"),
  call("task", "Task", { description: "Look around", prompt: "Look at it" }),
  ...sidechain([user("Look at it"), ...turns(15).filter((_, at) => at % 4 > 0)]),
  result("task", "The kettle report is in"),
];

test.for(["served", "exported"])(
  "a session's search counts what is drawn and lands on each match, when %s",
  async (use, context) => {
    const log = logFile(
      timed([
        ...delegated(),
        assistant([thinking("A kettle\nreport of mine"), "The `kettle` **report** by me"]),
        call("long"),
        result("long", lines(900, { 3: "kettle report one", 800: "kettle report two" })),
      ]),
    );
    const { page } = await openPage(context, use === "served" ? (await serve([log])).url : exported(log).url);
    const box = page.getByRole("searchbox");
    await box.fill("Kettle report");
    for (const [at, match] of [
      "[kettle report] is in",
      "[kettlereport] of mine",
      "[kettle report]",
      "[kettle report] one",
      "[kettle report] two",
    ].entries()) {
      await page.getByText(`${at + 1} of 5`).waitFor();
      await eventually(() => currentMatch(page)).toBe(match);
      await box.press("Enter");
    }
    await page.getByText("1 of 5").waitFor();
    await box.press("Shift+Enter");
    await eventually(() => currentMatch(page)).toBe("[kettle report] two");
    expect(await marks(page)).toContain("kettle report");
    // Each command has this kind of action, which is never drawn.
    await box.fill("shell");
    await page.getByText("No match").waitFor();
  },
);

test("every session with a hit is counted, and a search with too many hits says so", async (context) => {
  const many = Array.from({ length: 400 }, (_, n) => [
    `s${n}`,
    timed([1, 2, 3].map((each) => user(`Oolong ${n} ${each}`))),
  ]);
  const huge = timed(Array.from({ length: 20_001 }, (_, n) => user(`Sencha ${n}`)));
  const { url } = await serve(["--root", sessions({ ...Object.fromEntries(many), huge })]);
  const { page } = await openPage(context, `${url}#/?q=oolong&page=8`);
  await page.getByText("351 to 400 of 400").waitFor();
  expect(await page.locator(".callout").count()).toBe(0);
  await page.getByRole("searchbox").fill("sencha");
  await page.getByText("These are the sessions with the best 20,000 hits.").waitFor();
  await page.getByRole("button", { name: "Show the best 1,000 of 20,000 hits" }).waitFor();
});
