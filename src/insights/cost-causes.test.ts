import fc from "fast-check";
import { expect, test } from "vitest";
import { assistant, call, progress, result, sidechain, system, toolUse, user } from "../../test/support/claude.js";
import { logFile } from "../../test/support/files.js";
import { runs } from "../../test/support/fuzz.js";
import { at, reply } from "../../test/support/steps.js";
import { readLog } from "../agents/reading/read-log.js";
import { PriceList } from "../pricing/price-list.js";
import { Assembler } from "../transcript/assembler.js";
import { withoutPennies } from "./cost-wording.js";
import { Analyser, describeReport } from "./index.js";

const prices = new PriceList();

async function analysed(records) {
  const analyser = new Analyser();
  const assembler = new Assembler(analyser);
  await readLog(logFile(records), { emit: assembler.push });
  assembler.end();
  return analyser;
}
const reportOf = async (records) => (await analysed(records)).report(prices);
const partsOf = ({ cost }) =>
  Object.fromEntries(cost.parts.map(({ cause, name, costUsd }) => [name ?? cause, Number(costUsd.toFixed(6))]));
const linesOf = (report) => {
  const { summary, items } = describeReport(report).find(({ key }) => key === "causes");
  return [summary, ...items.map(({ text }) => text)];
};
const sum = (all, field) => all.reduce((total, each) => total + each[field], 0);

// A million tokens cost $3.75 to write and $0.30 to read. The start is 10,000 tokens, the prompt 1, and the output 1,000.
const session = (options) => [
  user("Read"),
  reply(10_001, 0, { content: toolUse("read", "Read", { file_path: "a" }), ...options }),
  result("read", "x".repeat(4000)),
  reply(1000, 10_001, options),
  reply(500, 11_001, options),
  reply(11_501, 0, options),
];

test("each token pays once as new and then as kept, and a miss has only what it added", async () => {
  const report = await reportOf(session());
  expect(partsOf(report)).toEqual({
    fixed_start: 0.0465,
    Read: 0.00435,
    conversation: 0.00203,
    cache_misses: 0.039678,
  });
  expect(report.context.outputs).toMatchObject([{ blockId: "read", requests: 3, costUsd: expect.closeTo(0.00435, 9) }]);
});

test("a model without a price has shares of tokens, unless the agent recorded its cost", async () => {
  const records = session({ model: "claude-new" });
  expect(linesOf(await reportOf(records)).slice(0, 3)).toEqual([
    "44.0k tokens, cost incomplete: claude-new is unpriced",
    "The fixed start of the context took 91% of the tokens, the largest part.",
    "40.0k  91%  fixed start of the context (about 10.0k tokens)",
  ]);
  const used = { cacheCreationInputTokens: 23_002, cacheReadInputTokens: 21_002, costUSD: 2 };
  const { cost } = await reportOf([...records, { type: "cost-state", modelUsage: { "claude-new": used } }]);
  expect([cost.sharesOf, cost.unpriced, sum(cost.parts, "costUsd")]).toEqual(["cost", [], expect.closeTo(2, 9)]);
});

test("a subagent's whole cost goes by its type, and a fee is apart", async () => {
  const [work] = sidechain([reply(100_000, 0)], { agentId: "x" });
  const usage = { input_tokens: 0, output_tokens: 1000, server_tool_use: { web_search_requests: 2 } };
  const report = await reportOf([
    user("Go"),
    call("task", "Task", { subagent_type: "Explore" }),
    progress("task", { type: "agent_progress", agentId: "x", message: work }),
    result("task"),
    assistant("Found", { message: { model: "claude-sonnet-4-5", usage } }),
  ]);
  expect(partsOf(report)).toEqual({ Explore: 0.375, fees: 0.02, model_output: 0.015 });
});

test("a large context leads, and small findings are pennies", async () => {
  const read = (n, size) => [
    reply(n ? 9000 : 5000, n && 5000 + (n - 1) * 9000, { content: toolUse(`c${n}`, "Read", { file_path: `f${n}` }) }),
    result(`c${n}`, "x".repeat(size)),
  ];
  const reads = Array.from({ length: 20 }, (_, n) => read(n, n === 1 ? 36_000 : 500));
  const report = await reportOf([user("Go"), ...reads.flat()]);
  expect(linesOf(report)[1]).toMatch(/^The context grew to 176k without a compaction; carrying it cost \$1\.\d\d\.$/);
  const outputsIn = (sections) => sections.find(({ key }) => key === "context").items.length;
  expect([outputsIn(describeReport(report)), outputsIn(withoutPennies(describeReport(report)))]).toEqual([19, 1]);
});

test("a fork says how much of its cost it copied", async () => {
  const begun = { type: "queue-operation", operation: "dequeue", sessionId: "session", ...at(100) };
  const report = await reportOf([begun, user("Go", at(0)), reply(100_000, 0, at(1)), reply(0, 100_000, at(101))]);
  expect([report.cost.totalUsd, report.cost.copiedUsd]).toEqual([0.405, 0.375]);
  expect(linesOf(report).at(-1)).toContain("$0.38 of all this is history");
});

const count = fc.oneof(fc.constant(0), fc.nat(3000), fc.nat(300_000));
const step = fc.record({
  tokens: fc.tuple(count, count, count, count, count),
  model: fc.constantFrom("claude-sonnet-4-5", "claude-opus-4-6", "claude-new"),
  modifier: fc.constantFrom({}, {}, { speed: "fast" }, { server_tool_use: { web_search_requests: 1 } }),
  output: fc.nat(20_000),
  next: fc.constantFrom("nothing", "nothing", "nothing", "prompt", "compaction"),
});

test("whatever the usage, the parts add up to the bill, and none is negative", async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
    const records = steps.flatMap(({ tokens: [input, out, write, hour, read], model, modifier, output, next }, n) => {
      const usage = {
        input_tokens: input,
        output_tokens: out,
        cache_creation_input_tokens: write,
        cache_creation: { ephemeral_1h_input_tokens: Math.min(hour, write) },
        cache_read_input_tokens: read,
        ...modifier,
      };
      return [
        call(`c${n}`, n % 2 ? "Bash" : "Read", {}, { message: { model, usage } }),
        result(`c${n}`, "x".repeat(output)),
        ...{ nothing: [], prompt: [user("More")], compaction: [system("compact_boundary")] }[next],
      ];
    });
    const analyser = await analysed([user("Go"), ...records]);
    const { parts, totalUsd, totalTokens } = analyser.report(prices).cost;
    expect(totalUsd).toBe(analyser.cost(prices).total.cost);
    expect([sum(parts, "costUsd"), sum(parts, "tokens")]).toEqual([expect.closeTo(totalUsd, 9), totalTokens]);
    expect(parts.filter(({ costUsd, tokens }) => !(costUsd > -1e-9 && tokens >= 0))).toEqual([]);
  });
  await fc.assert(property, runs(200));
});
