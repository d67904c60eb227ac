import { BlockList, isIP } from "node:net";
import { ToolError } from "../errors.js";

/** A proxy's loopback is not ours. */
const THIS_MACHINE = "localhost,127.0.0.0/8,::1";

/** The proxy for a URL, by the variables as curl reads them. They are the runtime's, which need not be this process's. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const nameOf = (variable: string) => [variable, variable.toUpperCase()].find((name) => env[name]);
  const name = nameOf(`${url.protocol.slice(0, -1)}_proxy`) ?? nameOf("all_proxy");
  const setting = name && env[name]?.trim();
  const exceptions = `${env[nameOf("no_proxy") ?? ""] ?? ""},${THIS_MACHINE}`.toLowerCase().split(/[\s,]+/);
  if (!setting || exceptions.some((exception) => covers(exception, url))) return undefined;

  const address = setting.includes("://") ? setting : `http://${setting}`;
  if (URL.canParse(address) && /^https?:/i.test(address)) return new URL(address);
  // Its value may hold a password.
  throw new ToolError(`Could not fetch ${url}: ${name} must be the address of an http or https proxy.`);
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
