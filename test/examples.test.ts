import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { BIN, environment, toolreel } from "./support/cli.js";
import { inProject } from "./support/files.js";

const replayed = [BIN, "proxy", "--replay", "examples/replay.jsonl", "--", process.execPath];

test.for([
  ["render-a-log", /❯ Checkout charges.*\[used \d+ tools/s],
  ["add-a-presenter", /^● Deploy\(shop to staging\)\n {2}└ Live/],
  ["define-a-tool", /^6 lines\nPermission denied.*Read\(check.js\)/s],
  ["parse-tags", /^Read \{"file_path":"total.js","offset":1,"limit":5\}\n.*<\/W>/],
  ["run-the-agent", /rounded once.*3 responses/s, replayed],
])("the example %s runs", ([name, output, before = []]) => {
  const options = { cwd: inProject(""), env: environment(), encoding: "utf8", stdio: "pipe" };
  expect(execFileSync(process.execPath, [...before, `examples/library/${name}.js`], options)).toMatch(output);
});

test("a replay that `run` departs from prints its diff once, and is not taken for another error", () => {
  const run = [BIN, "run", "--cwd", "examples/teashop", "Is the context window full?"];
  const { status, stdout, stderr } = toolreel([...replayed.slice(1), ...run], { cwd: inProject("") });
  expect([status, (stdout + stderr).match(/\+user: Is the context window full/g).length]).toEqual([1, 1]);
  expect(stderr).toContain("answered 400: toolreel proxy: no recorded request matches this one.\n");
});
