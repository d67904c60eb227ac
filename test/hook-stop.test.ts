import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseLines, toolreel, toolreelAsync } from "./support/cli.js";
import { jsonl } from "./support/files.js";
import { modelServer } from "./support/model/server.js";
import { hook, machine, USER } from "./support/settings.js";

const stopping = () =>
  machine({
    [USER]: {
      permissions: { allow: ["Write"] },
      hooks: hook(`echo '{"continue":false,"stopReason":"out of budget"}'`, "Bash"),
    },
  });
const calls = [
  { id: "a", name: "Bash", input: { command: "ls" } },
  { id: "b", name: "Write", input: { file_path: "made", content: "" } },
];

test("a hook's continue: false ends `run` without another request", async () => {
  const { cwd, env } = stopping();
  const { url, requests } = await modelServer([{ calls }, { text: "Done." }]);
  const { status, stdout, stderr } = await toolreelAsync(["run", "Go"], {
    cwd,
    env: { ...env, ANTHROPIC_API_KEY: "test-key", ANTHROPIC_BASE_URL: url },
  });
  expect([status, requests.length, existsSync(join(cwd, "made"))]).toEqual([1, 1, false]);
  expect(stdout + stderr).toContain("a hook ended the run: out of budget");
});

test("after it, `exec` answers each call without running it, and fails", () => {
  const { cwd, env } = stopping();
  const { status, stdout, stderr } = toolreel(["exec"], { cwd, env, input: jsonl(calls) });
  expect(parseLines(stdout).map(({ content }) => content)).toEqual([
    expect.stringContaining("Permission denied"),
    "Not run, as a hook has ended the run: out of budget",
  ]);
  expect([status, existsSync(join(cwd, "made"))]).toEqual([1, false]);
  expect(stderr).toContain("out of budget");
});
