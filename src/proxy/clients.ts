import { basename, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { homeFolder } from "../storage/folders.js";
import { readTextFile } from "../storage/text-file.js";
import { asFields, asText, type Fields } from "../transcript/values.js";
import { APIS, type ApiName } from "./apis.js";

/** What it takes to send one program's traffic through the proxy. */
export interface Client {
  api: ApiName;
  /** A base URL from its own settings, which outranks the variable, or the one that its login implies. */
  baseUrl?: { url: string; source: string };
  /** A second variable that it may use, with that one's usual address. */
  alternative?: { variable: string; url: string };
  /** To put before its own arguments. */
  argsFor?(baseUrl: string): string[];
  /** To set unless the user has, while the target is the provider's own API. */
  defaults?: Record<string, string>;
  /** Why it will not use the proxy, whatever we do. */
  bypass?: string;
  /** A side effect of the proxy. */
  warning?: string;
}

type Env = NodeJS.ProcessEnv;

export function clientFor([program = "", ...args]: string[], env: Env): Client | undefined {
  const name = basename(program).replace(/\.(exe|cmd|js)$/i, "");
  if (name === "claude") return claude(args, env);
  if (name === "codex") return codex(args, env);
  // With a Google account's login it talks to another API, at an address of its own.
  if (name === "gemini")
    return {
      api: "gemini",
      alternative: { variable: "CODE_ASSIST_ENDPOINT", url: "https://cloudcode-pa.googleapis.com" },
    };
  return undefined;
}

function claude(args: string[], env: Env): Client {
  const { variable } = APIS.anthropic;
  const urlIn = (path: string) => asText(asFields(readSettings(path, JSON.parse).env)[variable]);
  const userPath = join(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"), "settings.json");
  const source = [".claude/settings.local.json", ".claude/settings.json", userPath].find(urlIn);
  const url = source && urlIn(source);
  const cloud = ["BEDROCK", "VERTEX", "FOUNDRY"]
    .map((name) => `CLAUDE_CODE_USE_${name}`)
    .find((name) => /^(1|true|yes|on)$/i.test(env[name] ?? ""));

  // A project that the user has not trusted must not choose where their key goes by way of us.
  const canOverride = source === userPath && !args.some((arg) => /^--settings(=|$)/.test(arg));
  const outranks =
    url && !canOverride
      ? `${source} sets ${variable}, which takes Claude Code past the proxy. Remove it, and give it as --target`
      : undefined;
  return {
    api: "anthropic",
    baseUrl: url && canOverride ? { url, source } : undefined,
    argsFor: (baseUrl) => (canOverride ? ["--settings", JSON.stringify({ env: { [variable]: baseUrl } })] : []),
    // A base URL makes it load all MCP tools up front.
    defaults: { ENABLE_TOOL_SEARCH: "true" },
    bypass: cloud ? `${cloud} is set, so Claude Code will not use the proxy` : outranks,
    warning:
      url || env[variable]
        ? undefined
        : "with any base URL set, Claude Code is reported to keep to a smaller context than 1M tokens",
  };
}

function codex(args: string[], env: Env): Client {
  const home = env.CODEX_HOME || join(homeFolder(env), ".codex");
  const source = join(home, "config.toml");
  const config = readSettings(source, parseToml);
  const overrides = valuesOf(args, "-c", "--config");
  const override = (key: string) =>
    overrides
      .findLast((each) => each.startsWith(`${key}=`))
      ?.slice(key.length + 1)
      .replace(/^["']|["']$/g, "");
  const profileName = valuesOf(args, "-p", "--profile").at(-1) ?? asText(config.profile);
  const profile = asFields(asFields(config.profiles)[profileName ?? ""]);
  const provider = override("model_provider") ?? asText(profile.model_provider ?? config.model_provider) ?? "openai";
  const isOwn = provider === "openai";
  const key = isOwn ? "openai_base_url" : `model_providers.${provider}.base_url`;
  const configured = asText(
    isOwn ? config.openai_base_url : asFields(asFields(config.model_providers)[provider]).base_url,
  );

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

/** What a command line gives an option, as `--name value` or `--name=value`. */
function valuesOf(args: string[], ...names: string[]): string[] {
  return args.flatMap((arg, position) => {
    if (names.includes(arg)) return args[position + 1] ?? [];
    return names.filter((name) => arg.startsWith(`${name}=`)).map((name) => arg.slice(name.length + 1));
  });
}

/** A file that cannot be read is for its own program to complain of. */
function readSettings(path: string, parse: (text: string) => unknown): Fields {
  try {
    return asFields(parse(readTextFile(path) ?? ""));
  } catch {
    return {};
  }
}
