// A collector on loopback, and a session to send to it.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { ProtobufReader } from "@opentelemetry/otlp-transformer/build/src/common/protobuf/protobuf-reader.js";
import { onTestFinished } from "vitest";
import { assistant, call, failure, user } from "./claude.js";
import { KEYS } from "./secrets.js";

const START = Date.UTC(2026, 0, 1);
export const at = (second, fields) => ({ timestamp: new Date(START + second * 1000).toISOString(), ...fields });
const tokens = { input_tokens: 3, cache_read_input_tokens: 400, cache_creation_input_tokens: 50, output_tokens: 7 };
export const RECORDS = [
  user(`Confidential ${KEYS[0][1]}`, at(0)),
  call("toolu_1", "Bash", { command: "Confidential" }, at(2, { response: "first", message: { usage: tokens } })),
  failure("toolu_1", "Confidential", at(5)),
  assistant("Confidential", at(9, { response: "second" })),
];

// The fields of an `ExportTraceServiceRequest` that the tests read, by their numbers. A list is a repeated message.
const text = (reader) => reader.readString();
const hex = (reader) => Buffer.from(reader.readBytes()).toString("hex");
const varint = (reader) => reader.readVarint();
const fixed64 = (reader, bytes) => {
  reader.pos += 8;
  return String(Buffer.from(bytes).readBigUInt64LE(reader.pos - 8));
};
const ATTRIBUTES = [
  "attributes",
  [{ 1: ["key", text], 2: ["value", { 1: ["stringValue", text], 3: ["intValue", varint] }] }],
];
const SPAN = {
  1: ["traceId", hex],
  2: ["spanId", hex],
  4: ["parentSpanId", hex],
  5: ["name", text],
  6: ["kind", varint],
  7: ["startTimeUnixNano", fixed64],
  8: ["endTimeUnixNano", fixed64],
  9: ATTRIBUTES,
  15: ["status", { 3: ["code", varint] }],
};
const REQUEST = {
  1: ["resourceSpans", [{ 1: ["resource", { 1: ATTRIBUTES }], 2: ["scopeSpans", [{ 2: ["spans", [SPAN]] }]] }]],
};

function decode(bytes, fields) {
  const message = {};
  for (const reader = new ProtobufReader(bytes); !reader.isAtEnd(); ) {
    const { fieldNumber, wireType } = reader.readTag();
    const [name, type] = fields[fieldNumber] ?? [];
    if (!name) reader.skip(wireType);
    else if (typeof type === "function") message[name] = type(reader, bytes);
    else if (Array.isArray(type)) message[name] = [...(message[name] ?? []), decode(reader.readBytes(), type[0])];
    else message[name] = decode(reader.readBytes(), type);
  }
  return message;
}

const varintOf = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...varintOf(number >> 7)]);
const sized = (tag, bytes) => Buffer.from([tag, ...varintOf(bytes.length), ...bytes]);
export const rpcStatus = (code, message) => Buffer.from([8, ...varintOf(code), ...sized(18, Buffer.from(message))]);
export const partialSuccess = (rejected, message = "") => sized(10, rpcStatus(rejected, message));

const flat = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue ?? Number(value.intValue)]));
const second = (nanoseconds) => (Number(BigInt(nanoseconds) / 1_000_000n) - START) / 1000;

let started = 0;

/** Gives these answers in turn, and then accepts. Each is a status, a body and headers, or a promise of them. */
export async function startCollector(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const sent = await buffer(request);
    const body = headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
    const decoded = headers["content-type"] === "application/json" ? JSON.parse(body) : decode(body, REQUEST);
    const [{ resource, scopeSpans }] = decoded.resourceSpans;
    const spans = scopeSpans[0].spans.map((span) => ({
      name: span.name,
      kind: span.kind,
      ids: [span.traceId, span.spanId],
      parent: scopeSpans[0].spans.find(({ spanId }) => spanId === span.parentSpanId)?.name,
      times: [second(span.startTimeUnixNano), second(span.endTimeUnixNano)],
      status: span.status?.code || undefined,
      attributes: flat(span.attributes),
    }));
    requests.push({ url, headers, resource: flat(resource.attributes), spans });
    const [status = 200, reply, replyHeaders] = (await answers.shift()) ?? [];
    response.writeHead(status, replyHeaders).end(reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  // A port comes round again, and what was sent to it is remembered.
  return { url: `http://127.0.0.1:${server.address().port}/${++started}`, requests };
}
