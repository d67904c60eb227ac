import { describe, expect, test } from "vitest";
import { assistant, call, failure, image, result, system, thinking, toolUse, user } from "../../test/support/claude.js";
import { lines, textOf } from "../../test/support/read.js";
import { Assembler } from "../transcript/assembler.js";
import { paragraphsToText } from "./paragraph.js";
import { TranscriptPrinter } from "./printer.js";

test("the text format", async () => {
  const log = [
    user("Fix the login bug\na second line of the prompt"),
    assistant([thinking("Hm"), "I'll look at the handler.", toolUse("a", "Read", { file_path: "/src/login.ts" })], {
      response: "one",
    }),
    call("b", "Bash", { description: "Run the tests" }, { response: "one" }),
    failure("b", "Exit code 1"),
    result("a", "first line of the result\nsecond line\n"),
    system("turn_duration", { durationMs: 88_900 }),
  ];
  expect(await textOf(log)).toBe(`❯ Fix the login bug
  a second line of the prompt

✱ Thinking…
● I'll look at the handler.
● Read(login.ts)
  └ first line of the result
    second line
● Bash(Run the tests)
  ✗ Exit code 1

✱ Crunched for 1m 28s
`);
});

test.for([
  ["five lines whole", "1\n2\n3\n4\n5\n", "1\n    2\n    3\n    4\n    5"],
  ["four of six lines", "1\r\n2\r\n3\r\n4\r\n5\r\n6", "1\n    2\n    3\n    4\n    …"],
  ["blank lines without spaces", "\n\n  a\n\nb", "  a\n\n    b"],
  ["nothing", " \n", "(no output)"],
  ["nothing but escapes", "\x1b[0m", "(no output)"],
  ["the text after lines of escapes", `${"\x1b[2K\n".repeat(60)}real`, "real"],
  ["a long line cut", "x".repeat(201), `${"x".repeat(199)}…`],
  ["overwritten lines apart", "10%\r100%", "10%\n    100%"],
  ["an image", [image()], "[Image: png]"],
])("a result shows %s", async ([, content, shown]) => {
  expect(await textOf([call("a"), result("a", content)])).toBe(lines("● Bash(a)", `  └ ${shown}`));
});

test("a result without a call shows in its place", async () => {
  expect(await textOf([user("1"), failure("gone", "boom"), user("2")])).toBe(
    lines("❯ 1", "", "● Result(no call gone in this log)", "  ✗ boom", "", "❯ 2"),
  );
});

describe("the full level", () => {
  const full = (name, input, ...rest) => textOf([call("a", name, input), ...rest], { tools: "full" });

  test("has the whole input and result", async () => {
    const long = `${"x".repeat(300)}\n2\n3\n4\n5\n6`;
    expect(await full("Bash", { command: "a\nb", description: "Go", timeout: 5 }, result("a", long))).toBe(
      lines("● Bash(Go)", "    timeout: 5", "    $ a", "      b", `  └ ${long.replaceAll("\n", "\n    ")}`),
    );
  });

  test("draws an edit from its input, or else from the change that was recorded", async () => {
    const input = { file_path: "f", old_string: "same\nold", new_string: "same\nnew" };
    expect(await full("Edit", input)).toBe(lines("● Edit(f)", "     same", "    -old", "    +new"));
    const structuredPatch = [{ oldStart: 8, oldLines: 1, newStart: 8, newLines: 1, lines: ["-old", "+new"] }];
    expect(await full("Edit", input, result("a", "ok", { toolUseResult: { filePath: "f", structuredPatch } }))).toBe(
      lines("● Edit(f)", "    Changed f", "    @@ -8,1 +8,1 @@", "    -old", "    +new", "  └ ok"),
    );
  });

  test("draws todos as a checklist, and input of an unexpected shape as it is", async () => {
    const todos = [
      { content: "One", status: "completed" },
      { content: "Two", status: "pending" },
    ];
    expect(await full("TodoWrite", { todos })).toBe(lines("● TodoWrite(todos)", "    ☒ One", "    ☐ Two"));
    expect(await full("TodoWrite", { todos: [1] })).toBe(lines("● TodoWrite(todos)", "    todos: [1]"));
  });
});

