import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTranscript } from "../../src/index.js";
import { strictModel } from "../support/agent.js";
import { toolreel, toolreelAsync } from "../support/cli.js";
import { folderWith, write } from "../support/files.js";
import { expectHealthy } from "./doctor.js";
import { CLAUDE, CODEX, GEMINI } from "./install.js";

const TASK = "What is in a.txt?";
const BRIEF = "Count the lines of a.txt";
const DONE = { text: "It holds one line." };
const call = (name, input) => ({ name, input });

/** Each client has its base URL where a user would have put it, and the proxy must find it there. */
const CLIENTS = {
  "Claude Code": {
    command: [CLAUDE, "-p", TASK, "--permission-mode", "acceptEdits", "--allowedTools", "Read,Bash,Agent"],
    setUp(home, url) {
      write(join(home, ".claude/settings.json"), JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } }));
      return { ANTHROPIC_API_KEY: "test-key", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
    },
    script: (cwd) => [
      { status: 529, headers: { "retry-after": "0" } },
      {
        thinking: "Look.",
        text: "Looking.",
        calls: [call("Read", { file_path: join(cwd, "a.txt") }), call("Bash", { command: "cat missing" })],
      },
      { calls: [call("Agent", { description: "Count", prompt: BRIEF, run_in_background: false })] },
      { calls: [call("Bash", { command: "wc -l a.txt" })] },
      { text: "One." },
      DONE,
    ],
  },
  Codex: {
    command: [CODEX, "exec", "--dangerously-bypass-approvals-and-sandbox", TASK],
    setUp(home, url) {
      const provider = `name = "mock"\nbase_url = "${url}/v1"\nenv_key = "OPENAI_API_KEY"\nwire_api = "responses"`;
      write(join(home, ".codex/config.toml"), `model_provider = "mock"\n[model_providers.mock]\n${provider}\n`);
      return { OPENAI_API_KEY: "test-key" };
    },
    script: () => [
      {
        thinking: "Look.",
        text: "Looking.",
        calls: [call("exec", 'text(await tools.exec_command({cmd: "cat a.txt"}))')],
      },
      { calls: [call("exec", 'text(await tools.exec_command({cmd: "cat missing"}))')] },
      DONE,
    ],
  },
  "Gemini CLI": {
    command: [GEMINI, "--skip-trust", "--yolo", "-m", "flash", "-p", TASK],
    setUp(home, url) {
      const settings = {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      };
      write(join(home, ".gemini/settings.json"), JSON.stringify(settings));
      return { GEMINI_API_KEY: "test-key", GOOGLE_GEMINI_BASE_URL: url };
    },
    script: () => [
      {
        thinking: "Look.",
        text: "Looking.",
        calls: [call("read_file", { file_path: "a.txt" }), call("run_shell_command", { command: "cat missing" })],
      },
      { calls: [call("run_shell_command", { command: "wc -l a.txt" })] },
      DONE,
    ],
  },
};

/** What the recording and the client's own log must agree on. */
async function factsOf(path) {
  const { blocks, usage } = await readTranscript(path);
  const said = blocks.filter(({ kind }) => ["prompt", "text", "tool_call"].includes(kind));
  const total = (field) => usage.reduce((sum, each) => sum + each[field], 0);
  return {
    said: said.map(({ text, name, input, status, parentId }) => [
      text ?? { name, input, status },
      parentId !== undefined,
    ]),
    tokens: ["inputTokens", "outputTokens", "cacheReadTokens"].map(total),
  };
}

describe("Codex is recorded with", () => {
  const provider = (url) =>
    `[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nenv_key = "OPENAI_API_KEY"\nwire_api = "responses"\n`;
  const CHOICE = 'model_provider = "mock"\n';
  const whole = (url) => ["", CHOICE + provider(url)];

  test.for([
    ["a provider in a profile's file", ["exec", "-p", "work"], whole],
    ["the profile before the subcommand", ["--profile=work", "exec"], whole],
    ["the profile joined to its flag", ["exec", "-pwork"], whole],
    ["an override after the subcommand", ["exec", "-p", "work", "-c", 'model_verbosity="low"'], whole],
    ["a profile that only chooses the provider", ["exec", "-p", "work"], (url) => [provider(url), CHOICE]],
    [
      "a profile that only changes the address",
      ["exec", "-p", "work"],
      (url, other) => [CHOICE + provider(other), `[model_providers.mock]\nbase_url = "${url}/v1"\n`],
    ],
    ["a profile that is not asked for", ["exec"], (url, other) => [CHOICE + provider(url), CHOICE + provider(other)]],
    [
      "a profile that moves OpenAI's own API",
      ["exec", "-p", "work"],
      (url, other) => [`openai_base_url = "${other}/v1"\n`, `openai_base_url = "${url}/v1"\n`],
    ],
  ])("%s", async ([, args, files]) => {
    const [wanted, other] = [await strictModel([DONE]), await strictModel([])];
    const [base, profile] = files(wanted.url, other.url);
    const HOME = folderWith({ ".codex/config.toml": base, ".codex/work.config.toml": profile });
    const recording = join(folderWith(), "recording.jsonl");
    const { status, stderr } = await toolreelAsync(
      ["proxy", "--out", recording, "--", CODEX, ...args, "--skip-git-repo-check", TASK],
      { cwd: folderWith(), env: { HOME, OPENAI_API_KEY: "test-key", CODEX_API_KEY: "test-key" } },
    );
    expect([status, wanted.requests.length, other.requests.length], stderr).toEqual([0, 1, 0]);
    expect((await factsOf(recording)).said.flat()).toContain(DONE.text);
  });
});

test.for(Object.keys(CLIENTS))("%s is recorded as it logs itself, and is replayed", async (name) => {
  const { command, setUp, script } = CLIENTS[name];
  const [home, cwd] = [folderWith(), folderWith({ "a.txt": "one\n" })];
  execFileSync("git", ["init", "-q"], { cwd });
  const { url, requests } = await strictModel(script(cwd));
  const place = { cwd, env: { HOME: home, TOOLREEL_HOME: folderWith(), ...setUp(home, url) } };
  const recording = join(folderWith(), "recording.jsonl");

  const recorded = await toolreelAsync(["proxy", "--out", recording, "--", ...command], place);
  expect(recorded, recorded.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining(DONE.text) });
  const [, ownLog] = /session is (.*)/.exec(toolreel(["show", "latest"], place).stderr);
  const facts = await factsOf(recording);
  expect(facts).toEqual(await factsOf(ownLog));
  expect(facts.said.length).toBeGreaterThan(4);
  expect(readFileSync(recording, "utf8")).not.toContain("test-key");
  expectHealthy(place);
  expectHealthy(place, recording);

  const { length } = requests;
  const again = `${recording}.again`;
  const replayed = await toolreelAsync(["proxy", "--replay", recording, "--out", again, "--", ...command], place);
  expect(replayed, replayed.stderr).toMatchObject({ status: 0, stdout: recorded.stdout });
  expect([await factsOf(again), requests.length]).toEqual([facts, length]);
});
