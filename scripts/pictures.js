// Makes the README's pictures from the bundled example. It needs `chromium` and util-linux's `script`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, cpSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import xterm from "@xterm/headless";
import { chromium } from "playwright-core";
import "./setup.js";

const SIZE = { cols: 100, rows: 36 };
/** Enough for the answer to a key, and for the colouring that follows it. */
const SETTLE_MS = 1500;
const [INK, PAPER] = ["#d8dadd", "#17181b"];
const PALETTE = ["#17181b", "#f07178", "#7ec98f", "#e8b45f", "#7aa7f0", "#c792ea", "#6cc7d1", INK];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const home = mkdtempSync(join(tmpdir(), "toolreel-"));
const env = { PATH: process.env.PATH, HOME: home, TERM: "xterm-256color", SHELL: "/bin/sh", TZ: "UTC" };
const log = join(home, "session.jsonl");
copyFileSync("examples/session.jsonl", log);
cpSync("examples/session", join(home, "session"), { recursive: true });
// A log that was just written would be shown as live.
utimesSync(log, 0, 0);

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
try {
  await pictureOfViewer("docs/viewer.png");
  await pictureOfPage("docs/page.png");
} finally {
  await browser.close();
  rmSync(home, { recursive: true });
}

async function pictureOfViewer(path) {
  const command = `stty cols ${SIZE.cols} rows ${SIZE.rows}; exec node dist/toolreel.cjs view "$HOME/session.jsonl" --at toolu_example_edit1`;
  const viewer = spawn("script", ["-qefc", command, "/dev/null"], { env });
  const terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  viewer.stdout.on("data", (bytes) => terminal.write(bytes));
  await once(viewer.stdout, "data");
  await setTimeout(2 * SETTLE_MS);
  const html = screenAsHtml(terminal.buffer.active);
  viewer.stdin.end("q");

  const page = await browser.newPage();
  await page.setContent(html);
  await page.locator("pre").screenshot({ path });
}

function screenAsHtml(buffer) {
  const rows = Array.from({ length: SIZE.rows }, (_, row) =>
    Array.from({ length: SIZE.cols }, (_, column) => cellAsHtml(buffer.getLine(row).getCell(column))).join(""),
  );
  return `<style>
    pre { display: inline-block; padding: 14px; background: ${PAPER}; font: 15px/18px "DejaVu Sans Mono", monospace }
    span { display: inline-block; width: 9px; vertical-align: top }
  </style><pre>${rows.join("\n")}</pre>`;
}

function cellAsHtml(cell) {
  const colours = [
    cell.isFgDefault() ? INK : PALETTE[cell.getFgColor() % 8],
    cell.isBgDefault() ? PAPER : PALETTE[cell.getBgColor() % 8],
  ];
  const [ink, paper] = cell.isInverse() ? colours.reverse() : colours;
  const style = `color: ${ink}${cell.isDim() ? "99" : ""}; background: ${paper}; font-weight: ${cell.isBold() ? 700 : 400}`;
  return `<span style="${style}">&#${(cell.getChars() || " ").codePointAt(0)};</span>`;
}

async function pictureOfPage(path) {
  const server = spawn(process.execPath, ["dist/toolreel.cjs", "serve", log, "--port", "0"], { env });
  try {
    const [url] = await once(server.stdout, "data");
    const page = await browser.newPage({ viewport: { width: 1100, height: 1060 }, timezoneId: "UTC" });
    await page.goto(`${url}`.trim());
    await page.getByRole("button", { name: /Edit.*total\.js/ }).click();
    await setTimeout(SETTLE_MS);
    await page.screenshot({ path });
  } finally {
    server.kill();
    await once(server, "close");
  }
}
