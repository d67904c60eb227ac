// The thread that passes the traffic.

import { once } from "node:events";
import { stat } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { setImmediate } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { readExchanges } from "../agents/recording/read-exchanges.js";
import { sizeLimit } from "../storage/heap.js";
import { ExplainedError } from "../text/explained-error.js";
import { forwarder } from "./forward.js";
import type { FromProxy, ProxyOptions } from "./proxy.js";
import { Tap } from "./recorder/tap.js";
import { replayer } from "./replay/replayer.js";
import { listen, type Responder } from "./server.js";

const parent = parentPort as MessagePort;
const tell = (message: FromProxy) => parent.postMessage(message);
const tally = { requests: 0, misses: 0 };

/** A replay holds its whole recording, but changes and writes none of it. */
const REPLAY_LIMIT = sizeLimit(Number.POSITIVE_INFINITY, 4);
let replaysResponses = false;
let lastWarning: string | undefined;
function warn(message: string): void {
  if (message !== lastWarning) tell({ type: "warning", message });
  lastWarning = message;
}

async function replayFrom(path: string): Promise<Responder> {
  const checkSize = (bytes: number, how: string) => {
    if (bytes <= REPLAY_LIMIT.bytes) return;
    throw new ExplainedError(
      `${path} ${how} over ${REPLAY_LIMIT.text}, too large to replay. Raise that in NODE_OPTIONS.`,
    );
  };
  // A file that cannot be looked at is for the reader to explain.
  checkSize((await stat(path).catch(() => ({ size: 0 }))).size, "is");
  const traffic = await readExchanges(path, warn, (bytes) => checkSize(bytes, "unpacks to"));
  replaysResponses = traffic.exchanges.some(({ request }) => /\/responses(\?|$)/.test(request.url));
  if (traffic.info.note) warn(`${path}: ${traffic.info.note}`);
  return replayer(traffic, (problem, isModelCall) => {
    if (!isModelCall) return;
    tally.misses++;
    warn(problem);
  });
}

async function serve({ targets, port, replay, recordTo }: ProxyOptions): Promise<void> {
  const [tap, ...responders] = await Promise.all([
    recordTo ? Tap.start({ path: recordTo }, warn) : undefined,
    ...(replay ? [replayFrom(replay)] : targets.map((target) => forwarder(new URL(target), warn))),
  ]);
  const onRequest = () => void tally.requests++;
  const servers = await Promise.all(
    responders.map((responder, position) =>
      listen({ port: position === 0 ? port : 0, responder, tap, onRequest, warn }),
    ),
  );
  // From here on, a fault in one exchange must not end the others.
  process.on("uncaughtException", (error) => warn(`an exchange failed: ${error.message}`));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  tell({ type: "listening", ports, replaysResponses });

  await once(parent, "message");
  for (const server of servers) server.close().closeAllConnections();
  await Promise.all(servers.map((server) => once(server, "close")));
  // The responses learn that they are closed a moment after their server.
  await setImmediate();
  await setImmediate();
  await tap?.close();
  tell({ type: "closed", ...tally, recorded: tap?.recorded ?? 0 });
}

serve(workerData as ProxyOptions).catch((error) => {
  if (!(error instanceof ExplainedError)) throw error;
  tell({ type: "failed", message: error.message });
});
