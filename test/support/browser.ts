import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { needProgram } from "./needs.js";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

let browser: Browser | undefined;
afterAll(() => browser?.close());

/** A page at an address. The test fails if the page throws, or breaks its content security policy. */
export async function openPage(context, url, options = {}) {
  needProgram(context, "chromium");
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  browser ??= await chromium.launch({ executablePath: paths.find(existsSync) });
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  const faults = [];
  const requests = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const press = (locator, how) => (options.hasTouch ? locator.tap(how) : locator.click(how));
  return { page, press, requests, transcript: page.getByRole("region", { name: "Transcript" }) };
}

const device = (name, defaults) => ({
  name,
  isPhone: !!defaults.hasTouch,
  open: (context, url, options) => openPage(context, url, { ...defaults, ...options }),
});

/** A journey that uses `press` runs on both: it clicks on one, and taps on the other. */
export const DEVICES = [
  device("a mouse", {}),
  device("a phone", { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true }),
];

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });

/** Whether it is drawn, and at least partly within the transcript's view. */
export async function isInView(locator) {
  if ((await locator.count()) === 0) return false;
  return locator.first().evaluate((element) => {
    const [box, view] = [element, element.closest(".virtual")].map((each) => each?.getBoundingClientRect());
    return !!view && box.bottom > view.top && box.top < view.bottom;
  });
}

/** Scrolls something to the middle of its view. The wheel tells the page that the user has taken over. */
export async function scrollTo(locator) {
  await locator.dispatchEvent("wheel");
  await locator.evaluate((element) => element.scrollIntoView({ block: "center" }));
}

/** How far down the window something is, once it has stood still for some frames. */
export const restingTop = (locator) =>
  locator.evaluate(async (element) => {
    let [top, frames] = [0, 0];
    while (frames < 8) {
      await new Promise(requestAnimationFrame);
      const now = Math.round(element.getBoundingClientRect().top);
      [top, frames] = [now, now === top ? frames + 1 : 0];
    }
    return top;
  });

/** The texts that are marked in the transcript. */
export const marks = (page) =>
  page.evaluate(() =>
    [...(CSS.highlights.get("match") ?? [])].map((mark) => {
      const range = new Range();
      range.setStart(mark.startContainer, mark.startOffset);
      range.setEnd(mark.endContainer, mark.endOffset);
      return `${range}`;
    }),
  );

/** The match that the search is at, with the rest of its line, if it is on the screen. */
export const currentMatch = (page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get("current") ?? [];
    const [box, view] = [range, document.querySelector(".rows")].map((each) => each?.getBoundingClientRect());
    if (!box || !view || box.width === 0 || box.top < view.top || box.bottom > view.bottom) return undefined;
    return `[${range}]${range.endContainer.data.slice(range.endOffset).split("\n")[0]}`;
  });

/** What axe finds wrong under all of its default rules. */
export async function accessibilityFaults(page) {
  await page.evaluate(`if (!window.axe) { ${AXE} }`);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
