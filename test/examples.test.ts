import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { BIN, environment } from "./support/cli.js";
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
