// test/stored has a sample of each version of each format that users keep. A sample is never changed or removed.
import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { modelForRun } from "./support/agent.js";
import { toolreel, toolreelAsync } from "./support/cli.js";
import { folderWith, inProject } from "./support/files.js";

const sample = (name) => inProject(`test/stored/1/${name}`);
const STORY = /❯ Why does the check fail\?.*✗ Exit code 1.*● Read\(total.js\).*rounded once/s;

function homeHolding(name, place) {
  const TOOLREEL_HOME = folderWith();
  cpSync(sample(name), join(TOOLREEL_HOME, place), { recursive: true });
  return { TOOLREEL_HOME };
}

test("a recording of version 1 opens", () => {
  expect(toolreel(["show", sample("recording.jsonl")])).toEqual({
    status: 0,
    stdout: expect.stringMatching(STORY),
    stderr: "",
  });
});

test("a run of version 1 opens and resumes", async () => {
  const { url, requests } = await modelForRun([{ text: "Still here." }]);
  const env = { ...homeHolding("run.jsonl", "runs/run.jsonl"), ANTHROPIC_API_KEY: "test-key", ANTHROPIC_BASE_URL: url };
  expect(toolreel(["show", "latest"], { env }).stdout).toMatch(STORY);
  expect((await toolreelAsync(["run", "--resume", "latest", "Go on"], { env })).status).toBe(0);
  expect(JSON.stringify(requests[0].messages)).toMatch(/check fail.*expected 1361.*rounded once.*Go on/);
});

test("an archive of version 1 opens, and gives its bytes back", () => {
  const env = homeHolding("archive", "archive");
  expect(toolreel(["show", "latest", "--tools", "full"], { env }).stdout).toMatch(
    /❯ Checkout charges.*● Agent.* {4}● Grep/s,
  );
  const folder = folderWith();
  expect(toolreel(["archive", "--extract", "latest", folder], { env }).status).toBe(0);
  expect(readFileSync(join(folder, "projects/teashop/session.jsonl"), "utf8")).toContain("Checkout charges");
});

test("trust of version 1 still counts", () => {
  const cwd = folderWith({ ".claude/settings.json": '{"permissions":{"allow":["Bash(node check.js)"]}}' });
  const env = homeHolding("trust.json", `trust/${createHash("sha256").update(cwd).digest("hex")}.json`);
  expect(
    JSON.parse(toolreel(["permissions", "check", "Bash(node check.js)", "--json"], { cwd, env }).stdout).decision,
  ).toBe("allow");
});
