import type { Tokens } from "../../transcript/usage.js";
import { asNumber, asText, type Fields } from "../../transcript/values.js";
import { tokensOf } from "../gemini/tokens.js";
import type { Writer } from "../shared/writer.js";

export type Usage = Parameters<Writer["usage"]>[0];

/** Only Google's API counts thoughts apart from the output, which its total shows. */
function counted([input, cached, output, thoughts, total]: unknown[]): Tokens {
  const isApart = (asNumber(total) ?? 0) >= [input, output, thoughts].reduce(plus, 0);
  return tokensOf({ input, cached, output, thoughts: isApart ? thoughts : 0 });
}

const plus = (sum: number, count: unknown) => sum + (asNumber(count) ?? 0);

/** A fork keeps each record's `uuid`. A server that counts nothing gives zeros. */
function usageOf({ uuid, timestamp }: Fields, model: unknown, tokens: Tokens): Usage | undefined {
  const [id, time] = [asText(uuid), asText(timestamp)];
  return Object.values(tokens).some(Boolean)
    ? { id: id ?? `qwen ${time}`, time, model: asText(model), ...tokens }
    : undefined;
}

export function usageInTelemetry(record: Fields, event: Fields): Usage | undefined {
  const counts = ["input", "cached_content", "output", "thoughts", "total"].map((name) => event[`${name}_token_count`]);
  return usageOf(record, event.model, counted(counts));
}

export function usageInReply(record: Fields, metadata: Fields): Usage | undefined {
  const counts = ["prompt", "cachedContent", "candidates", "thoughts", "total"].map(
    (name) => metadata[`${name}TokenCount`],
  );
  return usageOf(record, record.model, counted(counts));
}
