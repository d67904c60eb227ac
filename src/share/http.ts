import type { ConnectionOptions } from "node:tls";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { proxyFor } from "../storage/proxy-variables.js";

const MAX_ANSWER_BYTES = 2 ** 20;

/** Goes through the proxy that the environment names, unless the address is this machine's. */
export function dispatcherFor(url: URL, tls?: ConnectionOptions, maxResponseSize = MAX_ANSWER_BYTES): Dispatcher {
  const proxy = proxyFor(url, process.env)?.address.href;
  const limits = { maxResponseSize };
  return proxy ? new ProxyAgent({ ...limits, uri: proxy, requestTls: tls }) : new Agent({ ...limits, connect: tls });
}
