import type { ConnectionOptions } from "node:tls";
import { getProxyForUrl } from "proxy-from-env";
import { Agent, type Dispatcher, ProxyAgent } from "undici";

const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;
const MAX_ANSWER_BYTES = 2 ** 20;

/** Goes through the proxy that the environment names, unless the address is this machine's. */
export function dispatcherFor(url: URL, tls?: ConnectionOptions, maxResponseSize = MAX_ANSWER_BYTES): Dispatcher {
  const proxy = LOOPBACK.test(url.hostname) ? "" : getProxyForUrl(url.origin);
  const limits = { maxResponseSize };
  return proxy ? new ProxyAgent({ ...limits, uri: proxy, requestTls: tls }) : new Agent({ ...limits, connect: tls });
}
