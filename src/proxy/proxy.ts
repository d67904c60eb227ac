import { startWorker } from "../storage/threads.js";
import { ExplainedError } from "../text/explained-error.js";

export interface ProxyOptions {
  /** Each gets a port of its own, so that every port forwards to one target. Not used in a replay. */
  targets: string[];
  /** For the first target. 0 takes any that is free. */
  port: number;
  /** A recording or a HAR file to answer from. */
  replay?: string;
  /** A recording that has its header. */
  recordTo?: string;
}

export interface ProxyTally {
  requests: number;
  /** Fewer, if the recording could not always be written. */
  recorded: number;
  /** In a replay, the requests to a model that had no match. */
  misses: number;
}

export type FromProxy =
  | { type: "listening"; ports: number[]; replaysResponses: boolean }
  | { type: "warning" | "failed"; message: string }
  | ({ type: "closed" } & ProxyTally);

export interface RunningProxy {
  /** One for each target. */
  addresses: string[];
  /** Whether it answers from a recording of OpenAI's Responses API. */
  replaysResponses: boolean;
  /** Rejects if the proxy fails. */
  closed: Promise<ProxyTally>;
  /** Cuts what is still under way, and resolves once that is recorded. */
  close(): Promise<ProxyTally>;
}

/** Runs the proxy in a thread of its own, so that nothing that draws or prints can hold up the traffic. */
export function startProxy(options: ProxyOptions, warn: (message: string) => void): Promise<RunningProxy> {
  const worker = startWorker("#proxy-worker", options);
  return new Promise((started, failedToStart) => {
    const closed = new Promise<ProxyTally>((resolve, reject) => {
      worker.on("error", (error: NodeJS.ErrnoException) => {
        if (error.code !== "ERR_WORKER_OUT_OF_MEMORY" || !options.replay) return reject(error);
        reject(
          new ExplainedError(
            `${options.replay} does not fit in memory. Raise Node's --max-old-space-size, in NODE_OPTIONS.`,
          ),
        );
      });
      worker.on("message", (message: FromProxy) => {
        if (message.type === "listening") {
          const addresses = message.ports.map((port) => `http://127.0.0.1:${port}`);
          started({ addresses, replaysResponses: message.replaysResponses, closed, close });
        } else if (message.type === "closed") resolve(message);
        else if (message.type === "warning") warn(message.message);
        else reject(new ExplainedError(message.message));
      });
    }).finally(() => worker.terminate());
    const close = () => {
      worker.postMessage("close");
      return closed;
    };
    closed.catch(failedToStart);
  });
}
