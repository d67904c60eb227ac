// Holds the manual to the command: its links, its flags, and the output that it shows.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { BIN, environment } from "./support/cli.js";
import { folderWith, inProject } from "./support/files.js";

const PAGES = ["README.md", "CONTRIBUTING.md", ...readdirSync(inProject("docs")).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith(".md"),
);
const read = (page) => readFileSync(inProject(page), "utf8");
const blocksIn = (page) =>
  Array.from(read(page).matchAll(/^```(\w*)\n(.*?)^```\n/gms), ([, kind, text]) => ({ kind, text }));

/** A `console` block has commands after `$ `, each followed by what it prints. A line of `…` stands for any lines. */
const SHOWN = PAGES.flatMap((page) =>
  blocksIn(page)
    .filter(({ kind }) => kind === "console")
    .map(({ text }) => [page, text.slice(2, text.indexOf("\n")), text]),
);

/** The example's week ends now, so its times, commits and folder differ at each run. */
const steady = (text) =>
  text
    .replace(/\/\S*toolreel-example-[\w-]+/g, "/tmp/toolreel-example")
    .replace(/\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+Z?)?)?/g, "DATE")
    .replace(/\b[\da-f]{7,40}\b/g, "ID")
    .replace(/ +/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .trim();

test.for(SHOWN)("%s shows the real output of %s", ([, , block]) => {
  const cwd = folderWith();
  symlinkSync(inProject("examples"), join(cwd, "examples"));
  const env = environment({ HOME: folderWith(), TZ: "UTC", PATH: `${cwd}:${process.env.PATH}` });
  symlinkSync(BIN, join(cwd, "toolreel"));
  for (const part of block.split(/^\$ /m).slice(1)) {
    const [, command, shown] = /^((?:.*[\\|]\n)*.*)\n([\s\S]*)/.exec(part);
    const { stdout, stderr } = spawnSync("bash", ["-c", command], { cwd, env, encoding: "utf8" });
    let rest = steady(`${stdout}\n${stderr}`);
    for (const piece of shown.split(/^…\n/m).map(steady)) {
      expect(rest, command).toContain(piece);
      rest = rest.slice(rest.indexOf(piece) + piece.length);
    }
  }
});

test("every flag in a command that the manual shows is one that the command has", () => {
  const flags = new Map(
    read("test/surface/flags.txt")
      .split(/^toolreel /m)
      .map((entry) => [/^[a-z ]*/.exec(entry)[0].trim(), entry.match(/(?<= )--?[a-z][\w-]*/gi) ?? []]),
  );
  const unknown = PAGES.flatMap((page) =>
    blocksIn(page)
      .flatMap(({ kind, text }) => (kind === "sh" ? (text.match(/(?<=\btoolreel )[a-z][^|#\n]*/g) ?? []) : []))
      .flatMap((line) => {
        const words = line.replace(/ -- .*|"[^"]*"|'[^']*'/g, "").split(/\s+/);
        const known = flags.get(`${words[0]} ${words[1]}`) ?? flags.get(words[0]);
        const isWrong = (word) => /^--?[a-z]/.test(word) && ![...known, "--plugin"].includes(word.split("=")[0]);
        return !known || words.some(isWrong) ? `${page}: ${line}` : [];
      }),
  );
  expect(unknown).toEqual([]);
});

test("every link leads to a file, and to a heading in it", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = PAGES.flatMap((page) =>
    Array.from(
      read(page)
        .replace(/^```.*?^```/gms, "")
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ).flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const isThere =
        existsSync(inProject(target)) &&
        (!anchor ||
          read(target)
            .match(/^#+ .*/gm)
            .map(anchorOf)
            .includes(anchor));
      return isThere ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
