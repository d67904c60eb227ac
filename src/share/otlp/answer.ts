import { STATUS_CODES } from "node:http";
import { oneLine } from "../../text/sanitize.js";
import { truncate } from "../../text/truncate.js";
import { asFields, asText, parseJson } from "../../transcript/values.js";
import { decodeResponse, decodeStatus } from "./encode.js";

const MAX_QUOTED = 500;
/** More than is quoted, so that a credential is hidden before the cut can split it. */
const MAX_SCANNED = 8 * MAX_QUOTED;
/** A server may quote just a part of a credential, or escape some of it, so any piece of this length is hidden. */
const PIECE = 8;
const SHORTEST_CREDENTIAL = 4;

export interface Answer {
  status: number;
  contentType: string;
  body: Buffer;
}

/** Why the collector took none of a request, if so. */
export function refusalIn({ status, contentType, body }: Answer, credentials: string[]): string | undefined {
  if (status < 300)
    return contentType.includes("html") ? "it answers with a web page, so check the address" : undefined;
  const hint = status === 401 || status === 403 ? ". Check OTEL_EXPORTER_OTLP_HEADERS" : "";
  const words = quoted(reasonIn(body, contentType), credentials);
  return `it answers ${status} ${STATUS_CODES[status] ?? ""}`.trim() + hint + (words ? `. It says: ${words}` : "");
}

/** Of a request that it took: how many spans it dropped, and why. Words without a count are a warning. */
export function objectionIn({ contentType, body }: Answer, credentials: string[]): { rejected: number; words: string } {
  const { rejected, message } = decodeResponse(contentType.includes("json") ? "http/json" : "http/protobuf", body);
  return { rejected, words: quoted(message, credentials) };
}

/** OTLP asks for a `Status`, but gateways and stores answer as they like, and often with the wrong type. */
function reasonIn(body: Buffer, contentType: string): string | undefined {
  const startsAsStatus = body[0] === 0x08 || body[0] === 0x12;
  const status = startsAsStatus ? decodeStatus(body) : undefined;
  if (status) return status;
  const text = body.toString();
  if (startsAsStatus || text.includes("\0")) return undefined;
  if (contentType.includes("html")) return text.slice(0, MAX_SCANNED).replace(/<[^<>]*>/g, " ");
  const { message, error, detail } = asFields(parseJson(text));
  return [message, asFields(error).message, detail, error].map(asText).find(Boolean) ?? text;
}

function quoted(text: string | undefined, credentials: string[]): string {
  const safe = oneLine(text ?? "")
    .replace(/ +/g, " ")
    .slice(0, MAX_SCANNED);
  const characters = safe.split("");
  for (const secret of credentials.flatMap(formsOf)) {
    const length = Math.min(PIECE, secret.length);
    if (length < SHORTEST_CREDENTIAL) continue;
    for (let at = 0; at + length <= safe.length; at++) {
      if (secret.includes(safe.slice(at, at + length))) characters.fill("\0", at, at + length);
    }
  }
  // A credential may have been split at the end of what was scanned.
  const scanned = characters.slice(0, MAX_SCANNED - PIECE).join("");
  return truncate(scanned.replaceAll(/\0+/g, "[redacted]"), MAX_QUOTED);
}

function formsOf(credential: string): string[] {
  const value = credential.replace(/^(?:bearer|basic) +/i, "");
  const decoded = /^basic /i.test(credential) ? Buffer.from(value, "base64").toString().split(":") : [];
  return [value, encodeURIComponent(value.toWellFormed()), JSON.stringify(value).slice(1, -1), ...decoded];
}
