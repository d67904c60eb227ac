import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { proxyFor } from "../storage/proxy-variables.js";
import { endToEnd, pairsOf } from "./headers.js";
import type { Relay } from "./relay.js";
import type { Responder } from "./server.js";

/** An idle connection is dropped before the server is likely to drop it under a request. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 30_000, noDelay: true };
const MAX_HEADER_BYTES = 2 ** 20;

/** Sends every request to one target, and its response back, as they come and unchanged. */
export async function forwarder(target: URL, warn: (message: string) => void): Promise<Responder> {
  const { request: send } = target.protocol === "https:" ? https : http;
  const agent = await agentFor(target);
  const prefix = target.pathname.replace(/\/$/, "");
  const basic = target.username && `${decodeURIComponent(target.username)}:${decodeURIComponent(target.password)}`;

  function pathFor(requested: string): string {
    // OpenAI's base URLs end in /v1, and the others' paths start with it.
    const path = (prefix.endsWith("/v1") && requested.startsWith("/v1/") ? prefix.slice(0, -3) : prefix) + requested;
    return target.search ? `${path}${path.includes("?") ? "&" : "?"}${target.search.slice(1)}` : path;
  }

  function respond(request: IncomingMessage, relay: Relay): void {
    const headers = endToEnd(pairsOf(request.rawHeaders)).map(([name, value]) => [
      name,
      /^host$/i.test(name) ? target.host : value,
    ]);
    if (request.headers["transfer-encoding"]) headers.push(["Transfer-Encoding", "chunked"]);
    if (basic && !request.headers.authorization)
      headers.push(["Authorization", `Basic ${Buffer.from(basic).toString("base64")}`]);
    const upstream = send({
      agent,
      host: target.hostname.replace(/^\[|\]$/g, ""),
      port: target.port,
      method: request.method,
      path: pathFor(request.url ?? "/"),
      headers: headers.flat(),
      maxHeaderSize: MAX_HEADER_BYTES,
    });

    let answer: IncomingMessage | undefined;
    upstream.on("response", (incoming) => {
      answer = incoming;
      relay.head(incoming.statusCode ?? 502, incoming.statusMessage, endToEnd(pairsOf(incoming.rawHeaders)));
      incoming.on("data", (bytes: Buffer) => relay.write(bytes) || incoming.pause());
      relay.response.on("drain", () => incoming.resume());
      incoming.on("end", () => relay.end(pairsOf(incoming.rawTrailers)));
      incoming.on("error", () => relay.cut("the server hung up"));
    });
    upstream.on("error", (error: NodeJS.ErrnoException) => {
      request.unpipe(upstream).resume();
      if (answer || relay.response.destroyed) return;
      const cause = `cannot reach ${target.origin}: ${error.message || error.code}`;
      warn(cause);
      relay.fail(502, cause);
    });
    relay.response.on("close", () => {
      if (!answer?.complete || !upstream.writableEnded) upstream.destroy();
    });
    request.pipe(upstream);
  }

  return { urlOf: (requested) => target.origin + pathFor(requested), respond };
}

async function agentFor(target: URL): Promise<http.Agent> {
  const isSecure = target.protocol === "https:";
  const url = proxyFor(target, process.env, { evenForThisMachine: true })?.address;
  if (!url) return new (isSecure ? https : http).Agent(AGENT_OPTIONS);
  return isSecure
    ? new (await import("https-proxy-agent")).HttpsProxyAgent(url, AGENT_OPTIONS)
    : new (await import("http-proxy-agent")).HttpProxyAgent(url, AGENT_OPTIONS);
}
