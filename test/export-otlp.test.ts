import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
// This version still ships code that is generated from the OTLP schema.
import schema from "@opentelemetry/otlp-transformer/build/src/generated/root.js";
import { expect, onTestFinished, test } from "vitest";
import { assistant, call, failure, user } from "./support/claude.js";
import { toolreelAsync } from "./support/cli.js";
import { folderWith, logFile } from "./support/files.js";
import { KEYS } from "./support/secrets.js";

const { ExportTraceServiceRequest: Request, ExportTraceServiceResponse: Response } =
  schema.opentelemetry.proto.collector.trace.v1;

const START = Date.UTC(2026, 0, 1);
const at = (second, fields) => ({ timestamp: new Date(START + second * 1000).toISOString(), ...fields });
const tokens = { input_tokens: 3, cache_read_input_tokens: 400, cache_creation_input_tokens: 50, output_tokens: 7 };
const RECORDS = [
  user(`Confidential ${KEYS[0][1]}`, at(0)),
  call("toolu_1", "Bash", { command: "Confidential" }, at(2, { message: { usage: tokens } })),
  failure("toolu_1", "Confidential", at(5)),
  assistant("Confidential", at(9)),
];

const flat = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue ?? Number(value.intValue)]));

/** Gives these answers in turn, and then accepts. */
async function startCollector(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const sent = await buffer(request);
    const body = headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
    const isJson = headers["content-type"] === "application/json";
    const decoded = isJson ? JSON.parse(body) : Request.toObject(Request.decode(body), { longs: String });
    const [{ resource, scopeSpans }] = decoded.resourceSpans;
    const hex = (id) => (isJson ? id : id?.toString("hex"));
    const second = (nanoseconds) => (Number(BigInt(nanoseconds) / 1_000_000n) - START) / 1000;
    const spans = scopeSpans[0].spans.map((span) => ({
      name: span.name,
      kind: span.kind,
      ids: [hex(span.traceId), hex(span.spanId)],
      parent: scopeSpans[0].spans.find(({ spanId }) => hex(spanId) === hex(span.parentSpanId))?.name,
      times: [second(span.startTimeUnixNano), second(span.endTimeUnixNano)],
      status: span.status?.code,
      attributes: flat(span.attributes),
    }));
    requests.push({ url, headers, resource: flat(resource.attributes), spans });
    const [status = 200, reply] = answers.shift() ?? [];
    response.writeHead(status).end(reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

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
    "gen_ai.usage.output_tokens": 7,
  });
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
    url: "/exact",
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
  [
    "so are rejected spans",
    [[200, Response.encode({ partialSuccess: { rejectedSpans: 300 } }).finish()]],
    {},
    1,
    1,
    "rejected 300 spans",
  ],
  ["gRPC is refused", [], { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, 1, 0, "Set it to http/protobuf or http/json"],
  ["so is a missing certificate", [], { OTEL_EXPORTER_OTLP_CERTIFICATE: "none.pem" }, 1, 0, "cannot read none.pem"],
])("%s", async ([, answers, env, status, tries, message]) => {
  const { url, requests } = await startCollector(...answers);
  const ended = await toolreelAsync(["export", logFile(RECORDS), "--otlp", url], { env });
  expect([ended.status, requests.length, ended.stderr]).toEqual([status, tries, expect.stringContaining(message)]);
});
