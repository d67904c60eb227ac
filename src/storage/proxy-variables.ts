// HTTPS_PROXY and its kin, as curl reads them. The environment may be a runtime's, and not this process's.
import { BlockList, isIP } from "node:net";
import { ExplainedError } from "../text/explained-error.js";

/** A proxy's loopback is not ours. */
const THIS_MACHINE = "localhost,127.0.0.0/8,::1";

/** The proxy for a URL, with the variable that names it. */
export function proxyFor(
  url: URL,
  env: NodeJS.ProcessEnv,
  { evenForThisMachine = false } = {},
): { address: URL; variable: string } | undefined {
  const variable = nameIn(env, `${url.protocol.slice(0, -1)}_proxy`) ?? nameIn(env, "all_proxy");
  const exceptions = `${noProxyIn(env)},${evenForThisMachine ? "" : THIS_MACHINE}`.toLowerCase().split(/[\s,]+/);
  if (!variable || exceptions.some((exception) => covers(exception, url))) return undefined;
  return { address: addressIn(env, variable), variable };
}

/** For undici's `EnvHttpProxyAgent`, which chooses for each request, also after a redirect. */
export function proxyAgentOptions(env: NodeJS.ProcessEnv) {
  const [httpProxy = "", httpsProxy = ""] = ["http_proxy", "https_proxy"].map((name) => {
    const variable = nameIn(env, name);
    return variable && addressIn(env, variable).href;
  });
  const noProxy = noProxyIn(env);
  return { httpProxy, httpsProxy, noProxy: noProxy === "*" ? noProxy : `${noProxy},localhost,127.0.0.1,[::1]` };
}

const nameIn = (env: NodeJS.ProcessEnv, lowerCase: string) =>
  [lowerCase, lowerCase.toUpperCase()].find((name) => env[name]?.trim());

const noProxyIn = (env: NodeJS.ProcessEnv) => env.no_proxy || env.NO_PROXY || "";

/** A bare `host:port` speaks plain HTTP. */
function addressIn(env: NodeJS.ProcessEnv, variable: string): URL {
  const setting = env[variable]?.trim() ?? "";
  const address = setting.includes("://") ? setting : `http://${setting}`;
  if (URL.canParse(address)) return new URL(address);
  // Its value may hold a password.
  throw new ExplainedError(`${variable} must be the address of a proxy.`);
}

/** An entry of `NO_PROXY` is `*`, a domain with all below it, an address or a range, and perhaps a port. */
function covers(exception: string, url: URL): boolean {
  if (exception === "*") return true;
  const [, entry = exception, port] = (isIP(exception) === 0 && /^(.*):(\d+)$/.exec(exception)) || [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const host = bareHost(url.hostname);
  const [wanted = "", bits] = bareHost(entry.replace(/^\*?\./, "")).split("/");
  if (isIP(host) === 0) return wanted !== "" && `.${host}`.endsWith(`.${wanted}`);
  if (isIP(host) !== isIP(wanted)) return false;

  const [family, allBits] = isIP(host) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= allBits)) return false;
  const range = new BlockList();
  range.addSubnet(wanted, Number(bits ?? allBits), family);
  return range.check(host, family);
}

/** Without an IPv6 address's brackets, or a name's final dot. */
export function bareHost(host: string): string {
  return host.replace(/^\[|\]$|\.$/g, "");
}
