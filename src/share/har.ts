import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import { redactHeaders, redactUrl } from "../agents/recording/credentials.js";
import { dialectAt } from "../agents/recording/dialects/index.js";
import { type Headers, type HttpRequest, headerOf } from "../agents/recording/exchange.js";
import { type Exchange, type RecordedTraffic, responseBytes } from "../agents/recording/read-exchanges.js";
import { ResponseBody } from "../agents/recording/response-body.js";
import { stringify } from "../text/json.js";

const UNKNOWN = -1;

export interface HarTraffic {
  info: RecordedTraffic["info"];
  exchanges: Iterable<Exchange>;
}

/** HAR 1.2, an entry at a time: each repeats the conversation, so the whole can be too long for one string. */
export function* harText({ info, exchanges }: HarTraffic, version: string): Generator<string> {
  const log = { version: "1.2", creator: { name: "toolreel", version }, _toolreel: info, entries: [] };
  yield stringify({ log }).slice(0, -"]}}".length);
  let position = 0;
  for (const exchange of exchanges) yield `${position++ > 0 ? "," : ""}\n${stringify(harEntry(exchange))}`;
  yield "\n]}}\n";
}

function harEntry(exchange: Exchange) {
  const { request, head, ms = 0, begins, ends, cut } = exchange;
  const wait = Math.min(head?.ms ?? ms, ms);
  const headers = head?.headers ?? [];
  const bytes = responseBytes(exchange);
  const started = new Date(request.time ?? 0);
  return {
    startedDateTime: (Number.isNaN(started.getTime()) ? new Date(0) : started).toISOString(),
    time: ms,
    request: requestOf(request),
    response: {
      status: head?.status ?? 0,
      statusText: STATUS_CODES[head?.status ?? 0] ?? "",
      ...commonFields(headers),
      content: {
        size: bytes.length,
        mimeType: headerOf(headers, "content-type") ?? "",
        ...textFields(bytes, "encoding"),
      },
      redirectURL: redactUrl(headerOf(headers, "location") ?? ""),
    },
    cache: {},
    timings: { send: 0, wait, receive: ms - wait },
    _toolreel: { begins, ends, cut, firstTokenMs: firstTokenOf(exchange) },
  };
}

function requestOf({ method, url: address, headers, json, body }: HttpRequest) {
  const url = redactUrl(address);
  const sent = json === undefined ? body : stringify(json);
  const query = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
  return {
    method,
    url,
    ...commonFields(headers),
    queryString: [...query].map(([name, value]) => ({ name, value })),
    // HAR has no field for the encoding of a request's body.
    postData:
      sent === undefined
        ? undefined
        : { mimeType: headerOf(headers, "content-type") ?? "", ...textFields(Buffer.from(sent), "_encoding") },
  };
}

function commonFields(headers: Headers) {
  const listed = redactHeaders(headers).map(([name, value]) => ({ name, value }));
  return { httpVersion: "HTTP/1.1", cookies: [], headers: listed, headersSize: UNKNOWN, bodySize: UNKNOWN };
}

function textFields(bytes: Buffer, encodingField: string) {
  return isUtf8(bytes) ? { text: bytes.toString() } : { text: bytes.toString("base64"), [encodingField]: "base64" };
}

/** HAR keeps no times for the parts of a body. */
export function firstTokenOf({ request, chunks, firstTokenMs }: Exchange): number | undefined {
  const dialect = dialectAt(request.url);
  if (!dialect || firstTokenMs !== undefined) return firstTokenMs;
  const body = new ResponseBody(dialect);
  for (const { data, ms } of chunks) if (body.firstTokenMs === undefined) body.push(data.toString(), ms);
  body.end();
  return body.firstTokenMs;
}
