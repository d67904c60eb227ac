import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { causeOf, isSystemError } from "../../sources/errors.js";
import { ExplainedError } from "../../text/explained-error.js";
import type { Protocol } from "./encode.js";
import type { Attributes } from "./span.js";

export class OtlpError extends ExplainedError {}

export interface OtlpSettings {
  url: URL;
  protocol: Protocol;
  headers: Record<string, string>;
  gzip: boolean;
  /** For one request, with its retries. */
  timeoutMs: number;
  tls: { ca?: Buffer; cert?: Buffer; key?: Buffer };
  resource: Attributes;
}

const PREFIX = "OTEL_EXPORTER_OTLP_";
const DEFAULT_TIMEOUT_MS = 10_000;

/** By the OTLP exporter's specification: a variable for traces wins over the general one, and `address` over both. */
export function otlpSettings(address: string | undefined, env: NodeJS.ProcessEnv): OtlpSettings {
  const variable = (name: string) => (env[`${PREFIX}TRACES_${name}`] ? `${PREFIX}TRACES_${name}` : PREFIX + name);
  const setting = (name: string) => env[variable(name)]?.trim() || undefined;
  const choice = <T extends string>(name: string, ...choices: [T, ...T[]]): T => {
    const chosen = choices.find((each) => each === (setting(name) ?? choices[0]));
    if (chosen) return chosen;
    throw new OtlpError(`${variable(name)} is ${setting(name)}. Set it to ${choices.join(" or ")}.`);
  };
  const file = (name: string) => {
    const path = setting(name);
    try {
      return path === undefined ? undefined : readFileSync(path);
    } catch (error) {
      throw isSystemError(error) ? new OtlpError(`cannot read ${path} (${variable(name)}): ${causeOf(error)}`) : error;
    }
  };
  const timeout = setting("TIMEOUT") ?? String(DEFAULT_TIMEOUT_MS);
  if (!/^\d{1,9}$/.test(timeout)) throw new OtlpError(`${variable("TIMEOUT")} must be a number of milliseconds`);

  const headers = [...pairsIn(env, `${PREFIX}HEADERS`), ...pairsIn(env, `${PREFIX}TRACES_HEADERS`)];
  const resource = Object.fromEntries(pairsIn(env, "OTEL_RESOURCE_ATTRIBUTES"));
  const service = env.OTEL_SERVICE_NAME || resource["service.name"] || "toolreel";
  return {
    url: endpointOf(address, env),
    protocol: choice("PROTOCOL", "http/protobuf", "http/json"),
    headers: Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value])),
    gzip: choice("COMPRESSION", "none", "gzip") === "gzip",
    // Zero means no limit.
    timeoutMs: Number(timeout) || 2 ** 31 - 1,
    tls: { ca: file("CERTIFICATE"), cert: file("CLIENT_CERTIFICATE"), key: file("CLIENT_KEY") },
    resource: { "host.name": hostname(), ...resource, "service.name": service },
  };
}

function endpointOf(address: string | undefined, env: NodeJS.ProcessEnv): URL {
  const exact = address ? undefined : env[`${PREFIX}TRACES_ENDPOINT`];
  const text = address || exact || env[`${PREFIX}ENDPOINT`];
  if (!text) throw new OtlpError(`give --otlp the collector's address, or set ${PREFIX}ENDPOINT`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new OtlpError("the collector's address must start with http:// or https://, as in http://localhost:4318");
  }
  if (url.username || url.password) throw new OtlpError(`put credentials in ${PREFIX}HEADERS, not in the address`);
  if (!exact && !url.pathname.endsWith("/v1/traces")) url.pathname = url.pathname.replace(/\/?$/, "/v1/traces");
  return url;
}

/** An error never quotes the list, which holds credentials. */
function pairsIn(env: NodeJS.ProcessEnv, variable: string): [string, string][] {
  const members = (env[variable] ?? "").split(",").filter((member) => member.trim());
  return members.map((member) => {
    const [, name, value = ""] = /^([^=\s]+)\s*=(.*)$/.exec(member.trim()) ?? [];
    try {
      if (name) return [name, decodeURIComponent(value.trim())];
    } catch {
      // Refused below.
    }
    throw new OtlpError(`${variable} must be a list such as name=value,other=value, with % escaped as %25`);
  });
}
