// The scripted server refuses thinking whose prefix has changed, and thinking that is left out without need.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { APIS, bash, call, scripted } from "../../../test/support/agent.js";
import { runs } from "../../../test/support/fuzz.js";
import { UNBOUND } from "../../../test/support/model/run-rules.js";
import { modelServer } from "../../../test/support/model/server.js";
import { createPolicy } from "../tools/index.js";

const thought = (reply) => ({ thinking: "Hm", ...reply });
const DONE = thought({ text: "Done." });
const LOOK = thought(call("LS", {}));
const TOO_LONG = { status: 400, message: "prompt is too long" };
const long = (letter) => thought(bash(`printf '${letter}%.0s' {1..9000}`));
const policyOf = (cwd, rules) => createPolicy({ cwd, home: homedir(), ...rules });
const thoughtsIn = (sent) => sent.match(/(?<=signature-|sealed-)\d+/g)?.map(Number) ?? [];

/** A request as a text that the next one starts with, if it only adds to it. */
function asPrefix({ tools, system, instructions, messages, input }) {
  const unmarked = (key, value) => (key === "cache_control" ? undefined : value);
  return JSON.stringify([tools, system ?? instructions, messages ?? input], unmarked).slice(0, -2);
}

const onlyGrow = (requests) =>
  requests.slice(1).every((request, before) => asPrefix(request).startsWith(asPrefix(requests[before])));

describe.for(Object.keys(APIS))("with %s, the history only grows", (name) => {
  test.for(["native", "tags"])("over resumes in another mode, with other instructions (%s)", async (protocol) => {
    const script = [protocol === "tags" ? thought({ text: "<G:*>" }) : LOOK, ...Array(5).fill(DONE)];
    const { run, cwd, requests, sent } = await scripted(script, {
      ...{ ...APIS[name], protocol },
      files: { "AGENTS.md": "Be brief" },
      rules: { mode: "plan" },
    });
    const { logPath: resume } = await run();
    const policy = policyOf(cwd, { mode: "acceptEdits" });
    await run({ resume, policy, task: "Second" });
    writeFileSync(join(cwd, "AGENTS.md"), "Be kind");
    await run({ resume, policy, task: "Third" });
    await run({ resume, policy, task: "Fourth", model: "claude-opus-5-5" });
    rmSync(join(cwd, "AGENTS.md"));
    const { blocks } = await run({ resume, task: "Fifth" });

    expect(onlyGrow(requests)).toBe(true);
    expect(sent()).toMatch(/may now make changes.*Second.*Be kind.*Third.*Fourth.*only read.*no longer hold.*Fifth/);
    expect(sent().match(/instructions have changed/g)).toHaveLength(3);
    expect(thoughtsIn(sent())).toEqual(name === "chat" ? [] : [0, 1, 2, 3, 4]);
    expect(blocks.filter(({ kind }) => kind === "prompt")).toHaveLength(5);
  });

  test("around a subagent", async () => {
    const delegate = thought(call("Agent", { description: "Side job", prompt: "The brief" }));
    const { run, requests } = await scripted([delegate, LOOK, DONE, DONE, DONE], APIS[name]);
    await run({ resume: (await run()).logPath });
    expect([onlyGrow(requests.slice(1, 3)), onlyGrow([requests[0], ...requests.slice(3)])]).toEqual([true, true]);
  });
});

describe("bound thinking is left out", () => {
  test("when the tools change, and stays out when they change back", async () => {
    const { run, cwd, sent, requests } = await scripted([LOOK, DONE, LOOK, DONE, DONE]);
    const { logPath: resume } = await run();
    const { shown } = await run({ resume, policy: policyOf(cwd, { deny: ["Bash"] }) });
    expect([shown, thoughtsIn(sent())]).toEqual([expect.stringContaining("The tools have changed"), [2]]);
    expect(requests[2].tools.map(({ name }) => name)).not.toContain("Bash");
    await run({ resume });
    expect(thoughtsIn(sent())).toEqual([]);
  });

  test("from the first dropped output on, also after a resume", async () => {
    const { run, sent } = await scripted([LOOK, long("a"), long("b"), TOO_LONG, LOOK, DONE, DONE]);
    await run({ resume: (await run()).logPath });
    expect(thoughtsIn(sent())).toEqual([0, 1, 4, 5]);
  });

  test("when a full context takes the new instructions in place of the old", async () => {
    const { run, cwd, sent, requests } = await scripted([DONE, LOOK, TOO_LONG, DONE], {
      files: { "AGENTS.md": "Old" },
    });
    const { logPath: resume } = await run();
    writeFileSync(join(cwd, "AGENTS.md"), "New");
    await run({ resume });
    expect(requests.map(({ system }) => system[0].text.slice(-3))).toEqual(["Old", "Old", "Old", "New"]);
    expect([thoughtsIn(sent()), sent().includes("have changed")]).toEqual([[], false]);
  });

  test("only after the first update, if the instructions have changed back by then", async () => {
    const { run, cwd, sent } = await scripted([DONE, DONE, TOO_LONG, DONE]);
    const { logPath: resume } = await run();
    await run({ resume, policy: policyOf(cwd, { mode: "plan" }) });
    await run({ resume });
    expect([thoughtsIn(sent()), sent().includes("have changed")]).toEqual([[0], false]);
  });

  test("of a log from the first release, which does not say what it is bound to", async () => {
    const { logPath: resume } = await (await scripted([LOOK, DONE])).run();
    const records = readFileSync(resume, "utf8").trim().split("\n").map(JSON.parse);
    writeFileSync(resume, records.map(({ offeredTools, digests, ...old }) => JSON.stringify(old)).join("\n"));
    const { run, sent } = await scripted([DONE, DONE]);
    expect((await run({ resume })).shown).toContain("does not say which tools");
    await run({ resume });
    expect(thoughtsIn(sent())).toEqual([0]);
  });

  test("but not for a model that binds none", async () => {
    const { run, sent } = await scripted([long("a"), long("b"), TOO_LONG, DONE], { model: "local" });
    await run();
    expect(thoughtsIn(sent())).toEqual([0, 1]);
  });
});

