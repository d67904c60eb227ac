import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { ExplainedError } from "../text/explained-error.js";
import { apiError } from "./api-error.js";
import { endToEnd, pairsOf } from "./headers.js";
import type { Tap } from "./recorder/tap.js";
import { Relay } from "./relay.js";

const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Where responses come from: a server, or a recording. */
export interface Responder {
  /** The address to record for a request to this path. */
  urlOf(path: string): string;
  respond(request: IncomingMessage, relay: Relay): void;
}

export interface ServerOptions {
  port: number;
  responder: Responder;
  tap: Tap | undefined;
  onRequest(): void;
  warn(message: string): void;
}

/** Listens on loopback. */
export async function listen({ port, responder, tap, onRequest, warn }: ServerOptions): Promise<Server> {
  // An agent can be silent for as long as it likes, and its connection must not close just as it speaks again.
  const limits = { requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 2 ** 20 };
  const server = createServer(limits, (request, response) => {
    const refusal = refusalOf(request);
    if (refusal) {
      warn(`refused a request: ${refusal}`);
      new Relay(response, undefined).fail(403, refusal);
      return;
    }
    onRequest();
    const { method = "GET", url = "/" } = request;
    const copy = tap?.begin(method, responder.urlOf(url), endToEnd(pairsOf(request.rawHeaders)));
    const relay = new Relay(response, copy);
    try {
      responder.respond(request, relay);
    } catch (error) {
      relay.fail(400, `cannot pass the request on: ${(error as Error).message}`);
    }
    if (copy) request.on("data", (bytes: Buffer) => copy.send(bytes)).on("end", () => copy.sent());
  });
  server.on("upgrade", (request, socket) => refuse(request, socket, 426, "WebSockets cannot be recorded; use HTTP"));
  server.on("connect", (request, socket) => refuse(request, socket, 403, "this is a base URL, and no HTTP proxy"));
  try {
    await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new ExplainedError(
      `cannot listen on port ${port}: ${code === "EADDRINUSE" ? "it is in use" : message}. Choose another with --port.`,
    );
  }
  return server;
}

/** A web page can reach loopback too, also under a name of its own that resolves to it. */
function refusalOf({ headers, url = "" }: IncomingMessage): string | undefined {
  if (!OWN_HOST.test(headers.host ?? "")) return "its Host is not this machine";
  if (headers.origin !== undefined || (headers["sec-fetch-site"] ?? "none") !== "none")
    return "it came from a web page";
  return url.startsWith("/") ? undefined : "this is a base URL, and no HTTP proxy";
}

function refuse(request: IncomingMessage, socket: Duplex, status: number, cause: string): void {
  const { headers, body } = apiError(request.url ?? "", status, cause);
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    "connection: close",
    ...headers.map((pair) => pair.join(": ")),
  ];
  socket
    .on("error", () => {})
    .resume()
    .end(`${lines.join("\r\n")}\r\n\r\n${body}`);
}
