import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { user } from "./support/claude.js";
import { environment, toolreel } from "./support/cli.js";
import { inProject, logFile } from "./support/files.js";
import { readImports } from "./support/source.js";

/** The folders in each of these. One may import those in the rows above its own, and none beside it. */
const LAYERS = {
  src: [
    ["text"],
    ["transcript", "storage"],
    ["shell"],
    ["sources", "render", "pricing"],
    ["agents", "insights"],
    ["plugins"],
    ["sessions", "runtime", "proxy"],
    ["history"],
    ["share"],
    ["apps", "index.ts"],
  ],
  "src/runtime": [["permissions", "tags"], ["tools", "audit"], ["script"], ["loop"]],
  "src/apps": [["shared", "view-model"], ["cli", "tui", "web", "server", "mcp"], ["main.ts"], ["launch.ts"]],
};
const PURE = ["text", "transcript", "shell", "render", "insights", "runtime/tags"].map((folder) => `src/${folder}/`);

describe("imports", () => {
  const imports = readImports();
  const importsWhere = (isWrong) =>
    [...imports].flatMap(([file, targets]) =>
      targets.filter((target) => isWrong(file, target)).map((target) => `${file} imports ${target}`),
    );

  test.for([
    ["the layers point one way", "src"],
    ["the runtime's parts point one way", "src/runtime"],
    ["no front end imports another", "src/apps"],
  ])("%s", ([, parent]) => {
    const partOf = (path) => (path.startsWith(`${parent}/`) ? path.slice(parent.length).split("/")[1] : undefined);
    const rowOf = (part) => LAYERS[parent].findIndex((row) => row.includes(part));
    const parts = new Set([...imports.keys()].map(partOf));
    expect(
      [...parts].filter((part) => part && rowOf(part) < 0),
      "these need a row in LAYERS",
    ).toEqual([]);

    const wrong = importsWhere((file, target) => {
      const [from, to] = [partOf(file), partOf(target)];
      return from && to && from !== to && rowOf(to) >= rowOf(from);
    });
    expect(wrong).toEqual([]);
  });

  test("pure folders use nothing of Node's", () => {
    expect(importsWhere((file, target) => isBuiltin(target) && PURE.some((pure) => file.startsWith(pure)))).toEqual([]);
  });

  test("there are no circles", () => {
    const circles = [];
    const finished = new Set();
    const visit = (file, way) => {
      if (way.includes(file)) circles.push([...way.slice(way.indexOf(file)), file].join(" → "));
      else if (!finished.has(file)) {
        for (const target of imports.get(file) ?? []) visit(target, [...way, file]);
        finished.add(file);
      }
    };
    for (const file of imports.keys()) visit(file, []);
    expect(circles).toEqual([]);
  });
});

const runModule = (code) =>
  execFileSync(process.execPath, ["--input-type=module", "-e", code], {
    cwd: inProject(""),
    encoding: "utf8",
    env: environment(),
  });

test("the tools page's example prints what it says", () => {
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync(inProject("docs/tools.md"), "utf8"));
  expect(runModule(code)).toBe("2\n");
});

test("the start script shows the example and says that it is made up, or passes arguments on", () => {
  const start = (args, env) =>
    spawnSync(process.execPath, [inProject("scripts/start.js"), ...args], { encoding: "utf8", env: environment(env) });
  const example = toolreel(["show", inProject("examples/session.jsonl")]).stdout;
  expect(start([])).toMatchObject({ status: 0, stdout: example, stderr: expect.stringContaining("made up") });
  expect(start(["show", "session.jsonl"], { INIT_CWD: dirname(logFile([user("Mine")])) }).stdout).toBe("❯ Mine\n");
});
