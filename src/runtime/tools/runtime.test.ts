import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { lines } from "../../../test/support/read.js";
import { eventually, workspace } from "../../../test/support/tools.js";
import { abbreviateToolInput, renderTranscript } from "../../index.js";
import { Assembler } from "../../transcript/assembler.js";
import { builtinTools, createPolicy, defineTool, ToolRegistry, z } from "./index.js";

const done = (data) => ({ type: "result", data });
const tool = (name, fields = {}) =>
  defineTool({
    name,
    description: `The ${name} tool.`,
    inputSchema: z.object({ word: z.string().optional() }),
    async *call({ word = "done" }) {
      yield done(word);
    },
    ...fields,
  });

function drawn(events) {
  const blocks = [];
  const assembler = new Assembler({ added: (block) => blocks.push(block) });
  for (const event of structuredClone(events)) assembler.push(event);
  return renderTranscript(blocks);
}

describe("a tool", () => {
  test("has safe defaults, and text that may be async", async () => {
    const plain = tool("Plain");
    expect([plain.isEnabled(), plain.isReadOnly({}), await plain.prompt()]).toEqual([true, false, "The Plain tool."]);
    expect(plain.inputJsonSchema).toMatchObject({ type: "object", properties: { word: { type: "string" } } });
    expect(await tool("Late", { prompt: async () => "Use it." }).prompt()).toBe("Use it.");
    expect(() => tool("no spaces")).toThrow("cannot be a tool's name");
    expect(await (await workspace({}, { rules: {}, extraTools: [plain] })).denied("Plain", {})).toContain(
      "permit it: Plain",
    );
  });

  test("keeps the default of a field that is given as undefined", async () => {
    const unset = tool("Unset", { needsApproval: undefined, aliases: undefined, timeoutMs: undefined });
    expect(unset).toMatchObject({ needsApproval: true, aliases: [], timeoutMs: 600_000 });
    const { denied } = await workspace({}, { rules: {}, extraTools: [unset] });
    expect(await denied("Unset", {})).toContain("needs approval");
  });

  test("is displayed by the presenter table, which its own display goes into", async () => {
    const read = builtinTools.find(({ name }) => name === "Read");
    expect([read.userFacingName(), read.renderToolUseMessage({ file_path: "/a/b.ts" })]).toEqual(["Read", "b.ts"]);
    expect(read.renderToolResultMessage({ status: "error", result: "No" })).toBe("  ✗ No");

    const display = {
      userFacingName: () => "Greet",
      renderToolUseMessage: ({ word }) => word.toUpperCase(),
      renderToolResultMessage: ({ result }) => `Said ${result}`,
    };
    const { ok, events } = await workspace({}, { extraTools: [tool("greet_v2", display)] });
    await ok("greet_v2", { word: "hi" });
    expect(drawn(events)).toBe(lines("● Greet(HI)", "  └ Said hi"));
    expect(abbreviateToolInput("greet_v2", { word: 5 })).toBe("…");
  });

  test("can tighten the policy's decision, and never loosen it", async () => {
    const checks = (decision) => ({ checkPermissions: () => ({ decision, reason: "it says so" }) });
    const extraTools = [tool("Eager", checks("allow")), tool("Wary", checks("ask")), tool("Never", checks("deny"))];
    const { denied } = await workspace({}, { rules: { allow: ["Wary", "Never"] }, extraTools });
    expect(await denied("Eager", {})).toContain("needs approval");
    expect(await denied("Wary", {})).toContain("it says so");
    expect(await denied("Never", {}, { ask: () => ({ type: "once" }) })).toContain("it says so");
  });
});

test("the registry lists tools in a stable order, by context, and finds them", async () => {
  let asked = 0;
  const extra = [tool("Off", { isEnabled: () => asked++ < 0 }), tool("Agent", { forSubagents: false })];
  const registry = new ToolRegistry([...extra, ...builtinTools.toReversed()]);
  const names = (tools) => tools.map(({ name }) => name).join(" ");
  expect(names(registry.enabled())).toBe(
    "Agent Bash BashOutput Batch Edit EditLines Glob Grep KillShell LS NotebookEdit Read ReadNotebook TodoWrite WebFetch Write",
  );
  expect(registry.enabled()).toBe(registry.enabled());
  expect([asked, registry.find("Off")]).toEqual([1, undefined]);
  expect(names(registry.readOnly())).toBe("Glob Grep LS Read ReadNotebook");
  const policy = createPolicy({ cwd: "/p", home: "/h", deny: ["WebFetch", "Bash(rm *)"] });
  expect(names(registry.forContext({ policy }))).toMatch(/^Agent Bash .* TodoWrite Write$/);
  expect(names(registry.forContext({ policy, isSubagent: true }))).toMatch(/^Bash /);

  const { ok, runtime } = await workspace({ a: "text" });
  await ok("View", { file_path: "a" });
  expect(runtime.tools.findByCallId("call-1").name).toBe("Read");
});

