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
  return { page, requests, transcript: page.getByRole("region", { name: "Transcript" }) };
}

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });

/** Whether it is drawn, and at least partly within the transcript's view. */
export async function isInView(locator) {
  if ((await locator.count()) === 0) return false;
  return locator.first().evaluate((element) => {
    const [box, view] = [element, element.closest(".virtual")].map((each) => each?.getBoundingClientRect());
    return !!view && box.bottom > view.top && box.top < view.bottom;
  });
}

/** What axe finds wrong under all of its default rules. */
export async function accessibilityFaults(page) {
  await page.evaluate(`if (!window.axe) { ${AXE} }`);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
