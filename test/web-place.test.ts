import { describe, expect, test } from "vitest";
import { refusedSession } from "./support/advice.js";
import { currentMatch, DEVICES, eventually, isInView, openPage, restingTop, scrollTo } from "./support/browser.js";
import { call, failure } from "./support/claude.js";
import { create } from "./support/edits.js";
import { folderWith, logFile } from "./support/files.js";
import { serve } from "./support/serve.js";
import { exported, library, now, sessions, spending, timed, turns } from "./support/web-session.js";

/** Follows a link, and expects it back where it was and with the focus: after Back, and after a reload. */
async function expectComesBack({ page, press }, link, alsoKept = async () => {}) {
  await scrollTo(link);
  const top = await restingTop(link);
  const address = page.url();
  await press(link);
  await page.waitForURL((url) => url.href !== address);
  await page.locator(".pane:not([inert]) .row, .session-row").first().waitFor();
  for (const comeBack of [() => page.goBack(), () => page.reload()]) {
    await comeBack();
    await eventually(async () => Math.abs((await link.boundingBox())?.y - top)).toBeLessThan(3);
    await eventually(() => link.evaluate((element) => element === document.activeElement)).toBe(true);
    await alsoKept();
  }
}

const numbers = (count) => Array.from({ length: count }, (_, n) => n + 1);
const day = (n) => `2026-03-${`${n}`.padStart(2, "0")}`;

/** Each turn costs something, writes a file of 60 lines, and breaks a check of its own. */
const busySession = () =>
  timed(
    numbers(14).flatMap((n) => [
      ...spending(day(n)),
      ...create(
        `file-${`${n}`.padStart(2, "0")}.js`,
        `${numbers(60)
          .map((line) => `let v${line} = ${n};\n`)
          .join("")}`,
      ),
      call(`check-${n}`, "Bash", { command: `pytest test_${n}.py` }),
      failure(`check-${n}`, "Exit code 1\n1 failed"),
    ]),
  );

