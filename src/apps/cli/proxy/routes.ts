import { isOpenaiHost, OPENAI_API_VARIABLE } from "../../../agents/shared/openai-api.js";
import type { ProxyClient } from "../../../agents/shared/proxy-client.js";
import { API_NAMES, APIS, isOwnAddress, parseTarget, type Route, routeFor, routeTo } from "../../../proxy/apis.js";
import type { RunningProxy } from "../../../proxy/proxy.js";
import { ExplainedError } from "../../../text/explained-error.js";
import type { ProxyFlags } from "./flags.js";

/** A command that we do not know gets a port for each API, so that no key can reach another provider. */
export function chooseRoutes(flags: ProxyFlags, client: ProxyClient | undefined, hasCommand: boolean): Route[] {
  const { env } = process;
  const port = flags.port ?? 0;
  const named = flags.provider ?? client?.api;
  const apis = named ? [named] : API_NAMES;
  const { alternative } = client ?? {};

  if (flags.replay || flags.target) {
    const target = parseTarget(flags.target ?? "http://replay.invalid", "--target");
    if (isOwnAddress(target, port)) throw new ExplainedError("--target is the proxy's own address. Give the API's.");
    const route = routeTo(target, apis);
    if (alternative) route.variables[alternative.variable] = "";
    return [route];
  }
  const inUse = named ?? API_NAMES.find((api) => env[APIS[api].variable]) ?? "anthropic";
  const fromVariable = (variable: string) => ({ url: env[variable], source: variable });
  const routes = (hasCommand ? apis : [inUse]).map((api) => {
    const { variable, url } = APIS[api];
    return routeFor(variable, url, client?.baseUrl ?? fromVariable(variable), port);
  });
  return alternative
    ? [...routes, routeFor(alternative.variable, alternative.url, fromVariable(alternative.variable), port)]
    : routes;
}

/** `run` chooses between OpenAI's APIs by the host, which our address hides from it. */
export function hintsForRun(routes: Route[], proxy: RunningProxy, client?: ProxyClient): Record<string, string> {
  const route = routes.find(({ variables }) => APIS.openai.variable in variables);
  if (!route || client || process.env[OPENAI_API_VARIABLE]) return {};
  return proxy.replaysResponses || isOpenaiHost(route.target) ? { [OPENAI_API_VARIABLE]: "responses" } : {};
}
