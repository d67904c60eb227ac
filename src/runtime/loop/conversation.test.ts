import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { APIS, bash, call, scripted } from "../../../test/support/agent.js";

const DONE = { text: "Done." };
const uncached = (reply) => ({ ...reply, usage: { input_tokens_details: {} } });
const NOW = { "retry-after": "0" };

describe.for(Object.keys(APIS))("with %s", (name) => {
  const api = APIS[name];

  test("results go back in order, and text streams as it comes", async () => {
    const calls = [
      { name: "Read", input: { file_path: "a" } },
      { name: "Nothing", input: {} },
    ];
    const { run, sent } = await scripted([{ thinking: "Hm 🤔", text: "Läuft 字", calls }, DONE].map(uncached), {
      ...api,
      files: { a: "one" },
    });
    const streamed = [];
    const result = await run({ onEvent: (event) => event.kind === "text" && streamed.push(event.text) });
    expect(result).toMatchObject({
      text: "Done.",
      stopReason: "end_turn",
      bill: { responses: 2, inputTokens: 200, outputTokens: 40 },
    });
    expect(result.bill.cost).toBeCloseTo(0.0012, 9);
    expect(streamed.join("")).toBe("Läuft 字Done.");
    expect(sent()).toMatch(/Hm 🤔.*1\\tone.*no tool named/);
    expect(result.calls.map(({ status }) => status)).toEqual(["ok", "error"]);
  });

  test("it gives up on what will not pass", async () => {
    const refused = await scripted([{ status: 401, message: "invalid key" }], api);
    await expect(refused.run()).rejects.toThrow(/^the API answered 401: invalid key; check \w+_API_KEY\.$/);
    const overloaded = await scripted(() => ({ status: 529, headers: NOW }), api);
    await expect(overloaded.run()).rejects.toThrow("(tried 7 times)");
    const later = await scripted([{ status: 429, headers: { "retry-after": "7200" } }], api);
    await expect(later.run()).rejects.toThrow("try again in 2h");
  });

  test("no call of a reply that was cut off runs, even a whole one", async () => {
    const calls = [...bash("touch made").calls, { name: "Write", json: '{"file_path":"made","content":"hal' }];
    const { run, cwd, sent } = await scripted([{ calls, stop: "max_tokens" }, DONE], api);
    expect((await run()).calls.map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
    expect([existsSync(join(cwd, "made")), sent()]).toEqual([false, expect.stringContaining("cut off")]);
  });

  test("ids that repeat, arguments that are not JSON, half a surrogate pair and an empty reply are survived", async () => {
    const same = (json) => ({ id: "call_0", name: "LS", json });
    const script = [{ text: "\ud83d", calls: [same(""), same("{bad")] }, { text: " ", calls: [same("{}")] }, {}, DONE];
    const { run } = await scripted(script, api);
    const { calls, logPath } = await run();
    expect(calls.map(({ status }) => status)).toEqual(["ok", "error", "ok"]);
    expect((await run({ resume: logPath })).text).toBe("Done.");
  });

  test("an image reaches the model", async () => {
    const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
    const { run, sent } = await scripted([call("Read", { file_path: "a.png" }), DONE], {
      ...api,
      files: { "a.png": png },
    });
    await run();
    expect(sent()).toContain(png.toString("base64"));
  });

  test("an interrupt ends the stream or answers each call, and the run resumes", async () => {
    const calls = [...bash("echo started; sleep 60").calls, ...bash("touch made").calls];
    const { run, cwd } = await scripted([{ thinking: "", calls }, { text: "Half", breaks: "hang" }, DONE], {
      ...api,
    });
    const interruptedAt = (type, resume) => {
      const stop = new AbortController();
      return run({ resume, signal: stop.signal, onEvent: (event) => event.type === type && stop.abort() });
    };
    const first = await interruptedAt("progress");
    expect([first.stopReason, ...first.calls.map(({ status }) => status)]).toEqual([
      "interrupted",
      "cancelled",
      "cancelled",
    ]);
    expect((await interruptedAt("streaming", first.logPath)).stopReason).toBe("interrupted");
    expect([(await run({ resume: first.logPath })).text, existsSync(join(cwd, "made"))]).toEqual(["Done.", false]);
  });
});

test.for([
  ["messages", "enforced_spend_limit_reached"],
  ["messages", "contract_spend_limit_reached"],
  ["chat", "insufficient_quota"],
  ["responses", "project_spend_limit_exceeded"],
])("with %s, a 429 of %s is not retried, even with a time to retry after", async ([name, code]) => {
  const cap = { status: 429, message: "You have reached your limit", code, headers: NOW };
  const { run, requests } = await scripted(() => cap, APIS[name]);
  await expect(run()).rejects.toThrow("429: You have reached your limit.");
  expect(requests).toHaveLength(1);
});

test("each request starts as the one before did, and marks its end for the cache", async () => {
  const { run, requests } = await scripted([bash("true"), bash("false"), DONE]);
  await run();
  const unmarked = requests.map(({ tools, system, messages }) =>
    JSON.stringify([tools, system, messages], (key, value) => (key === "cache_control" ? undefined : value)).slice(
      0,
      -2,
    ),
  );
  expect([unmarked[1].startsWith(unmarked[0]), unmarked[2].startsWith(unmarked[1])]).toEqual([true, true]);
  const { system, messages } = requests[2];
  expect([system[0].cache_control, messages.at(-1).content.at(-1).cache_control]).toEqual(
    Array(2).fill({ type: "ephemeral" }),
  );
});

test.for([
  ["max_turns", () => bash("true"), { maxTurns: 2 }, 2],
  ["max_cost", () => bash("true"), { maxCost: 0.001 }, 2],
  ["max_tokens", () => ({ text: "On and on", stop: "max_tokens" }), {}, 3],
  ["refusal", () => ({ ...bash("true"), stop: "refusal" }), {}, 1],
])("it stops for %s", async ([stopReason, script, options, count]) => {
  const { run, requests } = await scripted(script, options);
  expect(await run()).toMatchObject({ stopReason, shown: expect.stringContaining("Stopped: ") });
  expect(requests).toHaveLength(count);
});

test("a paused turn goes on", async () => {
  const { run, requests } = await scripted([{ text: "Searching", stop: "pause_turn" }, DONE]);
  expect([(await run()).text, requests[1].messages.at(-1).role]).toEqual(["Done.", "assistant"]);
});

test("a limit on cost is refused for a model without a price", async () => {
  const { run, requests } = await scripted([DONE], { model: "local" });
  await expect(run({ maxCost: 1 })).rejects.toThrow(/local is unpriced.*prices.json/);
  expect([requests.length, (await run()).bill.unpriced]).toEqual([0, ["local"]]);
});

describe("when the context fills", () => {
  const long = (letter) => bash(`printf '${letter}%.0s' {1..9000}`);
  const TOO_LONG = { status: 400, message: "prompt is too long: 210000 tokens > 200000 maximum" };

  test("old outputs go first, stay gone after a resume, and stay in the log", async () => {
    const { run, sent } = await scripted([long("a"), long("b"), TOO_LONG, DONE, DONE]);
    const { shown, logPath, calls } = await run();
    expect([shown, calls[0].result.length]).toEqual([expect.stringContaining("Old tool results compacted"), 9000]);
    await run({ resume: logPath });
    expect(sent()).toMatch(/dropped to make room.*bbbb/);
    expect(sent()).not.toContain("aaaa");
  });

  test("a known window is kept to without being told", async () => {
    const counted = (reply) => (request) => ({
      ...reply,
      usage: { input_tokens: JSON.stringify(request).length >> 2 },
    });
    const { run, requests } = await scripted([..."abcdefg"].map(long).concat(DONE).map(counted), {
      contextWindow: 16_000,
    });
    await run();
    expect(Math.max(...requests.map((request) => JSON.stringify(request).length >> 2))).toBeLessThan(12_500);
  });

  test("a prompt that cannot fit is taken back, with all that was dropped for it", async () => {
    const replies = [long("a"), DONE, DONE];
    const { run, sent } = await scripted((request) =>
      JSON.stringify(request).includes("Huge") ? TOO_LONG : replies.shift(),
    );
    const { logPath: resume } = await run();
    await expect(run({ resume, task: "Huge" })).rejects.toThrow("context is full");
    expect([(await run({ resume })).text, sent()]).toEqual(["Done.", expect.stringContaining("aaaa")]);
  });

  test("then old replies go, but never the task", async () => {
    const { run, sent } = await scripted([{ text: "First", ...bash("true") }, bash("true"), TOO_LONG, TOO_LONG]);
    await expect(run({ task: "The task" })).rejects.toThrow("the model's context is full");
    expect([sent().includes("The task"), sent().includes("First")]).toEqual([true, false]);
  });
});
