import { AgentError } from "../errors.js";
import type { RunSettings } from "../settings.js";
import type { Provider } from "./provider.js";

const APIS = {
  anthropic: {
    url: "https://api.anthropic.com",
    urlName: "ANTHROPIC_BASE_URL",
    keyNames: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  },
  openai: {
    url: "https://api.openai.com/v1",
    urlName: "OPENAI_BASE_URL",
    keyNames: ["OPENAI_API_KEY"],
  },
} as const;

const LOADERS = {
  messages: async () => (await import("./anthropic.js")).anthropicProvider,
  chat: async () => (await import("./chat.js")).chatProvider,
  responses: async () => (await import("./responses.js")).responsesProvider,
};

export function baseUrlOf(settings: Pick<RunSettings, "provider" | "baseUrl">, env: NodeJS.ProcessEnv): string {
  const api = APIS[settings.provider];
  return settings.baseUrl ?? (env[api.urlName] || api.url);
}

export interface ConnectOptions {
  /** Default: `ANTHROPIC_API_KEY`, `ANTHROPIC_AUTH_TOKEN` or `OPENAI_API_KEY`. */
  apiKey?: string;
  /** The most tokens in one reply. */
  maxTokens?: number;
}

/** Checks what can be checked without a request, and loads the one SDK that is needed. */
export async function connect(
  settings: RunSettings,
  options: ConnectOptions,
  env: NodeJS.ProcessEnv,
): Promise<Provider> {
  const api = APIS[settings.provider];
  const baseUrl = baseUrlOf(settings, env);
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  const urlSource = settings.baseUrl ? "--base-url" : api.urlName;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new AgentError(`${urlSource} must start with http:// or https://.`);
  if (url.username || url.password || url.search) {
    throw new AgentError(`${urlSource} cannot hold a password or a query: put the key in ${api.keyNames[0]}.`);
  }

  const keyName = api.keyNames.find((name) => !options.apiKey && env[name]) ?? api.keyNames[0];
  const apiKey = (options.apiKey ?? env[keyName])?.trim() || undefined;
  const isOwnApi = url.origin === new URL(api.url).origin;
  if (!apiKey && (isOwnApi || settings.provider === "anthropic")) {
    const otherwise = isOwnApi
      ? "use a local model with --provider openai --base-url URL"
      : "any text if the server needs none";
    throw new AgentError(`${keyName} is not set: set it to your key, or ${otherwise}.`);
  }
  if (/[^ -~]/.test(apiKey ?? "")) throw new AgentError(`${keyName} holds a character that no key has: copy it again.`);
  const createProvider = await LOADERS[settings.api ?? "messages"]();
  return createProvider({
    model: settings.model,
    api: settings.api,
    baseUrl,
    apiKey,
    keyName,
    maxTokens: options.maxTokens,
    env,
  });
}
