import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { call, result, user } from "./support/claude.js";
import { start, toolreelAsync } from "./support/cli.js";
import { jsonl, write } from "./support/files.js";
import { homeWith, ID, inSession, logOf, reply } from "./support/library.js";
import { eventually } from "./support/tools.js";

const INDEX = ".cache/toolreel/index.db";
const session = (digit, word, input) => inSession(digit, [user(`About ${word}`), reply("Yes", input)]);

/** All the bytes that the index has on the disk. */
const indexBytes = (at) =>
  readdirSync(at(".cache/toolreel"))
    .filter((name) => name.startsWith("index."))
    .map((name) => readFileSync(at(`.cache/toolreel/${name}`), "latin1"))
    .join("");

test("it notices a log that grows, changes in its middle, is replaced or is deleted", () => {
  const padding = inSession("a", [reply("x".repeat(3000), 0)]);
  const { at, json, totals } = homeWith({
    [logOf("a")]: [...padding, ...session("a", "apples", 1), ...padding, ...inSession("a", [call("open")])],
  });
  const words = (...all) => all.map((word) => json("search", word).length);
  expect(words("apples", "open")).toEqual([1, 1]);

  writeFileSync(
    at(logOf("a")),
    readFileSync(at(logOf("a")), "utf8").replace("apples", "grapes") +
      jsonl(inSession("a", [result("open", "pears"), reply("More", 2)])),
  );
  expect([words("apples", "grapes", "open pears", "open"), totals().inputTokens]).toEqual([[0, 1, 1, 1], 3]);

  write(at(logOf("a")), [...session("a", "plums", 4), ...padding, ...padding, ...padding, ...padding]);
  expect([words("grapes", "plums"), totals().inputTokens]).toEqual([[0, 1], 4]);
  rmSync(at(logOf("a")));
  expect([words("plums"), totals().inputTokens]).toEqual([[0], 0]);
});

const SECRET = "zq7hunter2secretvalue";
const scrubbed = (path) => readFileSync(path, "utf8").replaceAll(SECRET, "X".repeat(SECRET.length));

test.for([
  [
    "overwritten, and the log then grows",
    (path) => writeFileSync(path, scrubbed(path) + jsonl(session("a", "more", 1))),
  ],
  [
    "overwritten, with the log's size and time kept",
    (path) => {
      writeFileSync(path, scrubbed(path));
      utimesSync(path, 1000, 1000);
    },
  ],
  ["deleted with its log", rmSync],
])("a secret that is %s leaves the index's files at the next command", ([, scrub]) => {
  const long = (n) => reply(`word${n} `.repeat(8000), 1);
  const records = [
    user(`Use ${SECRET}`),
    long(1),
    call("c", "Bash", { command: `login ${SECRET}` }),
    result("c"),
    long(2),
  ];
  const { at, json } = homeWith({ [logOf("a")]: inSession("a", records), [logOf("b")]: session("b", "pears") });
  utimesSync(at(logOf("a")), 1000, 1000);
  expect([json("search", SECRET).length, indexBytes(at).includes(SECRET)]).toEqual([2, true]);
  scrub(at(logOf("a")));
  json("list");
  expect(indexBytes(at)).not.toContain(SECRET.slice(4));
  expect([json("search", SECRET).length, json("search", "pears").length]).toEqual([0, 1]);
});

test("so does one in a log under other roots than the next command's", () => {
  const { at, json } = homeWith({ "other/log.jsonl": session("a", SECRET), [logOf("b")]: session("b", "pears") });
  expect([json("search", SECRET, "--root", at("other")).length, json("list").length]).toEqual([1, 1]);
  writeFileSync(at("other/log.jsonl"), scrubbed(at("other/log.jsonl")));
  json("list");
  expect(indexBytes(at)).not.toContain(SECRET.slice(4));
});

test.for([
  ["is no database", (bytes) => Buffer.alloc(bytes.length, "x")],
  ["is cut short", (bytes) => bytes.subarray(0, 20_000)],
  ["has lost its pages", (bytes) => bytes.fill(0, 16_384)],
  ["is of another version", (bytes) => bytes.fill(9, 60, 64)],
])("an index that %s is rebuilt", ([, damage]) => {
  const { at, json } = homeWith({ [logOf("a")]: session("a", "apples") });
  const before = json("search", "apples");
  writeFileSync(at(INDEX), damage(readFileSync(at(INDEX))));
  expect([json("search", "apples"), before.length, statSync(at(INDEX)).mode & 0o777]).toEqual([before, 1, 0o600]);
});

