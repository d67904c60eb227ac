// What programs are written against. A line may be added to surface/api.txt (`npx vitest run serve-surface -u`), but
// none may change or go.

import { expect, test } from "vitest";
import { refusedSession } from "./support/advice.js";
import { user } from "./support/claude.js";
import { parseLines, toolreel } from "./support/cli.js";
import { folderWith, inProject } from "./support/files.js";
import { ID } from "./support/library.js";
import { asked, code, repository, said, wrote } from "./support/repository.js";
import { serve, subscribe } from "./support/serve.js";
import { machine } from "./support/watch.js";

const ROOT = ["--root", inProject("examples/session.jsonl")];

/** Each path to a value, with the value's type. */
function shapeOf(value, path) {
  if (Array.isArray(value))
    return value.length > 0 ? value.flatMap((item) => shapeOf(item, `${path}[]`)) : [`${path}[]`];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([name, field]) => shapeOf(field, `${path}.${name}`));
}

test("sessions, hits and stats are those that the commands print", async () => {
  const { get } = await serve(ROOT);
  const printed = (...args) => parseLines(toolreel([...args, ...ROOT, "--json"]).stdout);
  const shared = ({ path, view, resume, logId, shortId, ...fields }) => fields;
  expect((await get("sessions")).items.map(shared)).toEqual(printed("list").map(shared));

  const [{ hits }] = (await get("search?q=rounding")).items;
  expect(hits.map(shared)).toEqual(printed("search", "rounding").slice(0, 3).map(shared));

  const stats = await get("stats");
  for (const [by, rows] of Object.entries({ day: "periods", model: "models", project: "projects", tool: "tools" })) {
    expect([{ totals: stats.totals, rows: stats[rows] }]).toEqual(printed("stats", "--by", by));
  }
});

test("the shapes of the API's answers", async () => {
  const { get, request, running } = await serve(ROOT);
  const [{ logId: id }] = (await get("sessions")).items;
  const answers = { "serve --json": JSON.parse(running.stdout), error: await (await request("nothing")).json() };
  for (const path of [
    "sessions",
    "search?q=rounding",
    "stats",
    "status",
    "sessions/ID",
    // All kinds of block are pinned with `show --json`.
    "sessions/ID/blocks?limit=1",
    "sessions/ID/search?q=rounding",
    "sessions/ID/report",
  ]) {
    answers[path] = await get(path.replace("ID", id));
  }
  const refused = ["1", "2", "3"].map((digit) => [`p/${digit}.jsonl`, refusedSession(digit)]);
  answers.advice = await (await serve(["--root", folderWith(Object.fromEntries(refused))])).get("advice");
  const here = machine();
  here.claude("s").add([user("Go")]);
  answers.board = await (await serve(["--root", here.home])).get("board");
  const shop = repository();
  shop.session("a", 1, [asked("We need tea"), said("Shall I add it?"), asked("ok"), wrote("a.js", code("tea"))]);
  shop.commit(5, { "a.js": code("tea") });
  const inShop = await serve(["--root", shop.home]);
  answers["sessions/ID/blame"] = await inShop.get(`sessions/${ID("a")}/blame?file=a.js`);
  const [{ blockId }] = answers["sessions/ID/blame"].edits;
  answers["sessions/ID/story"] = await inShop.get(`sessions/${ID("a")}/story?block=${blockId}`);
  const [{ id: _, ...update }] = await (await subscribe({ request, id })).until(() => true);
  answers["sessions/ID/events"] = update;

  const lines = Object.entries(answers).flatMap(([name, answer]) => [
    name,
    ...[...new Set(shapeOf(answer, ""))].sort().map((path) => `  ${path}`),
  ]);
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("surface/api.txt");
});
