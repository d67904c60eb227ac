import { ExplainedError } from "../text/explained-error.js";

export const APIS = {
  anthropic: { variable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY", url: "https://api.anthropic.com" },
  openai: { variable: "OPENAI_BASE_URL", keyVariable: "OPENAI_API_KEY", url: "https://api.openai.com/v1" },
  gemini: {
    variable: "GOOGLE_GEMINI_BASE_URL",
    keyVariable: "GEMINI_API_KEY",
    url: "https://generativelanguage.googleapis.com",
  },
} as const;

export type ApiName = keyof typeof APIS;
export const API_NAMES = Object.keys(APIS) as ApiName[];

/** One of the proxy's ports, and what points a client at it. */
export interface Route {
  target: string;
  /** Each variable, with what follows the proxy's address in it. */
  variables: Record<string, string>;
}

export function parseTarget(text: string, source: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new ExplainedError(`${source} must be an address that starts with http:// or https://.`);
}

export function isOwnAddress({ hostname, port }: URL, ownPort: number): boolean {
  return /^(127\.[\d.]+|localhost|0\.0\.0\.0|\[::1?\])$/.test(hostname) && Number(port || 80) === ownPort;
}

/** The route to a client's current base URL, or else to the `usual` one. `source` names its setting in an error. */
export function routeFor(
  variable: string,
  usual: string,
  current: { url?: string; source: string },
  ownPort: number,
): Route {
  const given = current.url ? parseTarget(current.url, current.source) : undefined;
  // The line that we gave the user to paste may be why it is set.
  const target = given && !isOwnAddress(given, ownPort) ? given : new URL(usual);
  return { target: target.href, variables: { [variable]: /\/v1\/?$/.test(target.pathname) ? "/v1" : "" } };
}

/** The route for a target that the user named, which may be of any API unless they said which. */
export function routeTo(target: URL, apis: ApiName[]): Route {
  const suffixFor = (api: ApiName) => (api === "openai" && /^\/$|\/v1\/?$/.test(target.pathname) ? "/v1" : "");
  const known = apis.filter((api) => new URL(APIS[api].url).host === target.host);
  return {
    target: target.href,
    variables: Object.fromEntries((known.length > 0 ? known : apis).map((api) => [APIS[api].variable, suffixFor(api)])),
  };
}

export function variablesOf(routes: Route[], addresses: string[]): Record<string, string> {
  return Object.fromEntries(
    routes.flatMap(({ variables }, position) =>
      Object.entries(variables).map(([name, suffix]) => [name, `${addresses[position]}${suffix}`]),
    ),
  );
}
