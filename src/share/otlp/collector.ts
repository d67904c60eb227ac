import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { type Dispatcher, request } from "undici";
import { formatCount, plural } from "../../text/format.js";
import { asNumber } from "../../transcript/values.js";
import { dispatcherFor } from "../http.js";
import { type Answer, objectionIn, refusalIn } from "./answer.js";
import { encodeRequest } from "./encode.js";
import { credentialsOf } from "./place.js";
import type { SentRecord } from "./sent-record.js";
import { OtlpError, type OtlpSettings } from "./settings.js";
import type { Parcel } from "./unsent.js";

const MAX_BATCH_SPANS = 512;
const MAX_BATCH_CHARACTERS = 2 ** 20;
const MAX_ANSWER_BYTES = 64 * 1024;
const RETRIED = new Set([429, 502, 503, 504]);
const FIRST_PAUSE_MS = 250;
const MAX_TRIES = 5;

interface Failure {
  cause: string;
  /** Whether the collector has spans of the request all the same. */
  kept?: "some" | "unknown";
  isPassing?: boolean;
  pauseMs?: number;
}

/** Sends spans by OTLP over HTTP, in batches, and records each batch. Any that do not arrive are an error. */
export class Collector {
  sent = 0;
  /** Without its query, which can hold a key. */
  readonly address: string;
  /** What it said of requests that it took whole. */
  readonly warnings = new Set<string>();
  private readonly dispatcher: Dispatcher;
  private batch: Parcel[] = [];
  private characters = 0;

  constructor(
    private readonly settings: OtlpSettings,
    private readonly record: SentRecord,
    private readonly version: string,
  ) {
    const { url, tls } = settings;
    this.dispatcher = dispatcherFor(url, tls);
    this.address = url.origin + url.pathname;
  }

  async add(parcels: Parcel[]): Promise<void> {
    for (const parcel of parcels) {
      this.batch.push(parcel);
      this.characters += Object.values(parcel.span.attributes).join("").length;
      if (this.batch.length >= MAX_BATCH_SPANS || this.characters >= MAX_BATCH_CHARACTERS) await this.flush();
    }
  }

  async flush(): Promise<void> {
    if (this.batch.length === 0) return;
    const { protocol, gzip, resource, timeoutMs } = this.settings;
    const spans = this.batch.map(({ span }) => span);
    const encoded = encodeRequest(protocol, spans, resource, this.version);
    const body = gzip ? gzipSync(encoded) : encoded;
    const deadline = Date.now() + timeoutMs;
    for (let tries = 1; ; tries++) {
      const failure = await this.deliver(body, Math.max(1, deadline - Date.now()));
      if (!failure) break;
      const pause = failure.pauseMs ?? FIRST_PAUSE_MS * 2 ** (tries - 1) * (1 + Math.random() / 4);
      if (!failure.isPassing || tries === MAX_TRIES || Date.now() + pause >= deadline) {
        const progress = this.sent > 0 ? ` (${plural(this.sent, "span")} had arrived)` : "";
        throw new OtlpError(`cannot send to ${this.address}${progress}: ${failure.cause}`);
      }
      await sleep(pause);
    }
    this.sent += this.batch.length;
    this.batch = [];
    this.characters = 0;
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  /** One try. The batch is recorded once there is a connection, and before its first byte goes out. */
  private async deliver(body: Uint8Array, timeoutMs: number): Promise<Failure | undefined> {
    const { record, batch } = this;
    let number: number | undefined;
    function* recorded() {
      number = record.begin(batch.flatMap(({ marks }) => marks));
      yield body;
    }
    const failure = await this.post(Readable.from(recorded()), body.length, timeoutMs).then(
      (answer) => this.failureIn(answer),
      (error) => failureOf(error, number !== undefined),
    );
    if (failure?.kept === "unknown") return failure;
    if (number !== undefined && (!failure || failure.kept)) record.confirm(number);
    else if (number !== undefined) record.withdraw(number);
    return failure;
  }

  private async post(body: Readable, bytes: number, timeoutMs: number): Promise<Answer & { retryAfter?: number }> {
    const { url, protocol, gzip } = this.settings;
    const headers = {
      "user-agent": `toolreel/${this.version}`,
      ...this.settings.headers,
      "content-type": protocol === "http/json" ? "application/json" : "application/x-protobuf",
      "content-length": String(bytes),
      ...(gzip && { "content-encoding": "gzip" }),
    };
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await request(url, { method: "POST", headers, body, signal, dispatcher: this.dispatcher });
    return {
      status: response.statusCode,
      contentType: String(response.headers["content-type"]),
      body: await startOf(response.body),
      retryAfter: asNumber(response.headers["retry-after"]),
    };
  }

  private failureIn(answer: Answer & { retryAfter?: number }): Failure | undefined {
    const credentials = credentialsOf(this.settings);
    const refusal = refusalIn(answer, credentials);
    const { status, retryAfter } = answer;
    if (refusal) return { cause: refusal, isPassing: RETRIED.has(status), pauseMs: retryAfter && retryAfter * 1000 };

    const { rejected, words } = objectionIn(answer, credentials);
    if (rejected <= 0) {
      if (words) this.warnings.add(words);
      return undefined;
    }
    const why = words ? `. It says: ${words}` : "; its log may say why";
    const cause = `it rejected ${plural(rejected, "span")}`;
    if (rejected >= this.batch.length) return { cause: cause + why };
    // OTLP does not tell which, and forbids trying the request again.
    const fate = `of ${formatCount(this.batch.length)} and kept the rest, so only --resend sends any of them again`;
    return { cause: `${cause} ${fate}${why}`, kept: "some" };
  }
}

/** The status stands, however long the body is or however it ends. */
async function startOf(body: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes >= MAX_ANSWER_BYTES) break;
    }
  } catch {
    // What came is all that there is to quote.
  }
  return Buffer.concat(chunks);
}

function failureOf(error: unknown, wentOut: boolean): Failure {
  if (error instanceof OtlpError) throw error;
  const { name, code = "", message } = error as NodeJS.ErrnoException;
  if (name === "TimeoutError" || code === "UND_ERR_HEADERS_TIMEOUT") {
    const cause = "no answer within OTEL_EXPORTER_OTLP_TIMEOUT";
    if (!wentOut) return { cause };
    return {
      cause: `${cause}. It may have kept the spans, so only --resend-unconfirmed repeats them`,
      kept: "unknown",
    };
  }
  // By OTLP's rules, a request whose connection breaks is sent again.
  const cause = code === "ECONNREFUSED" ? "nothing listens there" : message || code;
  return { cause, isPassing: /^(?:ECONN|EPIPE|EAI_AGAIN|UND_ERR_SOCKET)/.test(code) };
}
