import { isUtf8 } from "node:buffer";
import {
  asFields,
  asFieldsList,
  asList,
  asNumber,
  asText,
  type Fields,
  isFields,
  parseJson,
} from "../../transcript/values.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { decodeBody } from "./compression.js";
import { type ExchangeSink, type Headers, headerOf } from "./exchange.js";
import { trafficReader } from "./source.js";

export const createReader = trafficReader((sink, context) => new HarReader(sink, context));

/** An entry holds a whole exchange. Its response is held back until the requests that began before its end are passed on. */
class HarReader implements Reader {
  private readonly unfinished: { endsAt: number; finish(): void }[] = [];
  private isDescribed = false;

  constructor(
    private readonly sink: ExchangeSink,
    private readonly context: ReaderContext,
  ) {}

  /** A large file comes as its wrapper and then each entry. */
  read(record: Fields): void {
    if (isFields(record.log)) {
      const { id, cwd, note } = asFields(record.log._toolreel);
      if (!this.isDescribed) this.sink.describe({ id: asText(id), cwd: asText(cwd), note: asText(note) });
      this.isDescribed = true;
      // HAR leaves the sorting to its reader.
      const entries = asFieldsList(record.log.entries).toSorted((a, b) => startOf(a) - startOf(b));
      for (const entry of entries) this.readEntry(entry);
    } else if (isFields(record.request)) {
      this.readEntry(record);
    } else {
      this.context.unknown(record.type);
    }
  }

  pause(): void {
    this.end();
  }

  end(): void {
    this.finishUntil(Number.POSITIVE_INFINITY);
  }

  private readEntry(entry: Fields): void {
    const [request, response, own] = [asFields(entry.request), asFields(entry.response), asFields(entry._toolreel)];
    const time = asText(entry.startedDateTime);
    const ms = positive(entry.time);
    const startsAt = startOf(entry);
    this.finishUntil(startsAt);

    const headers = headersOf(request.headers);
    const body = bodyOf(asFields(request.postData), headers);
    const json = typeof body === "string" ? parseJson(body) : undefined;
    const [method, url] = [asText(request.method) ?? "", asText(request.url) ?? ""];
    const exchange = this.sink.begin({ time, method, url, headers, json, body: json === undefined ? body : undefined });

    const status = asNumber(response.status);
    const head = status && { status, headers: headersOf(response.headers), ms: positive(asFields(entry.timings).wait) };
    const content = head ? bodyOf(asFields(response.content), head.headers) : undefined;
    const isStream = typeof content === "string" && /^\s*(event|data)?:/.test(content);
    const firstByteMs = head && isStream && positive(asFields(entry.timings).receive) ? head.ms : undefined;
    const ending = {
      ms,
      cut: asText(own.cut) ?? lackOf(response),
      firstTokenMs: entry._toolreel ? asNumber(own.firstTokenMs) : firstByteMs,
    };
    this.unfinished.push({
      endsAt: asNumber(own.ends) ?? startsAt + (ms ?? 0),
      finish() {
        if (head) exchange.respond(head);
        if (content) exchange.chunk(content);
        exchange.end(ending);
      },
    });
    this.unfinished.sort((a, b) => a.endsAt - b.endsAt);
  }

  private finishUntil(time: number): void {
    while (this.unfinished[0] && this.unfinished[0].endsAt <= time) this.unfinished.shift()?.finish();
  }
}

/** Our own files number the events, as times of whole milliseconds can tie. */
function startOf({ _toolreel: own, startedDateTime }: Fields): number {
  return asNumber(asFields(own).begins) ?? (Date.parse(asText(startedDateTime) ?? "") || 0);
}

/** Browsers often save a stream without its body. */
function lackOf({ status, content, _error: error }: Fields): string | undefined {
  if (!asNumber(status)) return asText(error) ?? "there was no response";
  const { text, mimeType } = asFields(content);
  return text === undefined && /event-stream/.test(asText(mimeType) ?? "") ? "the HAR file lacks its body" : undefined;
}

/** HAR has -1, or 0, for a time that was not taken. */
function positive(value: unknown): number | undefined {
  const number = asNumber(value) ?? 0;
  return number > 0 ? number : undefined;
}

function headersOf(list: unknown): Headers {
  return asFieldsList(list).map(({ name, value }) => [
    asText(name) ?? "",
    asText(value) ?? String(asNumber(value) ?? ""),
  ]);
}

/** A body may be Base64, or a JSON list of Base64 chunks, and may or may not still be compressed as its header says. */
function bodyOf({ text, encoding, _encoding: ownEncoding }: Fields, headers: Headers): string | Buffer | undefined {
  if (typeof text !== "string") return undefined;
  if ((encoding ?? ownEncoding) !== "base64") return text;
  const chunks = text.startsWith("[") ? asList(parseJson(text)) : [text];
  const bytes = Buffer.concat(chunks.map((chunk) => Buffer.from(asText(chunk) ?? "", "base64")));
  const decoded = decodeBody(bytes, headerOf(headers, "content-encoding")) ?? bytes;
  return isUtf8(decoded) ? decoded.toString() : decoded;
}
