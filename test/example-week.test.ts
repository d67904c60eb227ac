import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseLines, toolreel } from "./support/cli.js";
import { folderWith } from "./support/files.js";
import { homeWith, logOf } from "./support/library.js";
import { LONG } from "./support/team.js";

const tried = (line, options) => toolreel([...line.split(" "), "--example"], options);

test.for([
  ["explain", /Said "All tests pass", but the last run had failed/],
  ["blame src/total.js:4", /Prompt +Checkout charges one cent too much/],
  ["review", /gift-cards against main.*false_claim.*no_verify.*14 of 14 added lines/s],
  ["advise", /`npm run lint` failed 4 times.*`npm ls` put about/s],
  ["watch --once --short", /^1 waiting, 1 done, 1 working/],
  ["doctor", /^No problem in 9 sessions/],
])("%s has something to show", ([line, shown]) => {
  expect(tried(line)).toEqual({
    status: 0,
    stdout: expect.stringMatching(shown),
    stderr: expect.stringContaining("made up"),
  });
});

test("its figures do not depend on the name of the temporary folder", () => {
  const figuresIn = (name) => {
    const TMPDIR = join(folderWith({ [`${name}/file`]: "" }), name);
    return tried("stats --by tool --json", { env: { TMPDIR } }).stdout;
  };
  expect(figuresIn("a")).toContain("Write");
  expect(figuresIn("a".repeat(60))).toBe(figuresIn("a"));
});

test("a command that it suggests works in the next run", () => {
  const [, id, block] = /toolreel view (\w+) --at (\w+) --example/.exec(tried("blame src/gift-card.js:3").stdout);
  expect(parseLines(tried(`show ${id} --json`).stdout).map(({ id }) => id)).toContain(block);
});

test("it reads and leaves nothing of the user's, and writes a file where they are", () => {
  const [{ home, env }, TMPDIR] = [
    homeWith({ [logOf("a")]: LONG, ".gitconfig": "[commit]\ngpgsign = true\n" }),
    folderWith(),
  ];
  const options = { cwd: home, env: { ...env, TMPDIR } };
  expect(parseLines(tried("list --json", options).stdout)).toHaveLength(9);
  expect(tried("review -o review.html", options).status).toBe(0);
  expect([readdirSync(TMPDIR), existsSync(join(home, ".cache")), existsSync(join(home, "review.html"))]).toEqual([
    [],
    false,
    true,
  ]);
});

test("only the commands that need git need it", () => {
  const options = { env: { PATH: folderWith() } };
  expect(tried("explain", options).status).toBe(0);
  expect(tried("review", options)).toMatchObject({ status: 1, stderr: expect.stringContaining("git") });
});
