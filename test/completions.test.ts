import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { EXPORT_FORMATS } from "../src/share/formats.js";
import { toolreel } from "./support/cli.js";

test.for([
  ["sh", "show"],
  ["permissions ch", "check"],
  ["show --tool", "--tools --tool"],
  ["show --json --tools ", "summary compact full"],
  ["show la", "latest"],
  ["permissions check --mode a", "acceptEdits"],
  ["list --root ", ""],
  ["list --agent c", "claude-code codex copilot-cli cursor cline"],
  ["export --format ", EXPORT_FORMATS.map(({ name }) => name).join(" ")],
  ["show --tools =", "summary compact full"],
  ["stats --by = m", "month model mcp machine"],
])("Bash completes toolreel %s", ([line, offers]) => {
  const words = ["toolreel", ...line.split(" ")];
  const script = `${toolreel(["completions", "bash"]).stdout}\nCOMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _toolreel; echo "\${COMPREPLY[*]}"`;
  expect(execFileSync("bash", ["-c", script, "bash", ...words], { encoding: "utf8" })).toBe(`${offers}\n`);
});
