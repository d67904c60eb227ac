import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { APIS, call, scripted } from "../../../../test/support/agent.js";
import { serve } from "../../../../test/support/tools.js";
import { chooseSettings } from "../choose-settings.js";

const DONE = { text: "Done." };
const LOOK = { thinking: "Hm", text: "Looking.", ...call("LS", {}) };
const LOCAL = "http://localhost:11434/v1";

// The choice alone: nothing is sent to any of these.
test.for([
  [{}, {}, {}, "responses"],
  [{ baseUrl: "https://eu.api.openai.com/v1" }, {}, {}, "responses"],
  [{ baseUrl: "https://api.openai.com.example/v1" }, {}, {}, "chat"],
  [{}, {}, { OPENAI_BASE_URL: LOCAL }, "chat"],
  [{}, {}, { OPENAI_BASE_URL: LOCAL, TOOLREEL_OPENAI_API: "responses" }, "responses"],
  [{ baseUrl: LOCAL }, {}, { TOOLREEL_OPENAI_API: "responses" }, "chat"],
  [{ api: "chat" }, {}, { TOOLREEL_OPENAI_API: "responses" }, "chat"],
  [{ api: "responses", baseUrl: LOCAL }, {}, {}, "responses"],
  [{}, { provider: "openai" }, {}, "chat"],
  [{ baseUrl: LOCAL }, { provider: "openai", api: "responses" }, {}, "responses"],
])("given %j, after %j and with %j, the API is %s", ([given, header, env, api]) => {
  expect(chooseSettings({ provider: "openai", model: "m", ...given }, header, env).api).toBe(api);
});

test("a wrong choice of API is refused by name", () => {
  expect(() => chooseSettings({ api: "chat" }, {}, {})).toThrow("--api works only with --provider openai");
  expect(() => chooseSettings({ provider: "openai", model: "m" }, {}, { TOOLREEL_OPENAI_API: "x" })).toThrow(
    "TOOLREEL_OPENAI_API must be chat or responses, not x",
  );
});

test("a run of the first release keeps chat completions, and can change API either way", async () => {
  const { run, requests, sent } = await scripted([LOOK, DONE, DONE, LOOK, DONE, DONE, DONE], APIS.chat);
  const { logPath: resume } = await run();
  writeFileSync(resume, readFileSync(resume, "utf8").replace('"api":"chat",', ""));
  await run({ resume });
  await run({ resume, api: "responses" });
  expect(sent()).toMatch(/Looking.*"function_call".*"toolu_1".*function_call_output.*sealed-3/);
  await run({ resume });
  await run({ resume, api: "chat" });
  expect(requests.map(({ input }) => (input ? "r" : "c")).join("")).toBe("cccrrrc");
  expect(requests.at(-1).messages.flatMap(({ tool_calls = [] }) => tool_calls)).toMatchObject([
    { id: "toolu_1", function: { name: "LS" } },
    { id: "toolu_2", function: { name: "LS", arguments: "{}" } },
  ]);
});

test("a model that cannot reason is not asked to, and gets no reasoning", async () => {
  const refusal = { status: 400, message: "Encrypted content is not supported with this model." };
  const { run, requests, sent } = await scripted([LOOK, DONE, DONE, refusal, DONE], APIS.responses);
  const { logPath: resume } = await run();
  await run({ resume, model: "gpt-4.1" });
  await run({ resume, model: "plain" });
  expect(requests.map(({ include }) => include !== undefined)).toEqual([true, true, false, true, false]);
  expect([sent(2), sent()].join()).not.toContain("rs_0");
});

test("each API's refusal names the other", async () => {
  const { run } = await scripted([{ status: 400, message: "Use /v1/responses for tools" }, { status: 404 }], APIS.chat);
  await expect(run()).rejects.toThrow("try --api responses");
  await expect(run({ api: "responses" })).rejects.toThrow("try --api chat");
});

const ended = (type, response) => ({ type: `response.${type}`, response });
const REFUSAL = { type: "message", role: "assistant", content: [{ type: "refusal", refusal: "No." }] };

test.for([
  [ended("completed", { output: [REFUSAL] }), "refusal"],
  [ended("incomplete", { output: [], incomplete_details: { reason: "content_filter" } }), "refusal"],
  [ended("failed", { error: { code: "invalid_prompt", message: "Flagged" } }), "Flagged"],
  [ended("failed", { error: { code: "context_length_exceeded", message: "Too much" } }), "context is full"],
  [{ type: "error", code: "insufficient_quota", message: "No credit" }, "No credit"],
])("a stream that ends in %j is understood", async ([event, outcome]) => {
  const { url, requests } = await serve((_, response) => response.end(`data: ${JSON.stringify(event)}\n\n`));
  const { run } = await scripted([], APIS.responses);
  const end = await run({ baseUrl: url }).then(({ stopReason }) => stopReason, String);
  expect([end, requests.length]).toEqual([expect.stringContaining(outcome), 1]);
});
