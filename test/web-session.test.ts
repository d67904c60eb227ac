import { describe, expect, test } from "vitest";
import { DEVICES, eventually, openPage } from "./support/browser.js";
import { assistant, call, failure, result, user } from "./support/claude.js";
import { toolreel } from "./support/cli.js";
import { create, edit } from "./support/edits.js";
import { logFile } from "./support/files.js";
import { serve } from "./support/serve.js";
import { library, now, richSession, timed, turns } from "./support/web-session.js";

const openLog = async (context, log, options) => openPage(context, (await serve([log])).url, options);

describe.for(DEVICES)("with $name", ({ open }) => {
  test("draws Markdown, code, diffs, images and todos, and folds runs, calls and subagents", async (context) => {
    const { press, page, transcript } = await open(context, (await serve([logFile(richSession())])).url, {
      viewport: { width: 1200, height: 1600 },
    });
    const text = () => transcript.innerText();
    await eventually(text).toContain("All done.");
    expect(await transcript.locator(".prose strong, pre .keyword, td.right, .is-added").allInnerTexts()).toEqual([
      "bold",
      "return",
      "1",
      expect.stringMatching(/^\+\s*const price = 2;$/),
    ]);
    expect(await text()).toMatch(/☒\s+Boil water\s+☐\s+Pour it/);
    await eventually(() => transcript.locator("img").evaluate((image) => image.naturalWidth)).toBe(1);

    const run = transcript.getByRole("button", { name: /^4 calls/ });
    await press(transcript.getByRole("button", { name: /Edit/, expanded: false }));
    await press(run);
    await eventually(text).not.toMatch(/3 passed|const price/);
    await press(run);
    await eventually(text).toContain("3 passed");

    expect(await text()).not.toContain("it whistles");
    await press(transcript.getByRole("button", { name: /Look around/ }));
    await eventually(text).toMatch(/it whistles.*The kettle is cold/s);
    await page.getByLabel("View", { exact: true }).selectOption("Conversation");
    await eventually(text).not.toMatch(/3 passed|kettle|oolong/);
  });

  test("folds the files that changed", async (context) => {
    const { press, page } = await open(context, `${(await serve([logFile(richSession())])).url}?tab=changes`);
    await press(page.getByRole("button", { name: "Fold all" }));
    await eventually(() => page.locator(".file .line").count()).toBe(0);
    await press(page.locator(".file").getByRole("button"));
    await page.locator(".file .is-added").waitFor();
  });

  test("opens one call after another at the first try", async (context) => {
    const log = logFile(timed([user("Go"), ...["a", "b", "c"].flatMap((id) => [call(id), result(id)])]));
    const { press, transcript } = await open(context, (await serve([log])).url);
    const calls = transcript.getByRole("button", { name: /^Bash/ });
    for (const nth of [0, 1, 2]) {
      await press(calls.nth(nth));
      await eventually(() => calls.nth(nth).getAttribute("aria-expanded")).toBe("true");
    }
  });

  test("links its timeline, usage, findings and changes to their blocks", async (context) => {
    const { page, press } = await open(context, (await serve([logFile(richSession())])).url);
    const follow = async (tab, link, words) => {
      await press(page.getByRole("link", { name: tab, exact: true }));
      await press(link.first());
      await eventually(() => page.locator(".cursor").allInnerTexts()).toEqual([expect.stringMatching(words)]);
    };
    await follow("Timeline", page.locator(".reading a"), "Boil water");
    await follow("Changes", page.getByRole("link", { name: "Edit 1" }), "const price = 2");
    await follow("Findings", page.locator(".finding", { hasText: "npm test" }).getByRole("link"), "1 failed");
    await follow("Usage", page.locator(".chart header a"), "All done");
    await page.keyboard.press("2");
    await page.getByText("4 calls, up to 2 at once").waitFor();
  });

  test("leads from any changed line to its prompt and its edit", async (context) => {
    const before = "let tea;\nlet price = 1;\nend\nlet cups;\n";
    const log = logFile([
      user("Add tea"),
      ...create("a.js", before),
      user("Make it dearer"),
      ...edit("a.js", 2, "let price = 1;", "let price = 2 * teaPrice;", before),
    ]);
    const { page, press, transcript } = await open(context, `${(await serve([log])).url}?tab=changes`);
    const line = (text) => page.locator(".file .line", { hasText: text });
    const origin = page.getByRole("region", { name: "Where the line came from" });
    await press(line("let cups").locator(".content"));
    await eventually(() => origin.innerText()).toMatch(
      /^Turn 1 wrote this line\. Add tea\s+Open the prompt\s+Edit 1\s+Close/,
    );
    await press(origin.getByRole("link", { name: "Open the prompt" }));
    await transcript.locator(".cursor").getByText("Add tea").waitFor();
    await page.goBack();
    await press(line("teaPrice").getByRole("link", { name: "Turn 2: Make it dearer" }));
    await transcript.locator(".cursor").getByText("Make it dearer").waitFor();
  });

  test("a changed line of plain text has room beside the link to its prompt", async (context) => {
    const log = logFile([user("Add tea"), ...create(".gitignore", "tea-leaves\n")]);
    const { page } = await open(context, `${(await serve([log])).url}?tab=changes`);
    const { width, height } = await page.locator(".line:has(.prompt-link) .content").boundingBox();
    expect(width).toBeGreaterThan(height);
  });

  test("the name of the view is readable beside all the buttons of a live session", async (context) => {
    const { page } = await open(context, (await serve([logFile(now([user("Add tea"), call("boil")]))])).url);
    await page.getByRole("button", { name: "Follow" }).waitFor();
    const spare = await page.getByLabel("View", { exact: true }).evaluate((select) => {
      const { font, paddingLeft, paddingRight } = getComputedStyle(select);
      const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font });
      const padding = Number.parseFloat(paddingLeft) + Number.parseFloat(paddingRight);
      return select.clientWidth - padding - pen.measureText(select.selectedOptions[0].text).width;
    });
    expect(spare).toBeGreaterThanOrEqual(0);
  });
});

