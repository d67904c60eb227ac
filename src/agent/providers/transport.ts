import { EnvHttpProxyAgent, fetch } from "undici";

/** A local model can take this long to read a prompt. Node's own `fetch` would give up after five minutes. */
const SILENCE_MS = 15 * 60_000;

/** What both SDKs are given. The loop does the retrying, so that each try is logged. */
export function transportOptions(env: NodeJS.ProcessEnv) {
  const setting = (name: string) => env[name] ?? env[name.toUpperCase()] ?? "";
  const noProxy = setting("no_proxy");
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: setting("http_proxy"),
    httpsProxy: setting("https_proxy"),
    noProxy: noProxy === "*" ? noProxy : `${noProxy},localhost,127.0.0.1,[::1]`,
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
  });
  // A redirect would take the key with it.
  const send = async (url: string, init: object) => {
    const response = await fetch(url, { ...init, dispatcher, redirect: "manual" });
    if (!response.ok || !response.headers.get("content-type")?.startsWith("text/html")) return response;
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

/** The APIs refuse half a surrogate pair, which a model's own reply may hold. */
export function wellFormed<T>(body: T): T {
  const json = JSON.stringify(body);
  if (!json.includes("\\ud")) return body;
  return JSON.parse(json, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}
