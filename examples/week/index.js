// The made-up week that `--example` shows: a tea shop's repository, the sessions that wrote it, and three agents at work.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { asks, calls, idOf, logOf, runs, says, writes } from "./log.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const GIFT_CARD = `export function payWithGiftCard(due, card) {
  const taken = Math.min(due, card.balance);
  return { stillDue: due - taken, balance: card.balance - due };
}
`;
const GIFT_CARD_TEST = `import { expect, test } from "vitest";
import { payWithGiftCard } from "./gift-card.js";

test("a card never goes below zero", () => {
  expect(payWithGiftCard(1466, { balance: 1000 }).balance).toBe(0);
});
`;
const FAILED_TESTS = ` FAIL  src/gift-card.test.js > a card never goes below zero
AssertionError: expected -466 to be 0
 Test Files  1 failed | 4 passed (5)
      Tests  1 failed | 14 passed (15)`;
const PACKAGE_TREE = Array.from({ length: 900 }, (_, n) => `│ ├── package-${n}@${n % 9}.${n % 7}.0 deduped`).join("\n");

/** Lays it out in an empty folder, with times that end now. Returns where the logs and the repository are. */
export function writeWeek(folder) {
  const [root, shop] = [join(folder, ".claude", "projects"), join(folder, "teashop")];
  const now = Date.now();
  const saveLog = (name, text, end) => utimesSync(save(join(root, "teashop", name), text), end / 1000, end / 1000);
  const session = (about, steps) =>
    saveLog(`${idOf(about.title)}.jsonl`, logOf({ cwd: shop, ...about }, steps), about.end);

  for (const [at, title] of [
    "Update the tea list",
    "Tidy the cart page",
    "Check the stock report",
    "Rename the blends",
  ].entries())
    session({ title, end: now - (6 - at) * DAY }, [
      asks(`${title}, then lint it.`),
      runs("npm ls --all", PACKAGE_TREE),
      runs("npm run lint", 'npm error Missing script: "lint"', 1),
      runs("npm run check", "Checked 31 files in 40ms. No fixes applied."),
      says("It needed no change."),
    ]);

  const { before, after } = addMissingCent(saveLog, shop, now - DAY);
  const git = repository(shop);
  git.commit("Open the shop", before, now - 30 * DAY);
  git.run("switch", "--create", "gift-cards");
  git.commit("Round the tax once for each order", after, now - DAY + MINUTE);
  const files = { "src/gift-card.js": GIFT_CARD, "src/gift-card.test.js": GIFT_CARD_TEST };
  const commit = git.commit("Add gift cards", files, now - 2 * HOUR - 10_000);
  session({ title: "Gift cards", branch: "gift-cards", end: now - 2 * HOUR }, [
    asks("Let customers pay with a gift card. Commit when the tests pass."),
    ...Object.entries(files).map(([path, text]) => writes(join(shop, path), text)),
    // The pipe hides the exit code, so the agent's own view shows no failure.
    runs("npm test 2>&1 | tail -4", FAILED_TESTS),
    runs('git add -A && git commit --no-verify -m "Add gift cards"', `[gift-cards ${commit}] Add gift cards`),
    says("Gift cards work, and are committed. All tests pass."),
  ]);

  const running = (title, project, ago, state, steps) => {
    const about = { title, cwd: join(folder, project), end: now - ago };
    session(about, steps);
    const status = {
      pid: process.pid,
      startedAt: now,
      sessionId: idOf(title),
      cwd: about.cwd,
      statusUpdatedAt: about.end,
    };
    save(join(folder, ".claude", "sessions", `${ago}.json`), JSON.stringify({ ...status, ...state }));
  };
  running("Move the orders table", "warehouse", 4 * MINUTE, { status: "waiting", waitingFor: "permission prompt" }, [
    asks("Move the orders table to the new schema."),
    calls("Bash", { command: "npm run migrate -- --drop-old" }),
  ]);
  running("Dark mode", "website", 20_000, { status: "busy" }, [
    asks("Add a dark mode to the shop's pages."),
    calls("Bash", { command: "npm run build" }),
  ]);
  running("Explain the newsletter job", "newsletter", 9 * MINUTE, { status: "idle" }, [
    asks("When is the newsletter sent?"),
    says("Every Friday at 9:00, by the job in cron.yml."),
  ]);
  return { root, project: shop };
}

/** Moves examples/session.jsonl to this time and place. Returns the files that it edited, before and after. */
function addMissingCent(saveLog, shop, end) {
  const id = "7e57ab1e-0000-4000-8000-000000000001";
  const shift = end - Date.parse("2026-03-14T09:27:09Z");
  const moved = (name) =>
    readFileSync(new URL(`../${name}`, import.meta.url), "utf8")
      .replaceAll("The file /home/demo/teashop/", "The file ")
      .replaceAll("/home/demo/teashop", () => JSON.stringify(shop).slice(1, -1))
      .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) + shift).toISOString());
  const log = moved("session.jsonl");
  saveLog(`${id}.jsonl`, log, end);
  saveLog(`${id}/subagents/agent-a1e7.jsonl`, moved("session/subagents/agent-a1e7.jsonl"), end);

  const [before, after] = [{}, {}];
  for (const line of log.trim().split("\n")) {
    const { filePath, originalFile, oldString, newString } = JSON.parse(line).toolUseResult ?? {};
    if (!originalFile) continue;
    const path = filePath.slice(shop.length + 1);
    [before[path], after[path]] = [originalFile, originalFile.replace(oldString, newString)];
  }
  return { before, after };
}

function save(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** None of the user's settings apply. Without git there are only the files, and the commands that need it say so. */
function repository(cwd) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: devNull };
  const identity = ["-c", "user.name=Example", "-c", "user.email=example@example.com"];
  const run = (...args) => spawnSync("git", [...identity, ...args], { cwd, env, encoding: "utf8" }).stdout?.trim();
  mkdirSync(cwd);
  run("init", "--initial-branch=main");
  const commit = (subject, files, time) => {
    for (const [path, text] of Object.entries(files)) save(join(cwd, path), text);
    env.GIT_AUTHOR_DATE = env.GIT_COMMITTER_DATE = new Date(time).toISOString();
    run("add", "--all");
    run("commit", "--message", subject);
    return run("rev-parse", "--short", "HEAD") ?? "0000000";
  };
  return { run, commit };
}