test("where the index cannot be kept, the answer is the same; and show makes none", () => {
  const { run, at } = homeWith({ [logOf("a")]: session("a", "apples") });
  run("show", at(logOf("a")));
  expect(existsSync(at(".cache"))).toBe(false);
  write(at(".cache"), "a file");
  expect(run("search", "apples")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("About apples"),
    stderr: expect.stringContaining("cannot keep the index"),
  });
});

test("a file that cannot be read is named, and stops nothing", () => {
  const { run } = homeWith({
    [logOf("a")]: "\x00\x01 not a log",
    [`${logOf("b")}.gz`]: gzipSync(jsonl(session("b", "pears"))),
    [logOf("c")]: "",
  });
  for (const _ of [1, 2])
    expect(run("list")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("About pears"),
      stderr: expect.stringMatching(/aaaaaaaa.* is not a log/),
    });
});

test("it survives kill -9, and two commands at once", async () => {
  const filler = (n) => Array.from({ length: 3000 }, (_, word) => `w${n}x${word}`).join(" ");
  const files = Object.fromEntries(
    Array.from({ length: 60 }, (_, n) => [
      logOf("a", `p${n}`).replace("aaaaaaaa", `${n}`.padStart(8, "0")),
      inSession("a", [user("Needle"), ...Array.from({ length: 12 }, (_, k) => reply(filler(12 * n + k), 1))]),
    ]),
  );
  const { env, at, totals } = homeWith(files);
  const killed = start(["search", "needle"], { env });
  await eventually(() => statSync(at(`${INDEX}-wal`), { throwIfNoEntry: false })?.size ?? 0).toBeGreaterThan(500_000);
  killed.child.kill("SIGKILL");
  await killed.closed;
  appendFileSync(at(Object.keys(files)[0]), jsonl(session("a", "needle", 1)));

  const both = await Promise.all([1, 2].map(() => toolreelAsync(["search", "needle", "--json"], { env })));
  expect(both.map(({ status, stdout, stderr }) => [status, stdout.trim().split("\n").length, stderr])).toEqual(
    Array(2).fill([0, 61, ""]),
  );
  expect(totals().inputTokens).toBe(721);
});

test.for([
  ["half a character", "\ud83d", "\ufffd"],
  ["NUL", "\0", "\ufffd"],
  ["what only looks like half a character", "\\ud83d", "\\ud83d"],
])("%s in any name or text is indexed", ([, odd, stored]) => {
  const name = `a${odd}b`;
  const records = [
    user(`Pears ${name}`),
    reply("Yes", 10, { message: { model: name } }),
    call(name, name, { command: name }),
    result(name, `pears ${name}`),
    { type: "custom-title", customTitle: name },
  ];
  const { json } = homeWith({
    ".claude/projects/p/x.jsonl": inSession("a", records, { cwd: `/${name}`, sessionId: name }),
  });
  const expected = `a${stored}b`;
  for (const _ of ["first", "later"]) {
    expect(json("list")).toMatchObject([{ id: expected, cwd: `/${expected}`, calls: 1 }]);
    expect(json("stats", "--by", "model")[0].rows.map(({ key }) => key)).toContain(expected);
    expect(json("stats", "--by", "tool")[0].rows).toMatchObject([{ key: expected }]);
    expect(json("search", "pears")).toHaveLength(2);
  }
});

test("a # in a log's name is no address in a store", () => {
  const { json, run } = homeWith({ ".claude/projects/p/notes#2.jsonl": session("a", "pears") });
  const [{ id }] = json("list");
  expect([id, run("show", id).stdout]).toEqual([ID("a"), expect.stringContaining("About pears")]);
});

test("counts that no model could have used are not taken, and spoil no total", () => {
  const { totals } = homeWith({
    [logOf("a")]: inSession("a", [user("Hi"), reply("Yes", 1e308), reply("Yes", 1e308), reply("Yes", -5)]),
    [logOf("b")]: session("b", "pears", 7),
  });
  expect(totals()).toMatchObject({ inputTokens: 7 });
});
