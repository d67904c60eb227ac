import { EventEmitter, once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Sqlite } from "../src/sources/sqlite.js";
import { assistant, call, result, user } from "./support/claude.js";
import { start, toolreelAsync } from "./support/cli.js";
import { folderWith, inProject, logFile } from "./support/files.js";
import { at, partialSuccess, RECORDS, startCollector } from "./support/otlp.js";

const NEVER = new Promise(() => {});
const outputOf = (spans) => spans.reduce((sum, span) => sum + (span.attributes["gen_ai.usage.output_tokens"] ?? 0), 0);
const using = (output_tokens, response) => ({ response, message: { usage: { input_tokens: 1, output_tokens } } });

/** A machine that has sent nothing yet, and a collector. */
async function setUp(...answers) {
  const { url, requests } = await startCollector(...answers);
  const TOOLREEL_HOME = folderWith();
  const command = (records, flags = [], env = {}) => [
    ["export", logFile(records), "--otlp", url, "--json", ...flags],
    { env: { TOOLREEL_HOME, ...env } },
  ];
  const folder = join(TOOLREEL_HOME, "otlp");
  return {
    url,
    requests,
    folder,
    command,
    all: () => requests.flatMap(({ spans }) => spans),
    record: () =>
      join(
        folder,
        readdirSync(folder).find((name) => name.endsWith(".sqlite")),
      ),
    async send(...args) {
      const ended = await toolreelAsync(...command(...args));
      return { ...ended, ...JSON.parse(ended.stdout || "{}") };
    },
  };
}

test("a session is sent once, unless it is asked for again", async () => {
  const { send, requests } = await setUp();
  expect(await send(RECORDS)).toMatchObject({ status: 0, spans: 5, skipped: 0, stderr: "" });
  const skipped = expect.stringMatching(/skipped 5 spans that this machine has already sent there\. --resend sends/);
  expect(await send(RECORDS)).toMatchObject({ status: 0, sessions: 0, spans: 0, skipped: 5, stderr: skipped });
  expect(requests).toHaveLength(1);
  expect(await send(RECORDS, ["--resend"])).toMatchObject({ spans: 5, skipped: 0 });
  expect(requests[1].spans).toEqual(requests[0].spans);
  expect(await send(RECORDS)).toMatchObject({ spans: 0 });
});

test("of a session that grew, what is new goes, and what was open goes again with its id and no tokens", async () => {
  const { send, requests, all } = await setUp();
  await send(RECORDS.slice(0, 2));
  expect(await send(RECORDS)).toMatchObject({ spans: 4, updated: 3, skipped: 1 });
  expect(requests[1].spans.map(({ name, times, status }) => [name, times, status])).toEqual([
    ["session claude-code", [0, 9], undefined],
    ["invoke_agent claude-code", [0, 9], undefined],
    ["execute_tool Bash", [2, 5], 2],
    ["chat", [5, 9], undefined],
  ]);
  expect([new Set(all().map(({ ids }) => ids[1])).size, outputOf(all())]).toEqual([5, 7]);
  expect(await send(RECORDS.slice(0, 2)), "an older copy takes nothing back").toMatchObject({ spans: 0 });
});

test("the rest of a response that was still being written goes beside it", async () => {
  const { send, requests, all } = await setUp();
  const lines = [
    user("Go", at(0)),
    ...[2, 30, 30].map((count, n) => assistant(`Line ${n}`, at(n + 1, using(count, "one")))),
  ];
  for (const length of [2, 3, 4, 4]) await send(lines.slice(0, length));
  const chats = all().filter(({ name }) => name.startsWith("chat"));
  const facts = chats.map(({ times, attributes }) => [
    times,
    attributes["gen_ai.usage.input_tokens"],
    attributes["gen_ai.usage.output_tokens"],
    attributes["toolreel.continues"],
  ]);
  expect(facts).toEqual([
    [[0, 1], 1, 2, undefined],
    [[1, 2], 0, 28, "true"],
    [[2, 3], undefined, undefined, "true"],
  ]);
  expect([new Set(chats.map(({ ids }) => ids[1])).size, requests.length]).toEqual([3, 3]);
});

