import { oneLine } from "../../../text/sanitize.js";
import { truncate } from "../../../text/truncate.js";
import { asFields, asNumber, asText, type Fields } from "../../../transcript/values.js";
import type { Connection, Failure } from "./provider.js";
import { REPLY_TOO_LONG } from "./transport.js";

const CONTEXT_FULL = /prompt is too long|context.(length|window|size|limit)|too many tokens|request_too_large/i;
const PASSING_STREAM_ERROR = /overloaded|api_error|server_error|rate_limit|slow_down|timeout/i;
/** The Messages API has no code for this, and documents its wording. */
const THINKING_REFUSED =
  /bound to a different conversation|invalid `?signature`? in `?thinking|invalid_encrypted_content|of type 'reasoning'/i;
/** Anthropic's codes, then OpenAI's. They come with a 429, as a rate limit does, but waiting does not clear them. */
const SPEND_CAP =
  /spend_limit_reached|insufficient_quota|(spend|usage)_limit_exceeded|credit_balance_exhausted|billing_hard_limit/;
/** The proxy prints the diff that follows this. It quotes the conversation, so it could read like any other error. */
const REPLAY_MISS = /^toolreel proxy: no recorded request matches this one/;

export const CUT_STREAM: Failure = { kind: "retry", message: "the reply stopped before its end" };

/** Makes sense of an error of either SDK, which have the same shape. */
export function failureOf(thrown: unknown, connection: Connection): Failure {
  const error = asFields(thrown);
  if (error.status === undefined && error.error === undefined) return transportFailure(error, connection);

  const body = asFields(asFields(error.error).error ?? error.error);
  // In the middle of a stream, llama.cpp and vLLM give the status as the error's code.
  const status = asNumber(error.status) ?? asNumber(body.code);
  const said = asText(body.message) ?? asText(body.detail) ?? asText(error.error) ?? asText(error.message) ?? "";
  const message = truncate(oneLine(said.replace(/^\d{3} /, "")), 400).replace(/\.$/, "");
  const type = [body.type, body.code, asFields(body.details).error_code].map((code) => asText(code) ?? "").join(" ");
  const retryAfterMs = retryAfterOf(error.headers);
  const failure = (kind: Failure["kind"], hint = "") => ({ kind, status, retryAfterMs, message: message + hint });

  const [miss] = REPLAY_MISS.exec(said) ?? [];
  if (miss) return { kind: "fatal", status, message: miss };
  if (SPEND_CAP.test(type)) return { kind: "fatal", status, message };
  if ((status ?? 400) === 400 && THINKING_REFUSED.test(`${type} ${said}`)) return failure("thinking");
  if (status === 413 || (status !== 429 && CONTEXT_FULL.test(`${type} ${message}`))) return failure("context");
  if (status === undefined) return failure(PASSING_STREAM_ERROR.test(type) ? "retry" : "fatal");
  if (status === 401) return failure("fatal", `; ${connection.apiKey ? "check" : "set"} ${connection.keyName}`);
  if (status < 500 && status !== 429 && connection.api === "chat" && /v1\/responses|Responses API/.test(said))
    return failure("fatal", "; try --api responses");
  if (status === 404 && connection.api === "responses")
    return failure(
      "fatal",
      `; check --model, and that ${addressOf(connection)} has the Responses API, or try --api chat`,
    );
  if (status === 404) return failure("fatal", `; check --model, and that the API is at ${addressOf(connection)}`);
  if (/does not support tools|--jinja|auto.tool.choice/.test(message)) return failure("fatal", "; try --protocol tags");
  return failure(status === 408 || status === 409 || status === 429 || status >= 500 ? "retry" : "fatal");
}

function transportFailure(error: Fields, connection: Connection): Failure {
  let cause = error;
  while (cause.cause) cause = asFields(cause.cause);
  const code = asText(cause.code) ?? "";
  const why = oneLine(asText(cause.message) ?? code);
  if (code === REPLY_TOO_LONG) return { kind: "fatal", message: why };
  if (/^(ECONNRESET|EPIPE|UND_ERR_(SOCKET|BODY|HEADERS))/.test(code) || (!code && !error.cause)) {
    return { kind: "retry", message: `${CUT_STREAM.message} (${why})` };
  }
  const advice = code === "ECONNREFUSED" ? "the connection was refused; check that the server is running" : why;
  return { kind: "unreachable", message: `cannot reach ${addressOf(connection)}: ${advice}` };
}

function addressOf({ baseUrl }: Connection): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname.replace(/\/$/, "");
}

function retryAfterOf(headers: unknown): number | undefined {
  const value = (headers as Headers | undefined)?.get?.("retry-after");
  if (!value) return undefined;
  const delay = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}
