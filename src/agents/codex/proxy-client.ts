import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import type { Env } from "../shared/adapter.js";
import { readSettings } from "../shared/folders.js";
import type { ProxyClient } from "../shared/proxy-client.js";
import { codexHome } from "./folders.js";

export function proxyClient(args: string[], env: Env): ProxyClient {
  const home = codexHome(env);
  const options = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const overrides = valuesOf(options, "-c", "--config").map((each) => each.split(/=(.*)/s).map((part) => part.trim()));
  const override = (key: string) => overrides.findLast(([name]) => name === key)?.[1]?.replace(/^["']|["']$/g, "");
  const layers = layersOf(home, options);
  /** A value, from the first layer that has it. */
  const setting = (pick: (config: Fields) => unknown) =>
    layers.map(({ source, config }) => ({ source, value: asText(pick(config)) })).find(({ value }) => value);

  const provider = override("model_provider") ?? setting((config) => config.model_provider)?.value ?? "openai";
  const isOwn = provider === "openai";
  const key = isOwn ? "openai_base_url" : `model_providers.${provider}.base_url`;
  const { value: configured, source = join(home, "config.toml") } =
    setting((config) =>
      isOwn ? config.openai_base_url : asFields(asFields(config.model_providers)[provider]).base_url,
    ) ?? {};

  const login =
    isOwn && !configured && !env.OPENAI_BASE_URL && !env.CODEX_API_KEY
      ? readSettings(join(home, "auth.json"), JSON.parse)
      : {};
  const usesChatGpt = login.auth_mode ? login.auth_mode === "chatgpt" : Boolean(login.tokens && !login.OPENAI_API_KEY);
  const url = usesChatGpt ? "https://chatgpt.com/backend-api/codex" : configured;
  return {
    api: "openai",
    baseUrl: url ? { url, source } : undefined,
    argsFor: (baseUrl) => ["-c", `${key}=${JSON.stringify(baseUrl)}`],
    bypass: override(key) && `-c ${key} takes Codex past the proxy. Remove it, and give it as --target`,
  };
}

/** The settings in force, the strongest first. A profile has a file of its own, or in older versions a table. */
function layersOf(home: string, options: string[]): { source: string; config: Fields }[] {
  const read = (name: string) => ({ source: join(home, name), config: readSettings(join(home, name), parseToml) });
  if (options.includes("--ignore-user-config")) return [];
  const base = read("config.toml");
  const profile = valuesOf(options, "-p", "--profile").at(-1) ?? asText(base.config.profile);
  if (!profile) return [base];
  return [read(`${profile}.config.toml`), { ...base, config: asFields(asFields(base.config.profiles)[profile]) }, base];
}

/** What a command line gives an option, as `--name value`, `--name=value` or `-nvalue`. */
function valuesOf(args: string[], short: string, long: string): string[] {
  return args.flatMap((arg, position) => {
    if (arg === short || arg === long) return args[position + 1] ?? [];
    if (arg.startsWith(`${long}=`)) return arg.slice(long.length + 1);
    return arg.startsWith(short) ? arg.slice(short.length).replace(/^=/, "") : [];
  });
}
