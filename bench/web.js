import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { inProject, toolreel } from "./measure.js";
import { median, row } from "./report.js";

const ROUNDS = 5;
const FRAMES = 600;
/** A fast turn of the wheel: 6,000 pixels a second. */
const PIXELS_PER_FRAME = 100;

export default async function benchWeb({ scratch, logs }) {
  const env = { HOME: scratch, PATH: process.env.PATH };
  row(
    "page: script, gzipped",
    Math.round(gzipSync(readFileSync(inProject("dist/page.js"))).length / 1000),
    "KB",
    "",
    200,
  );
  benchExport(scratch, logs, env);

  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = paths.find(existsSync);
  if (!executablePath) throw new Error("the web benchmark needs chromium on PATH");
  const log = join(scratch, "session.jsonl");
  execFileSync(process.execPath, [inProject("bench/multiply.js"), logs, log, "100"]);
  utimesSync(log, 0, 0);

  const browser = await chromium.launch({ executablePath });
  try {
    const firstScreens = [];
    for (let round = 1; round <= ROUNDS; round++) {
      // A new server each time, which has read none of the log.
      const server = spawn(process.execPath, toolreel("serve", log, "--port", "0"), {
        env,
        stdio: ["ignore", "pipe", "ignore"],
      });
      try {
        const [url] = await once(server.stdout, "data");
        const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
        await page.goto(`${url}`.trim(), { waitUntil: "commit" });
        firstScreens.push(await (await page.waitForFunction(timeOfFullScreen)).jsonValue());
        if (round === ROUNDS) {
          row(
            "serve 100 MB: first screen",
            median(firstScreens),
            "ms",
            `worst ${Math.max(...firstScreens).toFixed(0)}`,
            1000,
          );
          await benchOpenSession(page);
        }
        await page.close();
      } finally {
        server.kill("SIGKILL");
      }
    }
  } finally {
    await browser.close();
  }
}

function benchExport(scratch, logs, env) {
  const sizeOf = (path) => statSync(path).size;
  const [largest] = readdirSync(logs, { recursive: true })
    .filter((path) => path.endsWith(".jsonl"))
    .map((path) => join(logs, path))
    .sort((a, b) => sizeOf(b) - sizeOf(a));
  const out = join(scratch, "export.html");
  execFileSync(process.execPath, toolreel("export", largest, "-o", out), { env, stdio: "pipe" });
  row(
    "export of the largest log: HTML",
    Math.round(sizeOf(out) / 1000),
    "KB",
    `from ${Math.round(sizeOf(largest) / 1000)} KB`,
    2000,
  );
}

async function benchOpenSession(page) {
  await page.getByText("Reading…").waitFor({ state: "detached" });
  row("serve 100 MB: all read", Math.round(await page.evaluate(() => performance.now())), "ms", "");

  const { gaps, blanks, elements } = await page.evaluate(scroll, { frames: FRAMES, pixels: PIXELS_PER_FRAME });
  const p95 = gaps.toSorted((a, b) => a - b)[Math.ceil(0.95 * gaps.length) - 1];
  row(
    "serve 100 MB: scrolling frame, p95",
    p95,
    "ms",
    `median ${median(gaps).toFixed(1)}, worst ${Math.max(...gaps).toFixed(0)}`,
    17,
  );
  row("serve 100 MB: frames awaiting a block", (100 * blanks) / FRAMES, "%", "");
  row("serve 100 MB: most elements", elements, "", "", 3000);

  const timeUntil = async (action, sign) => {
    const started = performance.now();
    await action;
    await sign.first().waitFor();
    return Math.round(performance.now() - started);
  };
  row(
    "serve 100 MB: search",
    await timeUntil(
      page.getByRole("searchbox").fill("no such text anywhere"),
      page.getByText("No match", { exact: true }),
    ),
    "ms",
    "",
  );
  row(
    "serve 100 MB: findings",
    await timeUntil(page.getByRole("link", { name: "Findings" }).click(), page.locator(".finding")),
    "ms",
    "",
  );
}

/** In the page: the time since its navigation began, once the transcript is drawn with no block missing. */
function timeOfFullScreen() {
  return document.querySelectorAll(".row").length > 5 && !document.querySelector(".placeholder") && performance.now();
}

/** In the page: scrolls on from the middle, through blocks that were never drawn. */
async function scroll({ frames, pixels }) {
  const list = document.querySelector(".rows");
  list.scrollTop = list.scrollHeight / 2;
  await new Promise((resume) => setTimeout(resume, 500));
  const { top, bottom } = list.getBoundingClientRect();
  const isInView = (box) => box.bottom > top && box.top < bottom;
  const measured = { gaps: [], blanks: 0, elements: 0 };
  let before = await new Promise(requestAnimationFrame);
  while (measured.gaps.length < frames) {
    list.scrollTop += pixels;
    const now = await new Promise(requestAnimationFrame);
    measured.gaps.push(now - before);
    before = now;
    if ([...list.querySelectorAll(".placeholder")].some((each) => isInView(each.getBoundingClientRect())))
      measured.blanks++;
    measured.elements = Math.max(measured.elements, document.getElementsByTagName("*").length);
  }
  return measured;
}
