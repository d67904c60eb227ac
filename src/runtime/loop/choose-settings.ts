import { dirname, resolve } from "node:path";
import { isOpenaiHost, OPENAI_API_VARIABLE } from "../../agents/shared/openai-api.js";
import { runsFolder } from "../../storage/folders.js";
import { asNumber, asText, type Fields } from "../../transcript/values.js";
import { AgentError } from "./errors.js";
import { baseUrlOf } from "./providers/connect.js";
import { OPENAI_APIS, PROTOCOLS, PROVIDERS, type RunSettings } from "./settings.js";

const DEFAULT_ANTHROPIC_MODEL = "claude-sonnet-5-5";

/** The settings that were given, then those of the run being resumed, then the defaults. */
export function chooseSettings(
  given: Partial<RunSettings> & { resume?: string },
  header: Fields,
  env: NodeJS.ProcessEnv,
): RunSettings {
  const choose = <T extends string>(name: "provider" | "protocol", choices: readonly [T, T]): T => {
    const wanted = given[name] ?? header[name] ?? choices[0];
    const choice = choices.find((each) => each === wanted);
    if (!choice) throw new AgentError(`${wanted} is not a ${name}. Choose ${choices.join(" or ")}.`);
    if ((header[name] ?? choice) === choice) return choice;
    throw new AgentError(
      `this run used --${name} ${header[name]}, and its messages fit no other. Resume it without --${name}.`,
    );
  };
  const provider = choose("provider", PROVIDERS);
  const protocol = choose("protocol", PROTOCOLS);

  const fallback = provider === "anthropic" ? env.ANTHROPIC_MODEL || DEFAULT_ANTHROPIC_MODEL : undefined;
  const model = given.model ?? asText(header.model) ?? fallback;
  if (!model) throw new AgentError("name the model with --model, as this provider has no default.");

  const baseUrl = given.baseUrl ?? asText(header.baseUrl);
  if (baseUrl !== given.baseUrl && dirname(resolve(given.resume ?? "")) !== runsFolder(env)) {
    throw new AgentError(`a log from elsewhere may not choose where your key goes. Confirm with --base-url ${baseUrl}`);
  }
  const contextWindow = given.contextWindow ?? (model === header.model ? asNumber(header.contextWindow) : undefined);
  if (provider !== "openai" && given.api) throw new AgentError("--api works only with --provider openai.");
  const api = provider === "openai" ? chooseApi(given.api, header, baseUrl, env) : undefined;
  return { provider, api, protocol, model, baseUrl, contextWindow };
}

function chooseApi(given: unknown, header: Fields, baseUrl: string | undefined, env: NodeJS.ProcessEnv) {
  // A log that names no API is from before there was a choice.
  const earlier = header.provider ? (header.api ?? "chat") : undefined;
  // The variable describes the server at OPENAI_BASE_URL, which --base-url goes past.
  const ofServer = baseUrl === undefined || baseUrl === env.OPENAI_BASE_URL ? env[OPENAI_API_VARIABLE] : undefined;
  const usual = isOpenaiHost(baseUrlOf({ provider: "openai", baseUrl }, env)) ? "responses" : "chat";
  const wanted = given ?? earlier ?? (ofServer || usual);
  const api = OPENAI_APIS.find((each) => each === wanted);
  if (api) return api;
  const source = (given ?? earlier) ? "--api" : OPENAI_API_VARIABLE;
  throw new AgentError(`${source} must be ${OPENAI_APIS.join(" or ")}, not ${wanted}.`);
}
