// The Messages API's shapes, which every front end speaks.

/** A model's call of a tool. Its input is checked by the tool's schema. */
export interface ToolUse {
  type?: "tool_use";
  id: string;
  name: string;
  input: unknown;
}

export type ContentPart =
  { type: "text"; text: string } | { type: "image"; source: { type: "base64"; media_type: string; data: string } };

export type ImagePart = Extract<ContentPart, { type: "image" }>;

/** What a result holds: text, or text and images. */
export type Content = string | ContentPart[];

/** The answer to one call. */
export interface ToolResult {
  type: "tool_result";
  tool_use_id: string;
  content: Content;
  /** Also for a call that was denied or cancelled. */
  is_error: boolean;
}

/** The message that answers a model's calls: one result for each, in their order. */
export interface ToolResultMessage {
  role: "user";
  content: ToolResult[];
}

export function partsOf(content: Content): ContentPart[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

export function imagesOf(content: Content): ImagePart[] {
  return partsOf(content).filter((part) => part.type === "image");
}

export function imagePart(mediaType: string, data: string): ContentPart {
  return { type: "image", source: { type: "base64", media_type: mediaType, data } };
}