describe("every call gets one result", () => {
  const never = () => new Promise(() => {});
  const extraTools = [
    tool("Throws", { call: () => JSON.parse("{") }),
    tool("Silent", { async *call() {} }),
    tool("Unwell", { validateInput: () => "word: not today" }),
    tool("Cracked", { isReadOnly: () => null.x }),
    tool("Unprintable", { renderResultForAssistant: () => null.x }),
    tool("Stuck", {
      timeoutMs: 20,
      async *call() {
        yield await never();
      },
    }),
    tool("Slow", { validateInput: never }),
  ];

  test.for([
    ["Nope", {}, /no tool named "Nope". The tools are: Bash, /],
    ["Read", { path: "a" }, /file_path: missing.*Unrecognized key: "path"/s],
    ["Read", "a", /input: .*expected object/],
    [
      "EditLines",
      { file_path: "a", edits: [{ start: "1", end: 1, text: "" }] },
      /edits\[0\]\.start: .*expected number/,
    ],
    ["Unwell", {}, /^word: not today$/],
    ["Throws", {}, /JSON/],
    ["Cracked", {}, /null/],
    ["Unprintable", {}, /null/],
    ["Silent", {}, /ended without a result/],
    ["Stuck", {}, /timed out after \d+ms/],
  ])("%s %j", async ([name, input, message]) => {
    const { runtime, ok } = await workspace({}, { extraTools });
    expect(await runtime.run([{ id: "x", name, input }])).toEqual({
      role: "user",
      content: [{ type: "tool_result", tool_use_id: "x", is_error: true, content: expect.stringMatching(message) }],
    });
    expect(await ok("Bash", { command: "echo still fine" })).toBe("still fine");
  });

  test("when cancelled: before it starts, in the queue, in a step that hangs, or while asking", async () => {
    const { call, ok } = await workspace({}, { rules: { ask: ["Write"] }, extraTools });
    const stopper = new AbortController();
    const { signal } = stopper;
    const write = { file_path: "a", content: "" };
    const pending = [
      call("Write", write, { signal, ask: never }),
      call("Slow", {}, { signal }),
      call("LS", {}, { signal }),
    ];
    await setTimeout(20);
    stopper.abort();
    const outcomes = await Promise.all([...pending, call("LS", {}, { signal })]);
    expect(outcomes.map(({ status }) => status)).toEqual(Array(4).fill("cancelled"));
    expect(await ok("LS", {})).toBe("(the folder is empty)");
  });

  test("also when a listener throws", async () => {
    const { ok } = await workspace({}, { onCallEnd: () => null.x });
    expect(await ok("LS", {})).toBe("(the folder is empty)");
  });
});

describe("order", () => {
  function steps(isReadOnly) {
    const log = [];
    const step = (name, fields) =>
      tool(name, {
        async *call({ word }) {
          log.push(`+${word}`);
          await setTimeout(word === "a" ? 60 : 20);
          log.push(`-${word}`);
          yield done(word);
        },
        ...fields,
      });
    return { log, extraTools: [step("Look", { isReadOnly }), step("Touch")] };
  }
  const uses = (...specs) => specs.map(([name, word]) => ({ id: word, name, input: { word } }));

  test("neighbouring read-only calls run together, all others alone, and results keep their order", async () => {
    const { log, extraTools } = steps(true);
    const { runtime } = await workspace({}, { extraTools });
    const { content } = await runtime.run(
      uses(["Look", "a"], ["Look", "b"], ["Touch", "c"], ["Touch", "d"], ["Look", "e"]),
    );
    expect(log.join(" ").replace("-a -b", "-b -a")).toBe("+a +b -b -a +c -c +d -d +e -e");
    expect(content.map((result) => result.content).join("")).toBe("abcde");
  });

  test("a cancelled call does not let the next overtake the one before", async () => {
    const { log, extraTools } = steps(true);
    const { call } = await workspace({}, { extraTools });
    await Promise.all([
      call("Touch", { word: "a" }),
      call("Touch", { word: "b" }, { signal: AbortSignal.abort() }),
      call("Look", { word: "c" }),
    ]);
    expect(log.join(" ")).toBe("+a -a +c -c");
  });

  test("a call that a hook turns into a write runs alone", async () => {
    const { log, extraTools } = steps(({ word }) => word !== "w");
    const command = `grep -q '"word":"b"' && echo '{"hookSpecificOutput":{"updatedInput":{"word":"w"}}}'; true`;
    const { runtime } = await workspace(
      {},
      { extraTools, hooks: [{ event: "PreToolUse", matches: () => true, command }] },
    );
    await runtime.run(uses(["Look", "a"], ["Look", "b"], ["Look", "c"]));
    expect(log.join(" ")).toBe("+a -a +w -w +c -c");
  });
});

