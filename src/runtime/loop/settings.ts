export const PROVIDERS = ["anthropic", "openai"] as const;
export const PROTOCOLS = ["native", "tags"] as const;
export const OPENAI_APIS = ["chat", "responses"] as const;
export const DEFAULT_MAX_TURNS = 100;

/** What a run keeps when it is resumed. */
export interface RunSettings {
  /** `openai` is also for any compatible server, such as Ollama, llama.cpp or vLLM. Default: `anthropic`. */
  provider: (typeof PROVIDERS)[number];
  /** For `openai`. Default: `responses` at OpenAI's own host, and `chat`, for chat completions, anywhere else. */
  api?: (typeof OPENAI_APIS)[number];
  /** Function calling, or tags and `<run>` blocks in the model's text. Default: `native`. */
  protocol: (typeof PROTOCOLS)[number];
  /** Required for `openai`. */
  model: string;
  /** Default: `ANTHROPIC_BASE_URL` or `OPENAI_BASE_URL`, or else the provider's own API. */
  baseUrl?: string;
  /** In tokens, for a model that the price table does not know, or a server that gives it less. */
  contextWindow?: number;
}
