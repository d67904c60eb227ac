import { describe, expect, test } from "vitest";
import { DEVICES, eventually, openPage } from "./support/browser.js";
import { call, failure, result, user } from "./support/claude.js";
import { logFile } from "./support/files.js";
import { serve } from "./support/serve.js";
import { library, richSession, sessions, spending } from "./support/web-session.js";

describe.for(DEVICES)("with $name", ({ open }) => {
  test("a chart has its table, an incomplete cost its mark, and a project its path", async (context) => {
    const root = sessions({
      a: spending("2026-01-05", { cwd: "/work/a/rather/long/way/down/to/the/folder/of/teashop" }),
      b: spending("2026-03-05"),
      c: spending("2026-03-06"),
      d: spending("2026-03-07", { model: "mystery" }),
    });
    const { page, press } = await open(context, `${(await serve(["--root", root])).url}#/stats?by=month`);
    await press(page.getByRole("button", { name: "Cost over time as a table" }));
    const table = page.getByRole("table", { name: "Cost over time" });
    const cells = async () => (await table.getByRole("cell").allInnerTexts()).map((text) => text.trim());
    expect(await cells()).toEqual(["2026-01", "$0.45", "2026-03", "$0.90+"]);
    await press(table.getByRole("button", { name: /Cost$/ }));
    await eventually(cells).toEqual(["2026-03", "$0.90+", "2026-01", "$0.45"]);
    const path = page.getByRole("cell", { name: "/work/a/rather/long/way/down/to/the/folder/of/teashop" });
    expect(await path.evaluate((cell) => cell.scrollWidth <= cell.clientWidth)).toBe(true);
  });

  test("names the slowest call and the tool that fails most, and draws all turns to one scale", async (context) => {
    const at = (seconds) => ({ timestamp: new Date(Date.UTC(2026, 0, 1, 0, 0, seconds)).toISOString() });
    const log = logFile([
      user("First", at(0)),
      call("quick", "Bash", { command: "make quick" }, at(0)),
      result("quick", "ok", at(5)),
      call("slow", "Bash", { command: "make slow" }, at(5)),
      result("slow", "ok", at(25)),
      user("Second", at(30)),
      call("grep", "Grep", { pattern: "tea" }, at(30)),
      failure("grep", "No", at(35)),
    ]);
    const { page, press } = await open(context, `${(await serve([log])).url}?tab=timeline`);
    await eventually(() => page.locator(".reading").first().innerText()).toMatch(
      /Slowest: 20\.0s, ok\s+Bash make slow/,
    );
    const widthOf = async (name) => (await page.getByRole("link", { name }).boundingBox()).width;
    expect(await widthOf("Grep, 5.0s")).toBeCloseTo(await widthOf("Bash, 5.0s"), 0);

    await press(page.getByRole("link", { name: "Table" }));
    const names = (name) => page.getByRole("table", { name }).locator("td:first-child").allInnerTexts();
    await eventually(() => names("Calls")).toEqual(["Bash make slow", "Bash make quick", "Grep tea"]);
    await press(page.getByRole("button", { name: "Tools: sort by Failed" }));
    await eventually(() => names("Tools")).toEqual(["Grep", "Bash"]);
  });
});

test("charts cost and tools, and a bar leads to its sessions", async (context) => {
  const { page } = await openPage(context, `${(await serve(["--root", library()])).url}#/stats?until=2026-03`);
  const chart = page.getByRole("slider", { name: "Cost over time" });
  expect(await chart.getAttribute("aria-valuetext")).toMatch(/^\$0\.90 · 2026-03-0/);
  expect(await page.getByRole("row", { name: /^Bash/ }).innerText()).toMatch(/2\s+1\s+50\.0%/);
  await chart.press("Enter");
  await eventually(() => page.getByRole("listitem").allInnerTexts()).toEqual([expect.stringContaining("price of tea")]);
});

test("a tap on a chart or a timeline reads a figure, and only its link leaves the page", async (context) => {
  const root = sessions({ early: spending("2026-01-05"), tea: richSession() });
  const { url } = await serve(["--root", root]);
  const { page, press } = await DEVICES[1].open(context, `${url}#/stats`);
  await press(page.getByRole("slider"), { position: { x: 30, y: 50 } });
  await press(page.getByRole("link", { name: "$0.45 · 2026-01-05" }));
  await eventually(() => page.locator(".session-row strong").allInnerTexts()).toEqual(["Work on 2026-01-05"]);

  await page.goto(`${url}#/sessions/tea?tab=timeline`);
  await press(page.getByRole("link", { name: "Bash, 1.0s, error" }));
  await eventually(() => page.locator(".reading").first().innerText()).toMatch(/^1\.0s, error\s+Bash npm test/);
  expect(page.url()).toContain("tab=timeline");
});

test("the bars of many days add up to the total, the keys reach each, and a shortened gap is noted", async (context) => {
  const days = ["2020-01-01", "2025-01-01", "2025-01-02", "2025-01-03", "2025-09-01", "2026-03-01"];
  const root = sessions(Object.fromEntries(days.map((day) => [day, spending(day)])));
  const { page } = await openPage(context, `${(await serve(["--root", root])).url}#/stats`);
  const chart = page.getByRole("slider");
  await chart.press("Home");
  for (const day of days) {
    await eventually(() => chart.getAttribute("aria-valuetext")).toBe(`$0.45 · ${day}`);
    await chart.press("ArrowRight");
  }
  expect((await chart.locator("path").getAttribute("d")).match(/M/g)).toHaveLength(days.length);
  expect(await page.locator("main").innerText()).toMatch(/\$2\.70.*A gap of more than 366 days is drawn shorter/s);
});

test("a session's whole folder is one press away, and its running cost says when it is incomplete", async (context) => {
  const log = logFile([
    ...spending("2026-03-01", { cwd: "/work/teashop" }),
    ...spending("2026-03-02", { model: "mystery" }),
  ]);
  const { page } = await openPage(context, `${(await serve([log])).url}?tab=usage`);
  expect(await page.getByRole("slider", { name: "Cost over time" }).getAttribute("aria-valuetext")).toMatch(
    /^\$0\.45\+/,
  );
  await page.getByRole("button", { name: "Details" }).press("Enter");
  await eventually(() => page.locator(".session-details").innerText()).toMatch(/\/work\/teashop.*mystery is unpriced/s);
});