test("reasoning items outlast other tools and a full context", async () => {
  const { run, cwd, sent } = await scripted([long("a"), long("b"), TOO_LONG, DONE, DONE], APIS.responses);
  await run({ resume: (await run()).logPath, policy: policyOf(cwd, { deny: ["Bash"] }) });
  expect([thoughtsIn(sent()), sent().includes("dropped to make room")]).toEqual([[0, 1, 3], true]);
});

test.for([
  ["messages", { status: 400, message: UNBOUND }],
  ["responses", { status: 400, message: "It could not be verified", code: "invalid_encrypted_content" }],
])("with %s, thinking that the server refuses is left out for good, and asked about once", async ([name, refusal]) => {
  const { run, sent } = await scripted([LOOK, refusal, DONE, DONE, refusal, refusal], APIS[name]);
  const { logPath: resume, shown } = await run();
  await run({ resume });
  expect([shown, thoughtsIn(sent())]).toEqual([expect.stringContaining("refused the model's earlier thinking"), [2]]);
  await expect(run({ resume })).rejects.toThrow("the API answered 400");
});

test("no order of events makes the server refuse a request", { timeout: 120_000 }, async () => {
  const event = fc.record({
    mode: fc.constantFrom("plan", "default"),
    deny: fc.constantFrom([], [], ["Grep"]),
    instructions: fc.constantFrom("One", "Two"),
    replies: fc.array(
      fc.constantFrom(
        ...[thought(call("Read", { file_path: "a" })), TOO_LONG, TOO_LONG, { ...LOOK, stop: "max_tokens" }],
        ...[thought({ text: "On", stop: "pause_turn" }), thought({ stop: "max_tokens" })],
      ),
      { maxLength: 4 },
    ),
  });
  const story = fc.asyncProperty(
    fc.constantFrom("messages", "responses"),
    fc.array(event, { minLength: 3, maxLength: 5 }),
    async (name, events) => {
      let replies = [];
      const options = { ...APIS[name], files: { a: "word ".repeat(100) } };
      const { run, cwd, rejections } = await scripted(() => replies.shift() ?? DONE, options);
      const { logPath: resume } = await run();
      for (const { mode, deny, instructions, replies: next } of events) {
        replies = [...next];
        writeFileSync(join(cwd, "AGENTS.md"), instructions);
        await run({ resume, policy: policyOf(cwd, { mode, deny }) }).catch((error) =>
          expect(error.message).toContain("context is full"),
        );
      }
      expect(rejections).toEqual([]);
    },
  );
  await fc.assert(story, runs(12));
});

test("the scripted server refuses a changed prefix, a gap and a needless loss", async () => {
  const { url } = await modelServer(() => DONE, { forRun: true });
  const user = { role: "user", content: "Go" };
  const said = { type: "text", text: "Done." };
  const reply = (id) => ({
    role: "assistant",
    content: id === undefined ? [said] : [{ type: "thinking", thinking: "Hm", signature: `signature-${id}` }, said],
  });
  async function ask(system, ...ids) {
    const messages = [user, ...ids.flatMap((id) => [reply(id), user])];
    const body = JSON.stringify({ model: "claude", system, messages });
    const response = await fetch(`${url}/v1/messages`, { method: "POST", body });
    return response.ok ? (await response.text()) && "ok" : (await response.json()).error.message;
  }
  expect([await ask("A"), await ask("A", 0), await ask("A", 0, 1)]).toEqual(["ok", "ok", "ok"]);
  expect([await ask("B", 0), await ask("A", 0, undefined, 2)]).toEqual([UNBOUND, UNBOUND]);
  expect(await ask("A", undefined)).toContain("left out");
});
