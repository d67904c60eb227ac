import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTranscript } from "../src/index.js";
import { assistant, call, image, result, text, thinking, user } from "./support/claude.js";
import { parseLines, toolreel } from "./support/cli.js";
import { folderWith, inProject, logFile } from "./support/files.js";
import * as gemini from "./support/gemini.js";
import { homeWith, ID, inSession, logOf, reply } from "./support/library.js";
import { anthropic } from "./support/model/anthropic.js";
import { KEYS, noise } from "./support/secrets.js";
import { har, said } from "./support/traffic.js";

const [[, KEY]] = KEYS;
const PASSWORD = noise("password", 30);
const usage = (output) => ({ message: { usage: { input_tokens: 1, output_tokens: output } } });

const session = () =>
  logFile([
    user([text(`First, with ${KEY}`), image()]),
    assistant([thinking("Pondering"), text("Reading")], usage(11)),
    call("a", "Read", { file_path: join(homedir(), "app/.env") }),
    result("a", `DB_PASSWORD=${PASSWORD}\n2\n3\n4\n5\nSixth line`),
    user("Second"),
    call("b", "Bash", { command: `${"x".repeat(45)} ${PASSWORD} the tail` }, usage(22)),
    result("b", "Connected"),
  ]);

const exported = (log, format, ...flags) => toolreel(["export", log, "-o", "-", "--format", format, ...flags]).stdout;

test.for(["md", "jsonl", "atif.json"])(
  "a .%s file is private and has no secret, and the report has only counts",
  (extension) => {
    const path = join(folderWith(), `out.${extension}`);
    const { stdout, stderr } = toolreel(["export", session(), "-o", path]);
    const written = readFileSync(path, "utf8");
    for (const gone of [KEY.slice(0, 20), PASSWORD.slice(0, 8), homedir(), "aGk="]) expect(written).not.toContain(gone);
    for (const kept of ["Pondering", "~/app/.env", "Sixth line", "the tail"]) expect(written).toContain(kept);
    expect([stdout, statSync(path).mode & 0o77]).toEqual(["", 0]);
    expect(stderr).toContain("redacted named-value 3x, anthropic-key 1x; the home folder is ~ in 2 places\n");
    expect(stderr).toContain("images are not scanned for secrets: 1 left out");
    expect(JSON.parse(toolreel(["export", session(), "-o", path, "--json", "--images"]).stdout)).toMatchObject({
      blocks: 6,
      redacted: { "anthropic-key": 1, "named-value": 3, home: 2 },
      images: { count: 1, included: true, scanned: false },
    });
    expect(readFileSync(path, "utf8")).toContain("aGk=");
  },
);

test.for([
  [
    ["--turns", "2"],
    ["First", "Sixth", '"outputTokens":11', PASSWORD.slice(0, 8)],
    ["Second", '"outputTokens":22'],
  ],
  [["--no-thinking"], ["Pondering"], ["Reading"]],
  [
    ["--tools", "compact"],
    ["Sixth", "the tail", "app/", PASSWORD.slice(0, 8)],
    ['"label":".env"', "Connected"],
  ],
  [["--tools", "summary"], [".env", "xxx", "Connected"], ['"name":"Bash"']],
  [["--redact", "(?i)connect\\w+", "--redact", "Six"], ["Connected", "Six"], ["[redacted:pattern]th line"]],
  [["--no-redact"], ["aGk="], [KEY, PASSWORD]],
])("%j removes what it says from the file", ([flags, gone, kept]) => {
  const written = exported(session(), "jsonl", ...flags);
  expect([gone.filter((each) => written.includes(each)), kept.filter((each) => !written.includes(each))]).toEqual([
    [],
    [],
  ]);
});

test("the home folder of a log that names no folder is told by its calls", () => {
  const read = gemini.call(
    "a",
    { output: "See /Users/al/b" },
    { name: "read_file", args: { file_path: "/Users/al/a" } },
  );
  const log = logFile([gemini.header(), gemini.user("u", "Go"), gemini.reply("r", "", { toolCalls: [read] })]);
  expect(parseLines(exported(log, "jsonl")).at(-1)).toMatchObject({ input: { file_path: "~/a" }, result: "See ~/b" });
});

