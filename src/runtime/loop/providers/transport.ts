import { EnvHttpProxyAgent, fetch, Response } from "undici";
import { sizeLimit } from "../../../storage/heap.js";
import { proxyAgentOptions } from "../../../storage/proxy-variables.js";

/** A local model can take this long to read a prompt. Node's own `fetch` would give up after five minutes. */
const SILENCE_MS = 15 * 60_000;
const REPLY_LIMIT = sizeLimit(64);
export const REPLY_TOO_LONG = "REPLY_TOO_LONG";

/** What both SDKs are given. The loop does the retrying, so that each try is logged. */
export function transportOptions(env: NodeJS.ProcessEnv) {
  const dispatcher = new EnvHttpProxyAgent({
    ...proxyAgentOptions(env),
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
  });
  // A redirect would take the key with it.
  const send = async (url: string, init: object) => {
    const response = await fetch(url, { ...init, dispatcher, redirect: "manual" });
    if (!response.ok || !response.headers.get("content-type")?.startsWith("text/html")) return bounded(response);
    await response.body?.cancel();
    throw Object.assign(new Error("it answers with a web page, so check --base-url"), { code: "NOT_AN_API" });
  };
  return {
    fetch: send as unknown as typeof globalThis.fetch,
    maxRetries: 0,
    timeout: SILENCE_MS,
    logLevel: "off" as const,
  };
}

/** A local model with no limit on its tokens can repeat itself for ever. */
function bounded(response: Response): Response {
  if (!response.body) return response;
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, stream) {
      size += bytes.length;
      if (size <= REPLY_LIMIT.bytes) return stream.enqueue(bytes);
      throw Object.assign(new Error(`the reply is over ${REPLY_LIMIT.text}; set --max-tokens`), {
        code: REPLY_TOO_LONG,
      });
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}

/** The APIs refuse half a surrogate pair, which a model's own reply may hold. */
export function wellFormed<T>(body: T): T {
  const json = JSON.stringify(body);
  if (!json.includes("\\ud")) return body;
  return JSON.parse(json, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}
