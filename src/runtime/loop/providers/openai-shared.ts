// What OpenAI's two APIs have in common.
import { OpenAI } from "openai";
import { stringify } from "../../../text/json.js";
import { asText, isFields, parseJson } from "../../../transcript/values.js";
import type { Connection } from "./provider.js";
import { transportOptions } from "./transport.js";

/** Without `--max-tokens` the server chooses, and this much room is kept for it. */
export const USUAL_REPLY_TOKENS = 8000;

/** The SDK drops an error's body unless it is under `error`, which vLLM's and FastAPI's may not be. */
class Client extends OpenAI {
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    const wrapped = isFields(body) && body.error === undefined ? { error: body } : body;
    return super.makeStatusError(status, wrapped, message, headers);
  }
}

export function openaiClient({ baseUrl: baseURL, apiKey, env }: Connection): OpenAI {
  // The SDK insists on a key, which a local server does not.
  return new Client({ baseURL, apiKey: apiKey ?? "none", ...transportOptions(env) });
}

/** A call's arguments as they came, unless they are not JSON, which a server refuses to take back. */
export function soundArguments(original: unknown, input: unknown): string {
  const json = asText(original);
  return json && isFields(parseJson(json)) ? json : stringify(input);
}
