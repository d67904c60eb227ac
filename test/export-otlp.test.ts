import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { user } from "./support/claude.js";
import { toolreelAsync } from "./support/cli.js";
import { folderWith, inProject, logFile } from "./support/files.js";
import { at, partialSuccess, RECORDS, rpcStatus, startCollector } from "./support/otlp.js";

const JSON_TYPE = { "content-type": "application/json" };

test("turns that the session lacks are named as the reason for sending nothing", async () => {
  const { url, requests } = await startCollector();
  const { status, stderr } = await toolreelAsync(["export", logFile(RECORDS), "--otlp", url, "--turns", "9"]);
  expect([status, stderr, requests]).toEqual([1, expect.stringContaining("nothing matches in the 1 turn of"), []]);
});

test("a session is one trace, with its times and tokens and no content", async () => {
  const { url, requests } = await startCollector();
  const { stdout } = await toolreelAsync(["export", logFile(RECORDS), "--otlp", url, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ output: `${url}/v1/traces`, sessions: 1, spans: 5, content: false });
  const [{ spans }] = requests;
  expect(spans.map(({ name, parent, times, status }) => [name, parent, times, status])).toEqual([
    ["session claude-code", undefined, [0, 9], undefined],
    ["invoke_agent claude-code", "session claude-code", [0, 9], undefined],
    ["execute_tool Bash", "invoke_agent claude-code", [2, 5], 2],
    ["chat claude-test", "invoke_agent claude-code", [0, 2], undefined],
    [expect.stringMatching(/^chat/), "invoke_agent claude-code", [5, 9], undefined],
  ]);
  expect(spans[2].attributes).toMatchObject({ "gen_ai.tool.call.id": "toolu_1", "error.type": "error" });
  expect(spans[3].attributes).toMatchObject({
    "gen_ai.provider.name": "anthropic",
    "gen_ai.usage.input_tokens": 453,
    "gen_ai.usage.cache_read.input_tokens": 400,
    "gen_ai.usage.cache_write.input_tokens": 50,
    "gen_ai.usage.cache_creation.input_tokens": 50,
    "gen_ai.usage.output_tokens": 7,
    "gen_ai.conversation.id": "session",
    "session.id": "session",
  });
  expect(spans.map(({ kind }) => kind)).toEqual([1, 1, 1, 3, 3]);
  expect(JSON.stringify(requests)).not.toContain("Confidential");
});

test("the variables are honoured, both encodings agree, and ids last as a log grows", async () => {
  const { url, requests } = await startCollector();
  await toolreelAsync(["export", logFile(RECORDS), "--otlp", url]);
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${url}/general`,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${url}/exact`,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
    OTEL_EXPORTER_OTLP_HEADERS: "x-team=a%20b, x-both=general",
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: "X-Both=traces",
    OTEL_RESOURCE_ATTRIBUTES: "team=tea",
    OTEL_SERVICE_NAME: "agents",
  };
  await toolreelAsync(["export", logFile([...RECORDS, user("More", at(9))]), "--otlp"], { env });
  expect(requests[1]).toMatchObject({
    url: new URL(`${url}/exact`).pathname,
    headers: { "x-team": "a b", "x-both": "traces", "content-encoding": "gzip", "content-type": "application/json" },
    resource: { team: "tea", "service.name": "agents" },
  });
  expect(requests[1].spans).toEqual(expect.arrayContaining(requests[0].spans));
});

test("--content adds the texts, redacted", async () => {
  const { url, requests } = await startCollector();
  await toolreelAsync(["export", logFile(RECORDS), "--otlp", url, "--content"]);
  const [, turn, tool] = requests[0].spans;
  expect(JSON.parse(turn.attributes["gen_ai.input.messages"])).toEqual([
    { role: "user", parts: [{ type: "text", content: "Confidential [redacted:anthropic-key]" }] },
  ]);
  expect(tool.attributes["gen_ai.tool.call.arguments"]).toBe('{"command":"Confidential"}');
});

test("the library's filters choose the sessions, and a fork's copied tokens count once", async () => {
  const copy = (sessionId, cwd) => RECORDS.map((record) => ({ ...record, sessionId, cwd }));
  const root = folderWith({
    "a.jsonl": copy("a", "/tea"),
    "b.jsonl": copy("b", "/tea"),
    "c.jsonl": copy("c", "/other"),
  });
  const { url, requests } = await startCollector();
  const { stderr } = await toolreelAsync(["export", "--otlp", url, "--root", root, "--project", "/tea"]);
  expect(stderr).toContain("sent 2 sessions");
  expect(requests[0].spans.flatMap(({ attributes }) => attributes["gen_ai.usage.output_tokens"] || [])).toEqual([7]);
});

