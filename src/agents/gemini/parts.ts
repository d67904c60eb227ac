import type { Image } from "../../transcript/blocks.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";

/** A Gemini API `content`: a string, a part, or a list of either. */
export function partsOf(content: unknown): Fields[] {
  return (Array.isArray(content) ? content : [content]).map((part) =>
    typeof part === "string" ? { text: part } : asFields(part),
  );
}

/** The texts of the parts that are not thoughts. */
export function textsOf(content: unknown): string[] {
  return partsOf(content).flatMap((part) => (part.thought ? [] : (asText(part.text) ?? [])));
}

export function imagesOf(parts: Fields[]): Image[] | undefined {
  const images = parts
    .map((part) => asFields(part.inlineData))
    .filter((inline) => asText(inline.mimeType)?.startsWith("image/"))
    .map((inline) => ({ mediaType: asText(inline.mimeType), data: asText(inline.data) }));
  return images.length > 0 ? images : undefined;
}

/** A tool's output without the tags that tell the model not to trust it. */
export const unwrapped = (text: string) => text.replace(/^<untrusted_context>\n(.*)\n<\/untrusted_context>\s*$/s, "$1");
