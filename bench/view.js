// biome-ignore-all lint/suspicious/noControlCharactersInRegex: frames are told by their escape sequences
import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inProject, toolreel } from "./measure.js";
import { median, row } from "./report.js";
import { onTerminal } from "./terminal.js";

const FIRST_SCREEN = /[❯●].*\x1b\[\?2026l/s;
/**
 * `Y` and Ctrl-L go after each key. The frame after the clipboard sequence answers that key, and is no background
 * work's. Ctrl-L makes sure that there is one.
 */
const ANSWER = /\x1b\]52;[^\x07]*\x07.*\x1b\[\?2026l/s;
const KEY_REPEAT_MS = 30;
const IDLE_MS = 10_000;

const WHEEL_DOWN = "\x1b[<65;10;10M";
const SCROLLS = ["f", "j", "f", WHEEL_DOWN, "f", "k", "d", "b", "f", "f"];
const TOGGLES = ["4", "\r", "2", "4", "3", "\r", "4", "6", "2", "2"];

const percentile99 = (values) => values.toSorted((a, b) => a - b)[Math.ceil(0.99 * values.length) - 1];

function latencyRow(work, times, target) {
  const detail = `median ${median(times).toFixed(1)}, worst ${Math.max(...times).toFixed(0)}`;
  row(`${work}, p99`, percentile99(times), "ms", detail, target);
}

async function press(viewer, key) {
  await sleep(KEY_REPEAT_MS);
  return viewer.timeUntil(ANSWER, `${key}Y\x0c`);
}

/** Moves the cursor until the log is read, and returns how long each key took. */
async function pressWhileLoading(viewer) {
  const times = [];
  for (;;) {
    const { ms } = await press(viewer, times.length % 40 < 20 ? "j" : "k");
    times.push(ms);
    if (times.length % 10 > 0) continue;
    // Ctrl-L draws the status line again, changed or not.
    const { output } = await viewer.timeUntil(/1 user.*\x1b\[\?2026l/s, "\x0c");
    if (!/loading( \d+%)? ·/.test(output)) return times;
  }
}

export default async function benchView({ scratch, logs }) {
  const log = join(scratch, "session.jsonl");
  const multiply = (megabytes) =>
    execFileSync(process.execPath, [inProject("bench/multiply.js"), logs, log, megabytes]);
  const open = async () => {
    const viewer = onTerminal(toolreel("view", log), scratch);
    return { viewer, firstMs: (await viewer.timeUntil(FIRST_SCREEN)).ms };
  };

  multiply("100");
  const { viewer } = await open();
  await pressWhileLoading(viewer);
  const times = { scroll: [], toggle: [] };
  for (let round = 0; round < 100; round++) {
    // On to turns that have not been drawn.
    await press(viewer, "ppppppp");
    for (const key of SCROLLS) times.scroll.push((await press(viewer, key)).ms);
    for (const key of TOGGLES.slice(0, round % 2 ? 10 : 1)) times.toggle.push((await press(viewer, key)).ms);
  }
  await viewer.quit();
  latencyRow("view 100 MB: scroll", times.scroll, 16);
  latencyRow("view 100 MB: toggle", times.toggle, 16);

  multiply("1000");
  const firstScreens = [];
  for (let round = 0; round < 11; round++) {
    const { viewer, firstMs } = await open();
    firstScreens.push(firstMs);
    await viewer.quit();
  }
  row("view 1 GB: first screen", median(firstScreens), "ms", `worst ${Math.max(...firstScreens).toFixed(0)}`, 300);

  for (const [age, modified] of [
    ["live", new Date()],
    ["finished", new Date(0)],
  ]) {
    utimesSync(log, modified, modified);
    const started = performance.now();
    const { viewer } = await open();
    latencyRow(`${age} 1 GB: a key while loading`, await pressWhileLoading(viewer));
    const loaded = `read in ${((performance.now() - started) / 1000).toFixed(1)} s`;
    await viewer.timeUntil(/No match/, "/no such text anywhere\r");
    row(`${age} 1 GB: memory, with a search`, viewer.peakMb(), "MB", loaded, 400);
    // V8 tidies its heap for a while after heavy work.
    await sleep(3 * IDLE_MS);
    const before = viewer.cpuMs();
    await sleep(IDLE_MS);
    row(`${age} 1 GB: CPU when idle`, (100 * (viewer.cpuMs() - before)) / IDLE_MS, "%", "");
    await viewer.quit();
  }
}