describe("output that cannot wait", () => {
  function live(options) {
    const session = { text: "" };
    const printer = new TranscriptPrinter((paragraphs) => {
      session.text += paragraphsToText(paragraphs);
    }, options);
    const { push } = new Assembler(printer);
    return Object.assign(session, {
      printer,
      call: (id, fields) =>
        push({
          type: "block",
          block: { kind: "tool_call", id, name: "Bash", input: { command: id }, status: "running", ...fields },
        }),
      say: (text, parentId) => push({ type: "block", block: { kind: "text", text, parentId } }),
      progress: (callId, text) => push({ type: "progress", callId, text }),
      answer: (callId, status = "ok") => push({ type: "result", callId, outcome: { status, result: "done" } }),
    });
  }

  test("waits behind an open call for 16 MB, and then repeats its line for the result", () => {
    const session = live();
    session.call("a");
    session.say("Meanwhile");
    session.printer.advance(16 * 2 ** 20);
    expect(session.text).toBe("");
    session.printer.advance(16 * 2 ** 20 + 1);
    session.answer("a");
    session.printer.stopWaiting();
    expect(session.text).toBe(lines("● Bash(a)", "", "● Meanwhile", "", "● Bash(a)", "  └ done"));
  });

  test("a result follows its call directly if nothing came between", () => {
    const session = live();
    session.call("a");
    session.printer.stopWaiting();
    session.progress("a", "never seen");
    session.answer("a");
    session.printer.stopWaiting();
    expect(session.text).toBe(lines("● Bash(a)", "  └ done"));
  });

  test("progress shows as it changes, and the result stands apart from it", () => {
    const session = live();
    session.call("a");
    for (const text of ["10%", "10%", "20%"]) {
      session.progress("a", text);
      session.printer.stopWaiting();
    }
    session.answer("a");
    session.printer.stopWaiting();
    expect(session.text).toBe(lines("● Bash(a)", "  └ 10%", "  └ 20%", "", "● Bash(a)", "  └ done"));
  });

  test("a background subagent's work goes under one repeat of its call", () => {
    const session = live({ tools: "full" });
    session.call("a", { name: "Agent", input: {}, delegates: true });
    session.answer("a");
    for (const [text, parentId] of [["Meanwhile"], ["One", "a"], ["Two", "a"]]) {
      session.printer.stopWaiting();
      session.say(text, parentId);
    }
    session.printer.stopWaiting();
    expect(session.text).toBe(
      lines("● Agent(…)", "  └ done", "", "● Meanwhile", "", "● Agent(…)", "    ● One", "", "    ● Two"),
    );
  });

  test.for([
    ["its own agent's label", { name: "Bash", agent: "unknown-agent" }, {}],
    ["no mark of success while it is in the background", {}, { inBackground: true }],
  ])("a call's line is repeated with %s", ([, fields, outcome]) => {
    const titles = [];
    const printer = new TranscriptPrinter((drawn) => titles.push(...drawn.filter(({ spans }) => spans.length === 2)), {
      tools: "full",
    });
    const input = { command: "go" };
    printer.added({
      kind: "tool_call",
      id: "a",
      name: "Bash",
      input,
      status: "ok",
      delegates: true,
      ...fields,
      ...outcome,
    });
    printer.added({ kind: "text", text: "Meanwhile" });
    printer.stopWaiting();
    printer.added({ kind: "text", text: "Later", parentId: "a" });
    printer.stopWaiting();
    expect(titles).toEqual([titles[0], titles[0]]);
  });

  test("a failure that comes after its summary is not folded away", () => {
    const session = live({ tools: "summary" });
    session.call("a");
    session.call("b");
    session.printer.stopWaiting();
    session.answer("a");
    session.answer("b", "error");
    session.printer.stopWaiting();
    expect(session.text).toBe(lines("  [used 2 tools: Bash 2x]", "", "● Bash(b)", "  ✗ done"));
  });
});