describe.for(DEVICES)("with $name", ({ open, isPhone }) => {
  test("the list, the results and the stats keep their place, focus, folds and filters", async (context) => {
    const root = sessions(
      Object.fromEntries(
        numbers(28).map((n) => [`s${n}`, [...spending(day(n)), ...timed(turns(5), Date.parse(`${day(n)}T13:00`))]]),
      ),
    );
    const { url } = await serve(["--root", root]);
    const opened = await open(context, `${url}#/`);
    const { page, press } = opened;
    await page.getByLabel("Agent").selectOption("claude-code");
    await expectComesBack(opened, page.getByRole("link", { name: day(8) }).filter({ hasText: "Work on" }), async () =>
      expect(await page.getByLabel("Agent").inputValue()).toBe("claude-code"),
    );

    await page.getByRole("searchbox").fill("Answer");
    const row = page.getByRole("listitem").filter({ hasText: `Work on ${day(15)}` });
    await press(row.getByRole("button", { name: "Show all 5 hits" }));
    await expectComesBack(opened, row.getByRole("link", { name: "Answer 5." }));

    await page.goto(`${url}#/stats`);
    await press(page.getByRole("button", { name: "as a table" }));
    await press(page.getByRole("button", { name: "sort by Day" }));
    await press(page.getByRole("button", { name: "Show 16 more rows" }));
    await expectComesBack(opened, page.getByRole("link", { name: day(5), exact: true }));
  });

  test("the board and the advice keep their place and focus", async (context) => {
    const logs = [
      ...numbers(3).map((n) => [`p/${n}.jsonl`, refusedSession(`${n}`)]),
      ...numbers(12).map((n) => [
        `q/${n}.jsonl`,
        now(turns(1, n)).map((record) => ({ ...record, sessionId: `live${n}` })),
      ]),
    ];
    const { url } = await serve(["--root", folderWith(Object.fromEntries(logs))]);
    const opened = await open(context, `${url}#/now`, { viewport: { width: isPhone ? 390 : 1200, height: 360 } });
    const { page } = opened;
    await eventually(() => page.locator(".board-row[href*=live]").count()).toBe(12);
    const href = await page.locator(".board-row").nth(8).getAttribute("href");
    await expectComesBack(opened, page.locator(`[href="${href}"]`));
    await page.goto(`${url}#/advice`);
    await expectComesBack(opened, page.locator(".example").last());
  });

  // An export on the phone and the server on the desktop, as the tabs do not know which they are in.
  test("each tab of a session keeps its place, focus and folds", async (context) => {
    const log = logFile(busySession());
    const opened = await open(context, isPhone ? exported(log).url : (await serve([log])).url);
    const { page, press } = opened;
    const openTab = (name) => press(page.getByRole("link", { name, exact: true }));

    await openTab("Changes");
    const file = (n) => page.locator(".file", { hasText: `file-0${n}.js` });
    await press(file(1).getByRole("button", { name: "file-01.js" }));
    await press(file(2).getByRole("button", { name: "Show more" }));
    await expectComesBack(opened, file(3).getByRole("link", { name: "Edit 1" }), async () =>
      expect([await file(1).locator(".line").count(), await file(2).locator(".is-added").count()]).toEqual([0, 60]),
    );

    await openTab("Findings");
    const breakages = page.locator(".findings", { has: page.getByRole("heading", { name: "Breakages" }) });
    await press(breakages.getByRole("button", { name: "Show 6 more findings" }));
    await expectComesBack(opened, breakages.locator("li").nth(11).getByRole("link").first());

    await openTab("Timeline");
    await page.getByLabel("Scale").selectOption("1m across");
    await expectComesBack(
      opened,
      page.locator(".strip", { hasText: `Work on ${day(7)}` }).locator(".reading a"),
      async () => expect(await page.getByLabel("Scale").inputValue()).toBe("60000"),
    );

    await openTab("Usage");
    await press(page.getByRole("button", { name: "Show 2 more rows" }));
    await expectComesBack(opened, page.getByRole("link", { name: `14. Work on ${day(14)}` }));

    await openTab("Findings");
    await eventually(() => page.locator(".pane:not([inert])").evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(
      100,
    );
  });

  test("the transcript keeps its place, view, folds and search, rather than go to its link again", async (context) => {
    const { url } = await serve([logFile(timed(turns(400)))]);
    const { page, press, transcript } = await open(context, `${url}?at=call-2`);
    await page.getByLabel("View", { exact: true }).selectOption("Cost");
    await page.getByRole("searchbox").fill("output 300.");
    await eventually(() => currentMatch(page)).toBe("[output 300.]");
    const reply = transcript.getByRole("button", { name: /^Reply/ }).filter({ hasText: "Answer 301." });
    await press(reply);
    const answer = transcript.locator(".prose", { hasText: "Answer 301." });
    await scrollTo(answer);
    const top = await restingTop(answer);

    await press(page.getByRole("link", { name: "Sessions" }));
    await page.getByRole("heading", { name: "Sessions" }).waitFor();
    for (const comeBack of [() => page.goBack(), () => page.reload()]) {
      await comeBack();
      await eventually(async () => Math.abs((await answer.boundingBox()).y - top)).toBeLessThan(3);
      await page.getByText("1 of 1", { exact: true }).waitFor();
      expect(await page.getByLabel("View", { exact: true }).inputValue()).toBe("3");
    }
  });
});

test("Back from one link in a transcript to another returns to the place that was left", async (context) => {
  const { url } = await serve([logFile(timed(turns(200)))]);
  const { page, transcript } = await openPage(context, `${url}?at=call-100`);
  const answer = transcript.getByText("Answer 102.");
  await eventually(() => isInView(transcript.getByText("output 100."))).toBe(true);
  await scrollTo(answer);
  const top = await restingTop(answer);
  await page.goto(`${url}?at=call-5`);
  await eventually(() => isInView(transcript.getByText("output 5."))).toBe(true);
  await page.goBack();
  await eventually(async () => Math.abs((await answer.boundingBox()).y - top)).toBeLessThan(3);
});

test.for([
  ["/", ".session-row"],
  ["/now", ".board-row"],
])("a request that fails, as one does when a reload begins, leaves the rows of %s", async ([route, row], context) => {
  const { url } = await serve(["--root", library()]);
  const { page, transcript } = await openPage(context, `${url}#${route}`);
  await page.locator(row).first().click();
  await transcript.waitFor();
  await page.route(/api\/(sessions|board)\?/, (request) => request.abort());
  await page.goBack();
  await page.getByText("does not answer").waitFor();
  expect(await page.locator(row).count()).toBeGreaterThan(0);
});
