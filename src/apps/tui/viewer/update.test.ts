import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { assistant, call, failure, result, sidechain, thinking, user } from "../../../../test/support/claude.js";
import { runs } from "../../../../test/support/fuzz.js";
import { viewerOn } from "../../../../test/support/viewer.js";
import { nextMoment } from "../../view-model/moments.js";
import { paint } from "../terminal/line.js";

const numbered = (count, word = "line") => Array.from({ length: count }, (_, n) => `${word} ${n + 1}`).join("\n");

const turn = (n) => [
  user(`Prompt ${n}`),
  assistant([thinking(`Thought ${n}\nand more`), `Reply ${n} 修好了 👍 ${"word ".repeat(20)}`]),
  call(`a${n}`),
  result(`a${n}`, numbered(9, `out${n}`)),
  call(`b${n}`, "Read", { file_path: `/f${n}.ts` }),
  n % 3 === 0 ? failure(`b${n}`, `broke ${n}`) : result(`b${n}`, "1→const x = 1;"),
  call(`c${n}`, "Agent", { description: `Job ${n}`, prompt: `Look ${n}` }),
  ...sidechain([user(`Look ${n}`), call(`d${n}`), result(`d${n}`, `deep${n}`), assistant(`Looked ${n}`)]),
  result(`c${n}`, `Report ${n}`),
];
const session = (turns) => Array.from({ length: turns }, (_, n) => turn(n + 1)).flat();

describe("levels", () => {
  test("tools go from compact to full to one line for the run, and back", async () => {
    const viewer = await viewerOn(session(1), { rows: 60 });
    const compact = viewer.text();
    expect(compact).toMatch(/out1 4\n +…/);
    expect(viewer.type("4").text()).toMatch(/out1 9.*Agent\(Job 1\).*\n {4}● Bash\(d1\).*Looked 1\n {2}└ Report 1/s);
    expect(viewer.type("4").text()).toMatch(/\[used 3 tools: Bash 1x, Read 1x, Agent 1x\]$/);
    expect(viewer.type("4").text()).toBe(compact);
  });

  test("others go through hidden, summary and full, and the status line says which", async () => {
    const viewer = await viewerOn([user("One\nTwo")], { columns: 120 });
    expect(viewer.type("1").text()).toContain("Everything is hidden");
    expect(viewer.status()).toContain("1 user○");
    expect(viewer.type("1").text()).toBe("❯ One Two");
    expect(viewer.type("1").text()).toBe("❯ One\n  Two");
  });

  test("the cost preset prices each response once, and an unknown model is not free", async () => {
    const using = (model, output_tokens) => ({ model, usage: { input_tokens: 100_000, output_tokens } });
    const viewer = await viewerOn([
      assistant("First", { response: "a", message: using("claude-haiku-4-5", 1) }),
      assistant("Second", { response: "a", message: using("claude-haiku-4-5", 20_000) }),
      assistant("Third", { response: "b", message: using("homemade", 5) }),
    ]);
    const costs = viewer
      .type("vvv")
      .text()
      .split("\n")
      .filter((row) => /^[●✱]/.test(row));
    expect(costs).toEqual([
      "● First",
      "● Second",
      "✱ 100,000 in · 20,000 out · $0.20",
      "● Third",
      "✱ 100,000 in · 5 out · unpriced",
    ]);
  });
});