test("the home folder is told by the path in a result that has Gemini's hash", () => {
  const output = "See /Users/bo/b\nWrote to /Users/al/app/a.";
  const toolCalls = [gemini.call("a", { output }, { name: "write_file", args: { file_path: "a" } })];
  const header = gemini.header({ projectHash: createHash("sha256").update("/Users/al/app").digest("hex") });
  const log = logFile([header, gemini.user("u", "Go"), gemini.reply("r", "", { toolCalls })]);
  expect(parseLines(exported(log, "jsonl")).at(-1).result).toBe("See /Users/bo/b\nWrote to ~/app/a.");
});

test("a session that was resumed on another machine loses both home folders", () => {
  const resumed = { ...call("a", "Read", { file_path: "/Users/bo/app/a" }), cwd: "/Users/bo/app" };
  const log = logFile([user("Go", { cwd: "/home/al/app" }), resumed]);
  expect(exported(log, "jsonl")).not.toMatch(/\/home\/al|\/Users\/bo/);
});

test("a field that blocks gain later is redacted, and goes with --tools", () => {
  const block = { kind: "tool_call", id: "a", index: 0, turn: 1, name: "Bash", input: {}, status: "ok", result: "" };
  const log = logFile([{ ...block, novel: [{ [KEY]: `Note ${KEY}` }] }]);
  const mark = "[redacted:anthropic-key]";
  expect(parseLines(exported(log, "jsonl"))[0].novel).toEqual([{ [mark]: `Note ${mark}` }]);
  expect(exported(log, "jsonl", "--tools", "compact")).not.toContain("novel");
});

test("a pattern that matches everything leaves a file that can be read", () => {
  const blocks = parseLines(exported(session(), "jsonl", "--redact", ".+"));
  expect(blocks[0]).toMatchObject({ kind: "prompt", text: expect.stringMatching(/^\[redacted:pattern(-\d+)?\]$/) });
  expect(exported(session(), "md", "--redact", ".+")).toContain("## Turn 2");
});

test.for([
  [[], 2, "say where to"],
  [["-o", "x.pdf"], 2, "Give --format one of: "],
  [["-o", "x.md", "--redact", "("], 2, "Invalid regular expression"],
  [["-o", "x.md", "--redact", "a", "--no-redact"], 2, "cannot be used with"],
  [["-o", "x.md", "--no-redact", "--redact", "a"], 2, "cannot be used with"],
  [["-o", "x.md", "--since", "7d"], 2, "chooses sessions for --otlp"],
  [["-o", "x.har", "--turns", "1"], 2, "do not apply to HAR"],
  [["-o", "x.md", "--turns", "9"], 1, "nothing matches in the 2 turns of "],
  [["-o", "session.jsonl"], 1, "the session's own log"],
  [["-o", ".", "--format", "md"], 1, "it is a folder"],
])("%j is refused", ([flags, status, message]) => {
  const cwd = join(session(), "..");
  const ended = toolreel(["export", "session.jsonl", ...flags], { cwd });
  expect([ended.status, ended.stderr, readdirSync(cwd)]).toEqual([
    status,
    expect.stringContaining(message),
    ["session.jsonl"],
  ]);
});

describe("JSON Lines", () => {
  test("show reads its own blocks back, in the transcript's order", () => {
    const log = inProject("examples/session.jsonl");
    const lines = toolreel(["show", log, "--json"]).stdout.trimEnd().split("\n");
    const shown = toolreel(["show", "-", "--tools", "full"], { input: lines.reverse().join("\n") });
    expect(shown).toEqual(toolreel(["show", log, "--tools", "full"]));
  });
});