test("turns that are sent one by one add up to the session", async () => {
  const { send, all } = await setUp();
  const records = [...RECORDS, user("More", at(20)), assistant("Done", at(25, using(4, "third")))];
  for (const turn of ["2", "1"]) await send(records, ["--turns", turn]);
  expect(await send(records)).toMatchObject({ spans: 0 });
  expect([all().findLast(({ name }) => name.startsWith("session")).times, outputOf(all())]).toEqual([[0, 25], 11]);
});

test("a fork that is sent later has its copied responses without their tokens", async () => {
  const { send, requests } = await setUp();
  await send(RECORDS);
  const fork = [...RECORDS, assistant("Mine", at(12, using(4, "own")))].map((each) => ({ ...each, sessionId: "fork" }));
  expect(await send(fork)).toMatchObject({ spans: 6, skipped: 0 });
  expect(outputOf(requests[1].spans)).toBe(4);
  expect(await send(fork)).toMatchObject({ spans: 0 });
});

test("another project is another place, a new key is not, and neither is stored", async () => {
  const { send, folder } = await setUp();
  const sendWith = (headers) => send(RECORDS, [], { OTEL_EXPORTER_OTLP_HEADERS: headers });
  expect(await sendWith("x-mlflow-experiment-id=teashop,authorization=Bearer first-key")).toMatchObject({ spans: 5 });
  expect(await sendWith("x-project-key=third-key,X-MLflow-Experiment-Id=teashop,x-team=second-key")).toMatchObject({
    spans: 0,
    stderr: expect.stringContaining("with this key or another"),
  });
  expect(await sendWith("x-mlflow-experiment-id=bakery,authorization=Bearer first-key")).toMatchObject({ spans: 5 });
  for (const name of readdirSync(folder)) {
    expect(name + readFileSync(join(folder, name), "latin1")).not.toMatch(/teashop|bakery|-key|127\.0|Confidential/);
    expect(statSync(join(folder, name)).mode & 0o777).toBe(0o600);
  }
  expect(statSync(folder).mode & 0o777).toBe(0o700);
});

test("after a refused batch, the next export starts with that batch", async () => {
  const { send, requests } = await setUp([200], [400]);
  const calls = Array.from({ length: 300 }, (_, n) => [
    call(`c${n}`, "Bash", {}, at(n, using(1, `long-response-${n}`))),
    result(`c${n}`, "", at(n)),
  ]);
  const records = [user("Go", at(0)), ...calls.flat()];
  expect(await send(records)).toMatchObject({ status: 1, stderr: expect.stringContaining("512 spans had arrived") });
  expect(await send(records)).toMatchObject({ status: 0, spans: 90, skipped: 512, unconfirmed: 0 });
  expect(outputOf([...requests[0].spans, ...requests[2].spans])).toBe(300);
});