test.for([
  ["a busy collector is tried again", [[503]], {}, 0, 2, "sent 1 session"],
  ["a refusal is a failure", [[401]], {}, 1, 1, "401 Unauthorized. Check OTEL_EXPORTER_OTLP_HEADERS"],
  ["so are rejected spans", [[200, partialSuccess(300)]], {}, 1, 1, "rejected 300 spans; its log may say why"],
  [
    "also in JSON",
    [[200, '{"partialSuccess":{"rejectedSpans":"5","errorMessage":"too old"}}', JSON_TYPE]],
    { OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" },
    1,
    1,
    "rejected 5 spans. It says: too old",
  ],
  ["a warning is passed on", [[200, partialSuccess(0, "use gzip")]], {}, 0, 1, "the collector warns: use gzip"],
  ["an answer that is no protobuf is still a yes", [[200, "OK"]], {}, 0, 1, "sent 1 session"],
  ["a web page is not", [[200, "<p>Log in", { "content-type": "text/html" }]], {}, 1, 1, "answers with a web page"],
  ["gRPC is refused", [], { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, 1, 0, "Set it to http/protobuf or http/json"],
  ["so is a missing certificate", [], { OTEL_EXPORTER_OTLP_CERTIFICATE: "none.pem" }, 1, 0, "cannot read none.pem"],
])("%s", async ([, answers, env, status, tries, message]) => {
  const { url, requests } = await startCollector(...answers);
  const ended = await toolreelAsync(["export", logFile(RECORDS), "--otlp", url], { env });
  expect([ended.status, requests.length, ended.stderr]).toEqual([status, tries, expect.stringContaining(message)]);
});

const BASIC = Buffer.from("user-name:hunter2").toString("base64");

test.for([
  ["text", "no such\nproject", {}, "no such project"],
  ["a Status in JSON", '{"code":3,"message":"bad span"}', JSON_TYPE, "bad span"],
  ["other JSON", '{"detail":[{"loc":"header"}]}', JSON_TYPE, '{"detail":[{"loc":"header"}]}'],
  ["a Status in protobuf", rpcStatus(3, "é".repeat(200)), {}, "é".repeat(200)],
  ["a page", "<h1>Too large</h1><hr>nginx", { "content-type": "text/html" }, "Too large nginx"],
  ["escapes", "\x1b]0;title\x07\x1b[2Jplain\rtext\u202e", {}, "plain text"],
  ["megabytes", "x".repeat(3e6), {}, `${"x".repeat(499)}…`],
  ["a key, and the project", "key k3y/of+the-team is not for tea-shop", {}, "key [redacted] is not for tea-shop"],
  ["a key in part, and escaped", "k3y/of+th… k3y%2Fof%2Bthe-team", {}, "[redacted]… [redacted]"],
  ["a key split by a colour", "k3y/o\x1b[1mf+the-team", {}, "[redacted]"],
  ["a key at the cut", `${"x".repeat(495)}k3y/of+the-team`, {}, `${"x".repeat(495)}[red…`],
  ["a password", `Basic ${BASIC} is hunter2`, {}, "Basic [redacted] is [redacted]"],
  ["a key of the address", "no in-the-query", {}, "no [redacted]"],
  ["nothing that is binary", Buffer.of(0x1f, 0x8b, 0, 1), {}, undefined],
])("a refusal quotes %s", async ([, body, headers, words]) => {
  const { url } = await startCollector([400, body, headers]);
  const env = {
    OTEL_EXPORTER_OTLP_HEADERS: `x-team=k3y/of+the-team,authorization=Basic ${BASIC},x-project=tea-shop`,
  };
  const ended = await toolreelAsync(["export", logFile(RECORDS), "--otlp", `${url}?k=in-the-query`], { env });
  const quote = words ? `. It says: ${words}` : "";
  expect([ended.status, ended.stderr]).toEqual([
    1,
    `toolreel: cannot send to ${url}/v1/traces: it answers 400 Bad Request${quote}\n`,
  ]);
});

test("the encoder is bundled with its licence, in a chunk that no other imports at its start", () => {
  const read = (name) => readFileSync(inProject(`dist/${name}`), "utf8");
  const chunks = readdirSync(inProject("dist")).filter((name) => name.endsWith(".js"));
  const holders = chunks.filter((name) => read(name).includes("ProtobufTraceSerializer"));
  expect(holders).toEqual([expect.stringMatching(/^to-collector/)]);
  const imported = new RegExp(`(?:from |import |require\\()"(?:@opentelemetry|./${holders[0]})`);
  expect(chunks.filter((name) => imported.test(read(name)))).toEqual([]);
  expect(read("LICENSES.txt")).toMatch(/@opentelemetry\/otlp-transformer\s+Apache License/);
});