describe("HAR", () => {
  const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  const pieces = (whole) => whole.match(/.{1,5}/g);
  const words = `Use ${KEY} now`;
  const json = JSON.stringify({ command: `cd\nDB_PASSWORD="${PASSWORD}" run` });
  const STREAMS = {
    "/v1/messages": anthropic
      .events({ id: 1, text: words, calls: [{ id: "c", name: "Bash", json }] }, { model: "m" }, { thoughts: new Map() })
      .join(""),
    "/v1/chat/completions": sse([
      ...pieces(words).map((content) => ({ choices: [{ index: 0, delta: { content } }] })),
      ...pieces(json).map((piece, at) => ({
        choices: [
          {
            index: 0,
            delta: {
              tool_calls: [{ index: 0, id: "c", function: { name: at ? undefined : "Bash", arguments: piece } }],
            },
          },
        ],
      })),
      { choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }] },
    ]),
  };
  const redacted = (exchange) => exported(logFile([har([exchange])]), "har");

  test.for(Object.entries(STREAMS))("a secret that is split over the deltas of %s goes", async ([path, stream]) => {
    const written = redacted({ path, text: stream, body: { messages: [said("user", `Try ${PASSWORD}`)] } });
    const { blocks } = await readTranscript([Buffer.from(written)]);
    expect(blocks.flatMap(({ text, input }) => text ?? input?.command ?? [])).toEqual([
      "Try [redacted:named-value]",
      "Use [redacted:anthropic-key] now",
      'cd\nDB_PASSWORD="[redacted:named-value]" run',
    ]);
  });

  test.for([
    ["Responses", (delta) => ({ type: "response.output_text.delta", output_index: 0, delta })],
    ["Gemini", (piece) => ({ candidates: [{ content: { parts: [{ text: piece }] } }] })],
  ])("so does one in a stream of %s", ([, eventOf]) => {
    const written = redacted({ text: sse(pieces(words).map(eventOf)) });
    const left = pieces(words).map(
      (_, at, all) => ["Use [redacted:anthropic-key]"][at] ?? (at === all.length - 1 ? " now" : ""),
    );
    const joined = [...JSON.parse(written).log.entries[0].response.content.text.matchAll(/"(?:delta|text)":"(.*?)"/g)];
    expect(joined.map(([, piece]) => piece).join("")).toBe(left.join(""));
  });

  test("an image goes, and so does a header's credential that an error quotes", () => {
    const body = { messages: [said("user", image())] };
    const written = redacted({ headers: { "x-goog-key": PASSWORD }, body, status: 401, text: `Bad: ${PASSWORD}.` });
    expect(written).toContain("Bad: [redacted:");
    for (const gone of [PASSWORD, "aGk="]) expect(written).not.toContain(gone);
  });
});

test("a link is written through, and not replaced", () => {
  const folder = folderWith({ "page.md": "old" });
  symlinkSync(join(folder, "page.md"), join(folder, "link.md"));
  expect(toolreel(["export", session(), "-o", join(folder, "link.md")]).status).toBe(0);
  expect(readFileSync(join(folder, "page.md"), "utf8")).toContain("Reading");
});

describe("ATIF", () => {
  test.for([
    [[]],
    [["--turns", "2"]],
    [["--no-thinking"]],
    [["--tools", "compact"]],
    [["--tools", "summary"]],
    [["--images"]],
    [["--redact", ".+"]],
  ])("with %j it holds what JSON Lines do", async ([flags]) => {
    const log = session();
    const [atif, lines] = ["atif", "jsonl"].map((format) =>
      readTranscript([Buffer.from(exported(log, format, ...flags))]),
    );
    expect(await atif).toEqual(await lines);
  });

  test("it counts as its original does, and not again beside it or beside another export", () => {
    const records = [user("Brew"), call("a", "Bash", { command: "ls" }), result("a", "tea"), reply("Brewed")];
    const { at, run, json, totals } = homeWith({ [logOf("1")]: inSession("1", records), "out/.keep": "" });
    for (const name of ["trajectory.json", "again.atif.json"])
      expect(run("export", ID("1"), "-o", `out/${name}`).status).toBe(0);
    const both = ["--root", at("out"), "--root", at(".claude")];
    expect([totals("--root", at("out")), totals(...both)]).toEqual([totals(), totals()]);
    expect(json("list", ...both)).toMatchObject([{ path: at(logOf("1")) }]);
  });
});
