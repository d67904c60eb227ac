import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { loadPrices } from "../../pricing/overrides.js";
import { causeOf, isSystemError } from "../../sources/errors.js";
import { ExplainedError } from "../../text/explained-error.js";
import { createApp } from "./app.js";
import { Catalog } from "./catalog.js";
import { LiveBoard } from "./live-board.js";
import { OpenSessions } from "./session/open-sessions.js";
import { Reports } from "./session/reports.js";

const LOOPBACK = "127.0.0.1";
const USUAL_PORT = 7335;

export interface ServerOptions {
  /** Left out, the usual one, or any if that is taken. */
  port?: number;
  roots?: string[];
  /** The path of a log to open at. */
  log?: string;
  /** The id of a block in it. */
  at?: string;
}

export interface RunningServer {
  /** With the token. */
  url: string;
  origin: string;
  token: string;
  close(): Promise<void>;
}

export async function startServer({ port, roots, log, at }: ServerOptions): Promise<RunningServer> {
  const token = randomBytes(24).toString("base64url");
  const catalog = new Catalog(roots);
  const board = new LiveBoard(roots, catalog);
  const sessions = new OpenSessions();
  const reports = new Reports();
  const app = createApp({ token, catalog, board, sessions, reports, prices: loadPrices() });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await (port === undefined ? listen(server, USUAL_PORT).catch(() => listen(server, 0)) : listen(server, port));

  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const block = at ? `?${new URLSearchParams({ at })}` : "";
  return {
    url: `${origin}/?token=${token}${log ? `#/sessions/${catalog.admit(log)}${block}` : ""}`,
    origin,
    token,
    async close() {
      server.close();
      server.closeAllConnections();
      sessions.close();
      await Promise.all([catalog.history.close(), board.close(), reports.close()]);
    },
  };
}

async function listen(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const cause = error.code === "EADDRINUSE" ? "it is in use" : causeOf(error);
    throw new ExplainedError(`cannot listen on port ${port}: ${cause}. Choose another with --port.`);
  }
}