test("scrolls by key without a click, copies a link, and closes its menu", async (context) => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const { page, transcript } = await openLog(context, logFile(timed(turns(50))), { permissions });
  await transcript.getByText("Answer 1.").waitFor();
  await page.keyboard.press("y");
  await page.getByText("Link copied").waitFor();
  expect(await page.evaluate("navigator.clipboard.readText()")).toMatch(/\?at=/);
  await page.keyboard.press("PageDown");
  await eventually(() => transcript.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(100);

  await page.getByText("Filters").click();
  await page.getByRole("heading", { level: 1 }).click();
  expect(await page.locator(".menu[open]").count()).toBe(0);
});

test("draws Markdown that is nested too deeply or too wide", async (context) => {
  const nested = `${"*a **a ".repeat(2000)}middle${" a** a*".repeat(2000)}`;
  const table = ["head|", "-|", "cell|"].map((cell) => `|${cell.repeat(40)}`).join("\n");
  const { transcript } = await openLog(context, logFile([user("Go"), assistant(table), assistant(nested)]));
  await transcript.getByText("middle").waitFor();
  await transcript.locator("table").press("ArrowRight");
  await eventually(() => transcript.locator("table").evaluate(({ scrollLeft }) => scrollLeft)).toBeGreaterThan(0);
});

test("plays back, with a call running until its result", async (context) => {
  const { page, transcript } = await openLog(context, logFile(timed(turns(2))));
  await transcript.getByText("Answer 2.").waitFor();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.getByRole("button", { name: "Play" }).click();
  const frames = new Set();
  await eventually(async () => {
    await page.clock.runFor(100);
    frames.add((await transcript.innerText()).match(/running|Answer \d/g)?.join() ?? "");
    return [...frames].filter(Boolean);
  }).toEqual(["running", "Answer 1", "Answer 1,running", "Answer 1,Answer 2"]);
});

test("serve opens at a block, with the arguments that blame and review print for view", async (context) => {
  const { transcript } = await openPage(context, (await serve(["tea", "--at", "inner", "--root", library()])).url);
  await transcript.locator(".cursor").getByText("it whistles").waitFor();
  expect(toolreel(["serve", "--at", "inner"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--at needs the session"),
  });
});

test("a command's output keeps its columns, and a failure's lines stay together", async (context) => {
  const failed = ["FAILED test_a.py::test_one - no", "FAILED test_a.py::test_two - no", "2 failed in 0.1s"];
  const log = logFile([
    user("<command-name>/context</command-name>"),
    user("<local-command-stdout>iiii | 1\nWWWW | 2</local-command-stdout>"),
    user("Go"),
    call("passing", "Bash", { command: "pytest" }),
    result("passing", "2 passed in 0.1s"),
    ...create("a.py", "x = 1\n"),
    call("failing", "Bash", { command: "pytest" }),
    failure("failing", `Exit code 1\n${failed.join("\n")}`),
    assistant("All done."),
  ]);
  const { page, transcript } = await openLog(context, log);
  expect(await transcript.getByText("iiii").evaluate((text) => getComputedStyle(text).fontFamily)).toContain(
    "monospace",
  );
  await page.getByRole("link", { name: "Findings" }).click();
  const details = page.locator("li", { hasText: /^Broke/ }).locator(".details .finding");
  await eventually(async () => (await details.allInnerTexts()).join("\n")).toMatch(
    /test_one - no\nFAILED.*test_two - no\nleft failing/,
  );
});
