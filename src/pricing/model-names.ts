// Clouds and gateways spell a model's name in their own ways. Only what cannot make it another model is taken off.

const BEDROCK_PREFIX =
  /^(?:[a-z]+(?:-gov)?\.)?(?:anthropic|amazon|meta|mistral|cohere|openai|deepseek|qwen)\.(?=[a-z])/;
const LOCAL_SERVERS = /^(ollama|ollama_chat|lm[-_]?studio|llama[-_.]?cpp|vllm|local)\//;

/** Without Claude Code's mark for a long context. */
export function tidyName(model: string): string {
  return model
    .trim()
    .toLowerCase()
    .replace(/\[\d+[km]\]$/, "");
}

export const withoutDate = (model: string) => model.replace(/-\d{4}-?\d\d-?\d\d$/, "");

export const isLocal = (model: string) => LOCAL_SERVERS.test(tidyName(model));

/** The id as Amazon Bedrock has it, where it is one. */
export function bedrockId(model: string): string | undefined {
  const last = lastPart(model);
  return BEDROCK_PREFIX.test(last) ? last : undefined;
}

const lastPart = (model: string) => tidyName(model).split("/").at(-1) as string;

/** Without a provider's prefix or suffix. */
export function bareName(model: string): string {
  const name = lastPart(model)
    .replace(BEDROCK_PREFIX, "")
    .replace(/^(anthropic|openai|google(-[a-z]+)?):/, "")
    .replace(/@(default|latest)$/, "")
    .replace(/@(?=\d+$)/, "-")
    .replace(/-v\d+:\d+$/, "");
  return name.startsWith("claude") ? name.replace(/(?<=.{9})-v\d(?=-\d{8}$|$)/, "") : name;
}

/** The names that the model's maker may have for it, the most exact first. */
export function spellingsOf(model: string): string[] {
  const bare = bareName(model);
  const spellings = [bare, withoutDate(bare)].flatMap((name) => {
    const dashed = name.replace(/(?<=\d)\.(?=\d)/g, "-");
    return [
      name,
      dashed,
      dashed.replace(/^claude-(\d+(?:-\d\d?)?)-([a-z]+)/, "claude-$2-$1"),
      name.replace(/(?<=[a-z]-?\d)-(?=\d(-|$))/, "."),
    ];
  });
  return [...new Set(spellings)];
}

/** What all snapshots and previews of one model share. */
export function withoutSnapshot(model: string): string {
  return bareName(model).replace(
    /(-(\d{3,}|latest|thinking|customtools|preview|exp|\d{4}-\d\d-\d\d|(?<=preview-|exp-)\d\d-\d+))*[-@]?(-v\d)?$/,
    "",
  );
}