describe("one block", () => {
  test("stays open through every level", async () => {
    const viewer = (await viewerOn(session(2), { rows: 90 })).type("c\r");
    expect(viewer.text()).not.toContain("out2 9");
    for (const key of "4441231") expect(viewer.type(key).text()).toContain("out1 9");
    expect(viewer.type("\r").text()).not.toContain("out1 9");
  });

  test("a click opens a run into its calls, and closes it", async () => {
    const viewer = (await viewerOn(session(1))).type("$");
    const click = { type: "click", row: viewer.rows().findIndex((row) => row.includes("[used")) };
    expect(viewer.send(click).text()).toMatch(/\[used 3.*\n● Bash\(a1\).*Agent/s);
    expect(viewer.send(click).text()).not.toContain("Bash(a1)");
  });

  test("the cursor's block keeps its row through toggles and resizes", async () => {
    const viewer = (await viewerOn(session(30))).type("pppppppppjj");
    const before = [viewer.cursorY(), viewer.cursorText().slice(0, 10)];
    expect(before[1]).toBe("● Reply 10");
    const change = fc.oneof(
      fc.constantFrom(..."1345678\r").map((key) => () => viewer.type(key)),
      fc
        .integer({ min: 30, max: 200 })
        .map((columns) => () => viewer.send({ type: "resize", size: { columns, rows: 24 } })),
    );
    fc.assert(
      fc.property(change, (apply) => {
        apply();
        expect([viewer.cursorY(), viewer.cursorText().slice(0, 10)]).toEqual(before);
      }),
    );
  });

  test("a call that folds hands the cursor to its run, and gets it back", async () => {
    const viewer = (await viewerOn(session(9))).type("ppppcc");
    const y = viewer.cursorY();
    expect([viewer.type("$").cursorY(), viewer.cursorText()]).toEqual([y, expect.stringContaining("[used 3")]);
    expect([viewer.type("4").cursorY(), viewer.cursorText()]).toEqual([y, "● Read(f5.ts)"]);
  });
});

test("toggling tools changes a finished turn and a streaming one, and leaves a turn without calls cached", async () => {
  const viewer = await viewerOn([user("Chat"), assistant("Hello"), ...turn(1), ...turn(2)], { rows: 90 });
  viewer.store.push({ type: "streaming", kind: "text", text: "Still typ" });
  const drawn = () => viewer.store.turns.map(({ blocks }) => viewer.layout().find(blocks[0].index).turn);
  const before = drawn();
  viewer.type("$");
  expect(drawn().map((each, n) => each === before[n])).toEqual([true, false, false]);
  expect(viewer.text()).toMatch(/\[used 3 tools.*Prompt 2.*\[used 3 tools.*● Still typ$/s);

  // The pre-pass makes new summaries, but the same rows serve.
  const runRows = () => {
    const layout = viewer.layout();
    return layout.rows(layout.find(viewer.store.indexOf("a2"), "run"));
  };
  const [folded, rows] = [drawn(), runRows()];
  viewer.store.push({ type: "streaming", kind: "text", text: "ing" });
  expect(drawn().map((each, n) => each === folded[n])).toEqual([true, true, false]);
  expect(runRows()).toBe(rows);

  viewer.store.push({ type: "block", block: { kind: "text", text: "Done typing" } });
  expect(viewer.text()).toMatch(/Agent 1x\]\n\n● Done typing$/);
});

describe("moving", () => {
  test.for([
    ["pp", "❯ Prompt 3"],
    ["GP", "❯ Prompt 7"],
    ["cccc", "● Bash(a2)"],
    ["ee", "● Read(f6.ts)"],
    ["$GE", "● Read(f6.ts)"],
    ["ojjjj\r", "❯ Prompt 5"],
    ["fffg", "❯ Prompt 1"],
    ["JJJ", "● Bash(a1)"],
    ["\x1b[F", "└ Report 7"],
  ])("%j goes to %s", async ([keys, text]) => {
    expect((await viewerOn(session(7))).type(keys).cursorText()).toBe(text);
  });

  test("from a subagent's report, the next call is below it and the previous one is the subagent's last", async () => {
    const viewer = (await viewerOn(session(2))).type("4/Report 1\r");
    expect(viewer.type("c").cursorText()).toContain("Bash(a2)");
    expect(viewer.type("g/Report 1\rC").cursorText()).toContain("Bash(d1)");
  });

  test("the first and last rows are at 0% and 100%, whatever is hidden beyond them", async () => {
    const viewer = await viewerOn([assistant([thinking("First")]), user("Go"), assistant([thinking("Last")])]);
    expect(viewer.type("33g").text()).toBe("❯ Go");
    expect(viewer.status()).toContain(" 100%");
    const longer = await viewerOn([assistant([thinking("First")]), user("Go"), assistant("Gone")]);
    expect(longer.type("33g").status()).toContain(" 0%");
  });

  test("a jump to the last prompt leaves the screen full", async () => {
    const viewer = (await viewerOn([...session(3), user("Last")])).type("ppp");
    expect([viewer.cursorText(), viewer.cursorY()]).toEqual(["❯ Last", 21]);
  });

  test("paging shows every row once, but for one of overlap", async () => {
    const whole = (await viewerOn(session(5), { rows: 500 })).text().split("\n");
    const viewer = await viewerOn(session(5), { rows: 13 });
    for (let top = 0; top + 11 <= whole.length; top += 10) {
      expect(viewer.text()).toBe(
        whole
          .slice(top, top + 11)
          .join("\n")
          .trimEnd(),
      );
      viewer.type("f");
    }
  });

  test("--at opens a block inside a subagent, or says that there is none", async () => {
    const viewer = await viewerOn(session(9), { at: "d7" });
    expect(viewer.cursorText()).toBe("● Bash(d7)");
    expect((await viewerOn(session(1), { at: "zz" })).send({ type: "missing" }).status()).toContain("has no block zz");
  });

  test("any keys at any size leave a screen that fits, with the cursor on it", async () => {
    const viewer = await viewerOn(session(4));
    const start = viewer.state;
    const keys = fc.constantFrom(
      ..."jkJKfbdugGpPcCeEolh1234567$v0ry/nN +?\r\x1b\x05\x19",
      "\x1b[<0;3;3M",
      "\x1b[<64;1;1M",
    );
    const size = fc.record({ columns: fc.integer({ min: 1, max: 130 }), rows: fc.integer({ min: 3, max: 40 }) });
    fc.assert(
      fc.property(size, fc.array(keys, { minLength: 25 }), (size, typed) => {
        viewer.state = start;
        viewer.send({ type: "resize", size });
        for (const key of typed) {
          const lines = viewer.type(key).send({ type: "tick" }).lines();
          expect(lines).toHaveLength(size.rows);
          expect(Math.max(...lines.map((line) => stringWidth(paint(line, size.columns, true))))).toBeLessThanOrEqual(
            size.columns,
          );
          if (!viewer.state.panel && !viewer.state.playback) expect(viewer.cursorY()).toBeGreaterThanOrEqual(0);
        }
      }),
      runs(40),
    );
  });
});

describe("search", () => {
  test("opens what hides a match while it is typed, and Escape undoes that", async () => {
    const viewer = (await viewerOn(session(5))).type("$");
    const before = viewer.text();
    expect(viewer.type("/deep").cursorText()).toBe("└ deep1");
    expect(viewer.type("4").cursorText()).toBe("└ deep4");
    expect(viewer.type("\x1b").text()).toBe(before);
    expect(viewer.state.overrides.size).toBe(0);
  });

  test("n and N step within blocks and between them, round the end", async () => {
    const viewer = (await viewerOn(session(2))).type("/\x12out\\d [89]\r");
    const seen = [..."nnnnNN"].map((key) => viewer.type(key).cursorText());
    expect(seen).toEqual(["out1 9", "out2 8", "out2 9", "out1 8", "out2 9", "out2 8"]);
  });

  test.for([
    ["prompt 2", true],
    ["Prompt 2", true],
    ["PROMPT 2", false],
    ["Prompt .", false],
    ["\x12prompt\\W2", true],
  ])("%j is found: %s", async ([text, isFound]) => {
    expect((await viewerOn(session(2))).type(`/${text}\r`).status().includes("No match")).toBe(!isFound);
  });

  test("n passes no match on a row that the cursor was moved to", async () => {
    const viewer = await viewerOn([user("far to the right: tea\ntea\nmore tea")]);
    expect(viewer.type("/tea\rjn").cursorText()).toBe("tea");
  });

  test("marks a match on both rows of a wrap", async () => {
    const viewer = (await viewerOn([user(`${"x".repeat(30)} left right`)], { columns: 40 })).type("/left right\r");
    const marked = viewer
      .lines()
      .slice(0, 2)
      .map((line) => line.find((cell) => cell.effect)?.text);
    expect(marked).toEqual(["left ", "right"]);
  });
});

test("a replay keeps the session's timing, cuts long pauses, and shows a call running", async () => {
  const at = (seconds) => ({ timestamp: new Date(1e12 + seconds * 1000).toISOString() });
  const viewer = await viewerOn([
    user("Go", at(0)),
    call("a", "Bash", { command: "ls" }, at(0.5)),
    result("a", "files", at(1.5)),
    assistant("Late", at(600)),
  ]);
  const step = () => [
    nextMoment(viewer.state.playback, viewer.store).delayMs,
    viewer.send({ type: "tick" }).cursorText(),
  ];
  expect(viewer.type(" ").text()).toBe("❯ Go");
  expect([step(), step()]).toEqual([
    [500, "└ Running…"],
    [1000, "└ files"],
  ]);
  expect(viewer.type("++").status()).toContain("replay 4×");
  expect(step()).toEqual([500, "● Late"]);
  expect(viewer.send({ type: "tick" }).status()).toContain("End of the replay");
});

describe("looks", () => {
  test("Markdown", async () => {
    const text =
      "# Plan\n\n1. **Bold** `code`\n   - [x] done\n\n> said <b>\n\n| a | 名 |\n|---|---|\n| one | 2 |\n\n```py\ndef f(): pass\n```\n[site](http://x.test) &#27;[2J";
    const viewer = await viewerOn([assistant(text)]);
    expect(viewer.text().split("\n").slice(0, -1)).toEqual([
      "● Plan",
      "",
      "  1. Bold code",
      "     • ☒ done",
      "",
      "  │ said <b>",
      "",
      "  a   │ 名",
      "  ────┼───",
      "  one │ 2",
      "",
      "  def f(): pass",
    ]);
    expect(viewer.text()).toMatch(/site \(http:\/\/x.test\) \P{Cc}*$/u);
    expect(["Plan", "Bold", "code", "def"].map(viewer.styleOf)).toEqual(["heading", "strong", "code", "keyword"]);
  });

  test("Markdown takes no characters out of paths", async () => {
    const viewer = await viewerOn([assistant("**See** src/__init__.py and C:\\me\\.config, \\*not\\* &lt;this&gt;")]);
    expect(viewer.text()).toBe("● See src/__init__.py and C:\\me\\.config, *not* <this>");
  });

  test("diffs, code and checklists", async () => {
    const viewer = await viewerOn(
      [
        call("a", "Edit", { file_path: "a.ts", old_string: "before", new_string: "after" }),
        call("b", "Read", { file_path: "b.rs" }),
        result("b", "     1→fn main() {}\n     2→// note"),
        call("c", "Write", { file_path: "c.py", content: "import os" }),
        call("d", "TodoWrite", { todos: [{ content: "Ship", status: "completed" }] }),
      ],
      { rows: 40 },
    );
    expect(viewer.type("4").text()).toContain("☒ Ship");
    expect(["before", "after", "fn", "// note", "import"].map(viewer.styleOf)).toEqual([
      "removed",
      "added",
      "keyword",
      "dim",
      "keyword",
    ]);
  });

  test("a rewound turn is dimmed and labelled", async () => {
    const viewer = await viewerOn([
      user("Start"),
      user("Wrong", { parentUuid: "p" }),
      assistant("Oops"),
      user("Right", { parentUuid: "p" }),
    ]);
    expect(viewer.text()).toContain("↶ Rewound turn\n❯ Wrong");
    expect(["Start", "Wrong", "Oops", "Right"].map(viewer.styleOf)).toEqual(["strong", "dim", "dim", "strong"]);
  });

  test("wrapping loses no character and overflows no row", async () => {
    const viewer = await viewerOn([], { columns: 40, rows: 60 });
    const words = fc.array(fc.constantFrom("a", "word", " ", "修好了", "👩‍💻", "❤️", "é", "e\u0301", "x".repeat(50)), {
      minLength: 1,
      maxLength: 40,
      size: "max",
    });
    fc.assert(
      fc.property(words, (pieces) => {
        const text = `^${pieces.join("")}`;
        viewer.store.push({ type: "block", block: { kind: "prompt", text } });
        const rows = viewer.type("G").text().split("❯ ").at(-1);
        expect(rows.replace(/\s/g, "")).toBe(text.replaceAll(" ", ""));
        expect(Math.max(...viewer.rows().map((row) => stringWidth(row)))).toBeLessThanOrEqual(40);
      }),
    );
  });
});