test.for([
  ["a batch that was rejected whole goes again", 5, "rejected 5 spans. It says: full", 5],
  ["one that was kept in part does not", 2, "rejected 2 spans of 5 and kept the rest, so only --resend", 0],
])("%s", async ([, rejected, message, spans]) => {
  const { send } = await setUp([200, partialSuccess(rejected, "full")]);
  expect(await send(RECORDS)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(await send(RECORDS)).toMatchObject({ status: 0, spans });
});

test.for(["kill -9", "a time-out"])("a batch that %s leaves unanswered goes again only if asked", async (cause) => {
  const { send, command, requests } = await setUp([200], NEVER, [400]);
  await send(RECORDS.slice(0, 2));
  const running = start(...command(RECORDS, [], { OTEL_EXPORTER_OTLP_TIMEOUT: cause === "kill -9" ? "0" : "2000" }));
  await expect.poll(() => requests.length, { timeout: 30_000 }).toBe(2);
  if (cause === "kill -9") running.child.kill("SIGKILL");
  await running.closed;

  const told = { spans: 0, skipped: 5, unconfirmed: 4, stderr: expect.stringContaining("--resend-unconfirmed sends") };
  expect(await send(RECORDS)).toMatchObject(told);
  expect(await send(RECORDS, ["--resend-unconfirmed"])).toMatchObject({ status: 1 });
  expect(await send(RECORDS), "a refusal leaves it in doubt").toMatchObject(told);
  expect(await send(RECORDS, ["--resend-unconfirmed"])).toMatchObject({ spans: 4, skipped: 1 });
  expect(requests.at(-1).spans).toEqual(requests[1].spans);
  expect(await send(RECORDS)).toMatchObject({ spans: 0, unconfirmed: 0 });
});

test("a batch that never got a connection is not in doubt", async () => {
  const { send } = await setUp();
  let connections = 0;
  const silent = createServer((socket) => {
    connections++;
    socket.on("error", () => {});
  });
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void silent.close());
  const running = () =>
    send(RECORDS, ["--otlp", `https://127.0.0.1:${silent.address().port}`], { OTEL_EXPORTER_OTLP_TIMEOUT: "200" });
  silent.once("connection", (socket) => setTimeout(() => socket.destroy(), 600));
  expect(await running()).toMatchObject({ status: 1, stderr: expect.not.stringContaining("unconfirmed") });
  silent.on("connection", (socket) => socket.destroy());
  expect(await running()).toMatchObject({ status: 1, stderr: expect.not.stringContaining("skipped") });
  expect(connections).toBeGreaterThan(1);
});

test("the second of two exports at once waits, and then has nothing to send", async () => {
  const gate = new EventEmitter();
  const { command, requests } = await setUp(once(gate, "open"));
  const both = [1, 2].map(() => start(...command(RECORDS, [], { OTEL_EXPORTER_OTLP_TIMEOUT: "0" })));
  await expect.poll(() => both.map(({ stderr }) => stderr).join(), { timeout: 30_000 }).toContain("waiting for");
  gate.emit("open");
  await Promise.all(both.map(({ closed }) => closed));
  expect([both.map(({ stdout }) => JSON.parse(stdout).spans).sort(), requests.length]).toEqual([[0, 5], 1]);
});

test("a record of version 1 still counts", async () => {
  const { send, record } = await setUp();
  await send([user("Another", at(0, { sessionId: "other" }))]);
  copyFileSync(inProject("test/stored/1/otlp-sent.sqlite"), record());
  expect(await send(RECORDS)).toMatchObject({ spans: 0, skipped: 5 });
});

test("a record that is newer or damaged stops the export", async () => {
  const { send, record, requests } = await setUp();
  await send(RECORDS);
  const database = new Sqlite(record());
  database.exec("PRAGMA user_version = 2");
  database.close();
  expect(await send(RECORDS)).toMatchObject({ status: 1, stderr: expect.stringContaining("from a newer toolreel") });
  writeFileSync(record(), "damaged".repeat(100));
  expect(await send(RECORDS)).toMatchObject({ status: 1, stderr: expect.stringMatching(/\.sqlite, .* is damaged/) });
  expect(requests).toHaveLength(1);
});

test("where no record can be made, it sends and says so", async () => {
  const { send } = await setUp();
  expect(await send(RECORDS, [], { TOOLREEL_HOME: logFile([]) })).toMatchObject({
    spans: 5,
    stderr: expect.stringContaining("the next export will send these spans again"),
  });
});

test("a file is always written whole", async () => {
  const { send, folder } = await setUp();
  const env = { TOOLREEL_HOME: join(folder, "..") };
  const write = (...flags) =>
    toolreelAsync(["export", logFile(RECORDS), "-o", "-", "--format", "md", ...flags], { env });
  const before = await write();
  await send(RECORDS);
  expect(await write()).toEqual({ ...before, stdout: expect.stringContaining("Confidential") });
  expect((await write()).stdout).toBe(before.stdout);
  expect(await write("--resend")).toMatchObject({ status: 2, stderr: expect.stringContaining("is for --otlp") });
});
