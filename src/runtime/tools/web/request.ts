import { lookup } from "node:dns";
import type { IncomingMessage } from "node:http";
import type { LookupFunction } from "node:net";
import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { proxyFor } from "../../../storage/proxy-variables.js";
import { ToolError } from "../errors.js";
import { isPrivateAddress } from "./address.js";

export const MAX_BODY_BYTES = 5 * 2 ** 20;

const HEADERS = {
  accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, application/json;q=0.8, */*;q=0.1",
  "accept-encoding": "gzip, br",
  "user-agent": "toolreel",
};

export function privateAddressRefusal(host: string): string {
  return `${host} is a loopback or private address. Only a rule that names it allows it: WebFetch(domain:${host})`;
}

/** Checks the very addresses that are connected to, so that a name cannot answer differently a second time. */
function publicOnly(lookUp: LookupFunction): LookupFunction {
  return (host, options, callback) => {
    lookUp(host, options, (error, found, family) => {
      const addresses = error ? [] : [found].flat().map((each) => (typeof each === "string" ? each : each.address));
      const refusal = addresses.some(isPrivateAddress) ? new ToolError(privateAddressRefusal(host), "denied") : null;
      callback(error ?? refusal, found, family);
    });
  };
}

interface RequestSettings {
  mayBePrivate: boolean;
  signal: AbortSignal;
  /** For the proxy variables. */
  env: NodeJS.ProcessEnv;
  lookUp?: LookupFunction;
}

/** One GET, with no redirects followed. */
export async function request(url: URL, settings: RequestSettings): Promise<IncomingMessage> {
  const { mayBePrivate, signal, env, lookUp = lookup } = settings;
  if (!mayBePrivate && isPrivateAddress(url.hostname))
    throw new ToolError(privateAddressRefusal(url.hostname), "denied");
  const { get } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const checkedLookup = mayBePrivate ? undefined : publicOnly(lookUp);
  const proxy = httpProxyFor(url, env);
  const through = proxy && (await import("./through-proxy.js"));
  const route = through
    ? await through.proxyOptions(url, proxy, signal, checkedLookup)
    : { agent: false, lookup: checkedLookup ?? lookUp };
  return new Promise((resolve, reject) => {
    const sent = get(url, { headers: { host: url.host, ...HEADERS }, signal, ...route }, resolve).on("error", reject);
    through?.onRefusedTunnel(sent, url, !mayBePrivate, (error) => {
      reject(error);
      sent.destroy();
    });
  });
}

const DECOMPRESSORS = new Map<unknown, () => Transform>([
  ["gzip", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["deflate", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["br", () => createBrotliDecompress()],
]);

/** The limit counts unpacked bytes. */
export async function readBody(response: IncomingMessage): Promise<{ bytes: Buffer; isCut: boolean }> {
  const decompressor = DECOMPRESSORS.get(response.headers["content-encoding"]?.toLowerCase());
  const body: Readable = decompressor ? pipeline(response, decompressor(), () => {}) : response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BODY_BYTES) break;
  }
  response.destroy();
  return { bytes: Buffer.concat(chunks, Math.min(size, MAX_BODY_BYTES)), isCut: size > MAX_BODY_BYTES };
}

function httpProxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const proxy = proxyFor(url, env);
  if (!proxy || /^https?:$/.test(proxy.address.protocol)) return proxy?.address;
  throw new ToolError(`Could not fetch ${url}: ${proxy.variable} must be the address of an http or https proxy.`);
}
