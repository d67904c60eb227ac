import type { LookupAddress } from "node:dns";
import type { ClientRequest, IncomingMessage } from "node:http";
import type { RequestOptions } from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { checkServerIdentity } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { bareHost } from "../../../storage/proxy-variables.js";
import { ToolError } from "../errors.js";

/**
 * How to reach a URL through a proxy. A proxy that is given a name looks it up itself, and might find a private address.
 * So with `checkedLookup` it is given only a tunnel's address, which has passed that.
 */
export async function proxyOptions(
  url: URL,
  proxy: URL,
  signal: AbortSignal,
  checkedLookup: LookupFunction | undefined,
): Promise<RequestOptions> {
  const name = bareHost(url.hostname);
  const mustPin = checkedLookup && isIP(name) === 0;
  const isTunnel = mustPin || url.protocol === "https:";
  return {
    agent: isTunnel ? new HttpsProxyAgent(proxy, { signal }) : new HttpProxyAgent(proxy, { signal }),
    hostname: mustPin ? await addressOf(url, checkedLookup, signal) : name,
    port: url.port || (url.protocol === "https:" ? 443 : 80),
    servername: isIP(name) === 0 ? name : undefined,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  };
}

/** The agent would pass a proxy's refusal on as the page's own answer, redirects and all. */
export function onRefusedTunnel(request: ClientRequest, url: URL, isPinned: boolean, fail: (error: Error) => void) {
  request.on("proxyConnect", ({ statusCode }: Pick<IncomingMessage, "statusCode">) => {
    if (statusCode === 200) return;
    const hint = statusCode === 407 ? " It wants a user name and password in its URL." : isPinned ? byName(url) : "";
    fail(new ToolError(`Could not fetch ${url}: the proxy answered ${statusCode}.${hint}`));
  });
}

function addressOf(url: URL, lookup: LookupFunction, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    lookup(url.hostname, { all: true }, (error, found) => {
      const addresses = error ? [] : (found as LookupAddress[]);
      // Whether the proxy can reach IPv6 is not known here.
      const chosen = addresses.find(({ family }) => family === 4) ?? addresses[0];
      if (chosen) return resolve(chosen.address);
      const unknown = `Could not fetch ${url}: its address cannot be looked up here, so it cannot be checked.`;
      reject(error instanceof ToolError ? error : new ToolError(unknown + byName(url)));
    });
  });
}

function byName({ hostname }: URL): string {
  return ` The proxy is given the host's name only if a rule names it: WebFetch(domain:${hostname})`;
}
