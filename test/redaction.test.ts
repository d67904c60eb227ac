// One session with a secret in each everyday form, through each way out of the machine.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { receiver, slack } from "./support/chat.js";
import { assistant, call, result, system, thinking, user } from "./support/claude.js";
import { parseLines, toolreel, toolreelAsync } from "./support/cli.js";
import { folderWith, logFile } from "./support/files.js";
import { connect } from "./support/mcp-history.js";
import { startCollector } from "./support/otlp.js";
import { asked, code, edited, ran, repository, said, wrote } from "./support/repository.js";
import { FORMS, filled } from "./support/secret-forms.js";
import { noise } from "./support/secrets.js";
import { eventually } from "./support/tools.js";
import { answer, har, said as spoken, use } from "./support/traffic.js";
import { machine } from "./support/watch.js";

const FILLED = FORMS.map((form, position) => filled(form, 2 * position + 1));
const VALUES = FILLED.flatMap(({ values }) => values);
/** Letters and digits, which no format escapes. */
const TRACES = VALUES.flatMap(
  (value) =>
    value
      .match(/[A-Za-z\d]{7,}/g)
      ?.at(-1)
      ?.slice(-10) ?? [],
);
const [NAMED, GIVEN] = [noise("named", 20), noise("given", 20)];
const PROMPT = `Let the walrus in with ${NAMED} or ${GIVEN}`;
const NAMING = [said([thinking(`So DB_PASSWORD=${NAMED} it is.`)]), ran(`sshpass -p ${GIVEN} ssh host`)];
const SHOWN = /with \\?\[redacted:named-value[-\d]*\\?\] or \\?\[redacted:password/;

function expectRedacted(text) {
  expect([NAMED, GIVEN, ...TRACES].filter((trace) => text.includes(trace))).toEqual([]);
  expect(text).toMatch(SHOWN);
}

/** Its prompt and its reply have the values bare, and only its calls and its thinking name them. */
function shop() {
  const place = repository();
  const calls = FILLED.flatMap(({ text }) => ran(text, text));
  const reply = said(`The walrus saw these:\n${VALUES.join("\n")}`);
  const log = place.session("1", 1, [asked(PROMPT), ...NAMING, calls, wrote("a.js", code("tea")), reply]);
  place.put({ "a.js": code("tea") });
  return { ...place, log };
}

test.for(["html", "md", "jsonl", "atif"])("an export as %s", (format) => {
  const { run, log } = shop();
  const path = join(folderWith(), "out");
  expect(run("export", log, "-o", path, "--format", format, "--no-thinking").status).toBe(0);
  expectRedacted(readFileSync(path, "utf8"));
});

test("an export as HAR", () => {
  const texts = [`DB_PASSWORD=${NAMED}`, `sshpass -p ${GIVEN} ssh host`, ...FILLED.map(({ text }) => text)];
  const messages = [
    spoken("user", PROMPT),
    spoken("assistant", ...texts.map((command, at) => use(`t${at}`, "Bash", { command }))),
    spoken("user", ...texts.map((text, at) => answer(`t${at}`, text))),
  ];
  const log = logFile([har([{ body: { messages }, reply: { text: VALUES.join("\n") } }])]);
  expectRedacted(toolreel(["export", log, "-o", "-", "--format", "har"]).stdout);
});

test("traces", async () => {
  const { url, requests } = await startCollector();
  await toolreelAsync(["export", shop().log, "--otlp", url, "--content"]);
  expectRedacted(JSON.stringify(requests));
});

test("a review, a brief and pushed tables", () => {
  const { run, log } = shop();
  const [page, dest] = [join(folderWith(), "review.html"), join(folderWith(), "team")];
  expectRedacted(run("review", "--format", "markdown").stdout);
  run("review", "-o", page);
  expectRedacted(readFileSync(page, "utf8"));
  expectRedacted(run("resume", log, "--in", "codex", "--print").stdout);
  expect(run("push", dest, "--content").status).toBe(0);
  const all = `FROM read_parquet('${dest}/**/*.parquet', union_by_name = true)`;
  expectRedacted(run("sql", "--from", dest, "--json", all).stdout);
});

test("the answers of mcp --history", async () => {
  const { pages } = await connect(shop());
  for (const [tool, input] of [
    ["search", { query: "walrus" }],
    ["summary", { session: "1111" }],
    ["read", { session: "1111", detail: "full" }],
  ])
    expectRedacted((await pages(tool, input)).join("\n"));
});

test("a notice and a relayed transcript", async () => {
  const [here, hook, chat] = [machine(), await receiver(), await slack()];
  const log = here.claude("s").add([user("Fix it"), ...NAMING.flat()], 120_000);
  const watch = here.watch(["s", "--notify", `${hook.url}/in`, "--relay", chat.target], chat.env);
  await watch.reaches({ id: "s" });
  log.add([
    ...FILLED.flatMap(({ text }, at) => [call(`t${at}`), result(`t${at}`, text)]),
    assistant(`${PROMPT}\n${VALUES.slice(0, 40).join("\n")}`),
    system("turn_duration", { durationMs: 5 }),
  ]);
  await eventually(() => hook.messages.length).toBe(1);
  await eventually(() => JSON.stringify(chat.messages)).toContain("walrus");
  expectRedacted(JSON.stringify(chat.messages));
  expectRedacted(JSON.stringify(hook.messages));
});

test.for(["jsonl", "atif"])("redacting an export as %s again changes nothing", (format) => {
  const { run, log } = shop();
  const [once, twice] = ["once", "twice"].map((name) => join(folderWith(), `${name}.json`));
  run("export", log, "-o", once, "--format", format);
  expect(run("export", once, "-o", twice, "--format", format).stderr).toContain("found no secrets to redact");
  const [before, after] = [once, twice].map((path) => parseLines(run("show", path, "--json").stdout));
  expect([before.length > FORMS.length, after]).toEqual([true, before]);
});

test("an edit from one secret to another is among an export's changes", () => {
  const { run, session, top } = repository();
  const [old, next] = [noise("old", 20), noise("next", 20)];
  const read = `PORT=1\nDB_PASSWORD=${old}\n`;
  const patch = {
    oldStart: 2,
    oldLines: 1,
    newStart: 2,
    newLines: 1,
    lines: [`-DB_PASSWORD=${old}`, `+DB_PASSWORD=${next}`],
  };
  const response = {
    filePath: `${top}/.env`,
    originalFile: read,
    oldString: old,
    newString: next,
    structuredPatch: [patch],
  };
  const [edit, done] = edited(`${top}/.env`, old, next);
  const log = session("1", 1, [asked("Rotate it"), ran("cat .env", read), edit, { ...done, toolUseResult: response }]);
  const [lines, page] = ["out.jsonl", "out.html"].map((name) => join(folderWith(), name));
  for (const path of [lines, page]) run("export", log, "-o", path);
  expect(run("diff", lines).stdout).toContain(
    "-DB_PASSWORD=[redacted:named-value]\n+DB_PASSWORD=[redacted:named-value-2]",
  );
  expect(readFileSync(page, "utf8")).toContain("+DB_PASSWORD=[redacted:named-value-2]");
});
