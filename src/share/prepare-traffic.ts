import { isUtf8 } from "node:buffer";
import { redactHeaders, redactUrl } from "../agents/recording/credentials.js";
import { type Headers, headerOf } from "../agents/recording/exchange.js";
import { type Exchange, type RecordedTraffic, responseBytes } from "../agents/recording/read-exchanges.js";
import { firstTokenOf, type HarTraffic } from "./har.js";
import type { PrepareOptions } from "./prepare.js";
import { Body } from "./redact/body.js";
import { Redactor } from "./redact/redactor.js";

/** Recorded traffic without its secrets and images. Each exchange is made when asked for, as each repeats the conversation. */
export function prepareTraffic(
  { info, exchanges }: RecordedTraffic,
  { redaction, images }: Pick<PrepareOptions, "redaction" | "images">,
): HarTraffic {
  const redactor = redaction && new Redactor(redaction, [info.cwd]);
  if (redactor) for (const exchange of exchanges) teach(redactor, exchange);
  const clean = <T>(data: T): T => (redactor ? redactor.clean(data) : data);

  const cleanBody = (bytes: Buffer, headers: Headers): Buffer => {
    if (headerOf(headers, "content-type")?.startsWith("image/")) return images.admit() ? bytes : Buffer.alloc(0);
    const text = bodyOf(bytes).rewrite((data) => images.apply(data), redactor);
    return Buffer.from(text, encodingOf(bytes));
  };

  function* prepared(): Generator<Exchange> {
    for (const exchange of exchanges) {
      const { request, head } = exchange;
      yield {
        ...exchange,
        cut: clean(exchange.cut),
        firstTokenMs: firstTokenOf(exchange),
        request: {
          ...request,
          url: clean(redactUrl(request.url)),
          headers: clean(redactHeaders(request.headers)),
          json: clean(images.apply(request.json)),
          body: request.body && cleanBody(Buffer.from(request.body), request.headers),
        },
        head: head && { ...head, headers: clean(redactHeaders(head.headers)) },
        chunks: [{ data: cleanBody(responseBytes(exchange), head?.headers ?? []) }],
      };
    }
  }
  redactor?.learn(info);
  return { info: clean(info), exchanges: prepared() };
}

function teach(redactor: Redactor, exchange: Exchange): void {
  const { url, headers, json, body = "" } = exchange.request;
  const allHeaders = [...headers, ...(exchange.head?.headers ?? [])];
  redactor.learn([{ url }, allHeaders, json]);
  for (const bytes of [Buffer.from(body), responseBytes(exchange)]) bodyOf(bytes).teach(redactor);
  // A server's error can quote the credential that it was sent.
  const remember = (secret: string) => redactor.remember(secret, "credential");
  redactHeaders(allHeaders, remember);
  redactUrl(url, remember);
}

/** Latin-1 keeps any bytes as they are, and still shows the text among them. */
const encodingOf = (bytes: Buffer) => (isUtf8(bytes) ? "utf8" : "latin1");
const bodyOf = (bytes: Buffer) => new Body(bytes.toString(encodingOf(bytes)));
