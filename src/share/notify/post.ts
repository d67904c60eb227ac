import { STATUS_CODES } from "node:http";
import querystring from "node:querystring";
import { type Dispatcher, request } from "undici";
import { entryOf } from "../../text/groups.js";
import { asFields, asNumber, type Fields, parseJson } from "../../transcript/values.js";
import { dispatcherFor } from "../http.js";
import { Undelivered } from "./target.js";

const TIMEOUT_MS = 10_000;

export interface Answer {
  status: number;
  /** Empty unless it is JSON. */
  body: Fields;
}

const dispatchers = new Map<string, Dispatcher>();

/** Resolves to any answer that is final. It follows no redirect, which would take the token along. */
export async function postJson(url: URL, fields: object, signal: AbortSignal, token?: string): Promise<Answer> {
  const dispatcher = entryOf(dispatchers, url.origin, () => dispatcherFor(url));
  // Unlike `decodeURIComponent`, this takes a `%` that starts no escape.
  const login = url.username && Buffer.from(querystring.unescape(`${url.username}:${url.password}`)).toString("base64");
  const authorization = token ? `Bearer ${token}` : login ? `Basic ${login}` : undefined;
  const headers = { "content-type": "application/json; charset=utf-8", authorization };
  const ended = new AbortController();
  const end = () => ended.abort();
  const timer = setTimeout(end, TIMEOUT_MS);
  signal.addEventListener("abort", end);
  try {
    const options = {
      method: "POST",
      headers,
      body: JSON.stringify(fields),
      signal: ended.signal,
      dispatcher,
    } as const;
    const response = await request(url, options);
    const answer = { status: response.statusCode, body: asFields(parseJson(await response.body.text())) };
    if (answer.status !== 429 && answer.status !== 408 && answer.status < 500) return answer;
    const seconds = asNumber(asFields(answer.body.parameters).retry_after ?? response.headers["retry-after"]);
    throw new Undelivered(statusText(answer), { afterMs: seconds && seconds > 0 ? 1000 * seconds : undefined });
  } catch (error) {
    if (error instanceof Undelivered) throw error;
    // Only the code, since a message can quote the address.
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === "ECONNREFUSED" ? "nothing listens there" : `the request failed with ${code}`;
    throw new Undelivered(ended.signal.aborted ? `no answer came in ${TIMEOUT_MS / 1000} seconds` : cause, {});
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", end);
  }
}

export const statusText = ({ status }: Answer) => `it answers ${status} ${STATUS_CODES[status] ?? ""}`.trim();

export function expectSuccess(answer: Answer): void {
  if (answer.status >= 300) throw new Undelivered(statusText(answer));
}
