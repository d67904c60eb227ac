import type { IncomingMessage } from "node:http";
import { decodeBody } from "../../agents/recording/compression.js";
import { REDACTED } from "../../agents/recording/credentials.js";
import type { Headers } from "../../agents/recording/exchange.js";
import type { Exchange, RecordedTraffic } from "../../agents/recording/read-exchanges.js";
import { hasTooManyValues, tooManyValues } from "../../storage/heap.js";
import { parseJson } from "../../transcript/values.js";
import { BODY_LIMIT } from "../body-limit.js";
import { endToEnd } from "../headers.js";
import { CLIENT_HUNG_UP, type Relay } from "../relay.js";
import type { Responder } from "../server.js";
import { Matcher, type Miss } from "./matcher.js";

/** Bodies are stored unpacked. And a replay contacts nobody, so it sends its client to nobody either. */
const NO_LONGER_TRUE = /^(content-(encoding|length|md5|digest)|trailer|alt-svc|location)$/i;

/** Answers from a recording, at once, and opens no connection. */
export function replayer(traffic: RecordedTraffic, onMiss: (problem: string, isModelCall: boolean) => void): Responder {
  const matcher = new Matcher(traffic, process.cwd());

  async function answer(request: IncomingMessage, relay: Relay): Promise<void> {
    const body = await bodyOf(request);
    const { method = "", url = "" } = request;
    const match = "problem" in body ? body : matcher.match({ method, url, headers: [], json: body.json });
    if ("exchange" in match) return play(match.exchange, relay);
    onMiss(match.problem, match.isModelCall);
    relay.fail(match.isModelCall ? 400 : 404, match.problem, [["x-should-retry", "false"]]);
  }

  return {
    urlOf: (path) => `http://replay.invalid${path}`,
    respond: (request, relay) => void answer(request, relay).catch((error) => relay.cut(error.message)),
  };
}

/** A body past the limit is read to its end all the same, so that its sender gets to the answer. */
async function bodyOf(request: IncomingMessage): Promise<{ json: unknown } | Miss> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of request as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size <= BODY_LIMIT.bytes) pieces.push(piece);
  }
  const sent = Buffer.concat(pieces);
  const unpacked = decodeBody(sent, request.headers["content-encoding"]);
  const bytes = unpacked ?? sent;
  const refusal = (why: string) => ({
    problem: `the request's body ${why}, so it cannot be matched.`,
    isModelCall: true,
  });
  if (Math.max(size, bytes.length) > BODY_LIMIT.bytes) return refusal(`is over ${BODY_LIMIT.text}`);
  const text = bytes.toString();
  if (hasTooManyValues(text)) return refusal(tooManyValues());
  const json = parseJson(text);
  const isStillPacked = !unpacked && sent.length > 0 && json === undefined;
  return isStillPacked ? refusal(`is damaged, or unpacks to over ${BODY_LIMIT.text}`) : { json };
}

async function play({ head, chunks, cut }: Exchange, relay: Relay): Promise<void> {
  if (head) relay.head(head.status, undefined, sendable(head.headers));
  for (const { data } of head ? chunks : []) relay.write(Buffer.from(data));
  // Some clients hang up as soon as they have the last event.
  if (head && (!cut || cut === CLIENT_HUNG_UP)) await relay.end();
  else relay.cut(cut ?? "there was no response");
}

/** A HAR file can have what HTTP/1.1 cannot carry, such as `:status`. */
function sendable(headers: Headers): Headers {
  const isValid = (name: string, value: string) => /^[\w-]+$/.test(name) && /^[\t -~]*$/.test(value);
  return endToEnd(headers).filter(
    ([name, value]) => isValid(name, value) && !NO_LONGER_TRUE.test(name) && value !== REDACTED,
  );
}