describe("questions", () => {
  const touch = { command: "touch a" };

  test("with nobody to ask, the denial names the rule that would allow the call", async () => {
    const { denied } = await workspace({}, { rules: {} });
    const [, rule] = /permit it: (.*)/.exec(await denied("Bash", touch));
    await (await workspace({}, { rules: { allow: [rule] } })).ok("Bash", touch);
  });

  test("once is once, always lasts, and no carries its reason", async () => {
    const answers = [{ type: "no", reason: "use b" }, { type: "once" }, { type: "always" }];
    const questions = [];
    const ask = (question) => answers[questions.push(question) - 1];
    const { ok, denied } = await workspace({}, { rules: {}, ask });
    expect(await denied("Bash", touch)).toContain("use b");
    for (let times = 0; times < 3; times++) await ok("Bash", touch);
    expect(questions).toHaveLength(3);
    expect(questions[0]).toMatchObject({
      callId: "call-1",
      tool: "Bash",
      input: touch,
      reasons: [{ decision: "ask" }],
    });
    expect(JSON.parse(JSON.stringify(questions[0])).suggestions).toEqual([expect.stringMatching(/^Bash\(touch/)]);
  });

  test("each call in a Batch passes the gate", async () => {
    const { call, ok } = await workspace({ a: "text", ".env": "SECRET" }, { rules: { deny: ["Read(.env)"] } });
    const reading = (file_path) => ({ tool_name: "Read", input: { file_path } });
    const { status, result } = await call("Batch", {
      invocations: [reading("a"), reading(".env"), { tool_name: "Bash", input: { command: "touch b" } }],
    });
    expect(status).toBe("error");
    expect(result).toMatch(
      /^\[1\] Read:\n +1\ttext\n\n\[2\] Read failed:\nPermission denied.*\[3\] Bash failed:\nPermission denied/s,
    );
    expect(await ok("LS", {})).toBe("a");
  });
});

test("long output is cut to its ends, whole characters only, and the rest can be read", async () => {
  const text = `start\n${"😀".repeat(50).concat("\n").repeat(1000)}end`;
  const { ok } = await workspace({}, { rules: {}, extraTools: [tool("Long", { isReadOnly: true })] });
  const result = await ok("Long", { word: text });
  expect(result).toMatch(/^start\n[^\ufffd]*\[Output truncated[^\ufffd]*\nend$/);
  expect(result.length).toBeLessThan(32_000);
  expect(await ok("Read", { file_path: /saved in (.*)\]/.exec(result)[1], offset: 1002 })).toBe("  1002\tend");
  expect(await ok("Long", { word: "half \ud83d" })).toBe("half \ufffd");
});

test("events draw as in show, and the listener gets timing and outcome", async () => {
  const reports = [];
  const rules = { allow: ["Bash"], deny: ["Write"] };
  const { call, events } = await workspace({}, { rules, onCallEnd: (report) => reports.push(report) });
  await call("Bash", { command: "echo hi" });
  await call("Bash", { command: "echo no; exit 3" });
  await call("Write", { file_path: "a", content: "" });
  const stopper = new AbortController();
  const running = call("Bash", { command: "echo half; sleep 60", description: "Wait" }, { signal: stopper.signal });
  await eventually(() => drawn(events)).toContain("● Bash(Wait)\n  └ half\n");
  stopper.abort();
  await running;
  const [ok, failed, denied, cancelled] = drawn(events).split("\n\n");
  expect([ok, failed]).toEqual(["● Bash(echo hi)\n  └ hi", "● Bash(echo no; exit 3)\n  ✗ Exit code 3\n    no"]);
  expect(denied).toMatch(/^● Write\(a\)\n {2}✗ Denied: Write: a rule denies it/);
  expect(cancelled).toBe("● Bash(Wait)\n  ✗ Cancelled: half\n");
  expect(reports.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "Bash ok",
    "Bash error",
    "Write denied",
    "Bash cancelled",
  ]);
  expect(reports[0].totalMs).toBeGreaterThan(reports[0].durationMs);
  expect(reports[2].durationMs).toBe(0);
});
