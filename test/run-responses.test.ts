// A run over OpenAI's Responses API, through the built command and the commands that read it.
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, call, modelForRun } from "./support/agent.js";
import { BIN, toolreel, toolreelAsync } from "./support/cli.js";
import { folderWith } from "./support/files.js";

const usage = (input_tokens, cached_tokens) => ({
  input_tokens,
  input_tokens_details: { cached_tokens },
  output_tokens: 1000,
  output_tokens_details: { reasoning_tokens: 600 },
});
const SCRIPT = [
  { thinking: "Look first.", text: "Looking.", ...call("Read", { file_path: "a" }), usage: usage(10_000, 0) },
  { thinking: "", ...bash("cat missing"), usage: usage(12_000, 10_000) },
  { text: "It holds one line.", usage: usage(14_000, 12_000) },
];
/** At gpt-5's $1.25, $0.125 and $10 for a million tokens of input, cached input and output. */
const COST = (14_000 * 1.25 + 22_000 * 0.125 + 3000 * 10) / 1e6;
const RUN = ["run", "--provider", "openai", "--model", "gpt-5", "What is in a?"];
const STORY = /❯ What is in a\?.*● Looking\..*● Read\(a\).*● Bash\(cat missing\)\n +✗.*● It holds one line\./s;
const EXPLAINED = /Asked +What is in a\?.*with a reply: It holds one line.*No breakages.*Cost +\$0\.050/s;

async function project(script) {
  const { url, requests } = await modelForRun(script);
  const env = { TOOLREEL_HOME: folderWith(), OPENAI_API_KEY: "test-key", OPENAI_BASE_URL: `${url}/v1` };
  const place = { cwd: folderWith({ a: "one\n" }), env };
  return { place, requests, json: (...args) => JSON.parse(toolreel([...args, "--json"], place).stdout) };
}

test("it is shown, priced and explained, and resumes with its reasoning", async () => {
  const { place, requests, json } = await project([...SCRIPT, { text: "Yes." }]);
  const { status, stdout, stderr } = await toolreelAsync([...RUN, "--api", "responses"], place);
  expect([status, stdout, stderr]).toEqual([0, expect.stringMatching(STORY), expect.stringContaining("39,000 tokens")]);
  expect(toolreel(["show"], place).stdout).toBe(stdout);
  expect(toolreel(["show", "--thinking"], place).stdout).toContain("Look first.");
  const totals = { inputTokens: 14_000, cacheReadTokens: 22_000, outputTokens: 3000, costUsd: expect.closeTo(COST, 9) };
  expect(json("stats").totals).toMatchObject(totals);
  expect(toolreel(["explain"], place).stdout).toMatch(EXPLAINED);

  expect((await toolreelAsync(["run", "--continue", "Sure?"], place)).status).toBe(0);
  expect(requests[3].input.slice(0, requests[2].input.length)).toEqual(requests[2].input);
  expect(requests[3].input.flatMap((item) => item.encrypted_content ?? [])).toEqual(["sealed-0", "sealed-1"]);
});

test("it is recorded by the proxy, and replayed without being told the API", async () => {
  const { place, requests } = await project(SCRIPT);
  const recording = join(folderWith(), "recording.jsonl");
  const through = (flags, ...more) =>
    toolreelAsync(["proxy", ...flags, "--", process.execPath, BIN, ...RUN, ...more], place);
  expect((await through(["--out", recording], "--api", "responses")).status).toBe(0);
  expect(toolreel(["show", recording], place).stdout).toMatch(STORY);
  expect(toolreel(["explain", recording], place).stdout).toMatch(EXPLAINED);
  expect([await through(["--replay", recording]), requests.length]).toMatchObject([
    { status: 0, stdout: expect.stringMatching(STORY) },
    3,
  ]);
});

// The command sends nothing, so neither does the proxy.
test.for([
  ["", "responses"],
  ["http://127.0.0.1:9/v1", ""],
])("the proxy in front of %j tells its command the API %j", ([OPENAI_BASE_URL, api]) => {
  const command = ["sh", "-c", 'printf %s "$TOOLREEL_OPENAI_API"'];
  expect(toolreel(["proxy", "--", ...command], { env: { OPENAI_BASE_URL } }).stdout).toBe(api);
});
