// Results in the shapes of OpenAI's two APIs, neither of which has a field for a failure.
import type { Fields } from "../../transcript/values.js";
import { type ContentPart, type ImagePart, imagesOf, partsOf, type ToolResult, textOf } from "./messages.js";

const marked = (text: string, { is_error }: ToolResult) => (is_error ? `Error: ${text}` : text);

function dataUrlOf({ source }: ImagePart): string {
  return `data:${source.media_type};base64,${source.data}`;
}

/** For chat completions. It can hold only text, so the result's images must follow in a message of the user's. */
export function toolMessage(result: ToolResult): Fields {
  const text = textOf(result.content) || (imagesOf(result.content).length > 0 ? "(the image follows)" : "");
  return { role: "tool", tool_call_id: result.tool_use_id, content: marked(text, result) };
}

export function chatPart(part: ContentPart): Fields {
  return part.type === "text" ? part : { type: "image_url", image_url: { url: dataUrlOf(part) } };
}

/** For the Responses API. */
export function functionCallOutput(result: ToolResult): Fields {
  const text = marked(textOf(result.content), result);
  const images = imagesOf(result.content);
  const output = images.length > 0 ? [...(text ? partsOf(text) : []), ...images].map(inputPart) : text;
  return { type: "function_call_output", call_id: result.tool_use_id, output };
}

export function inputPart(part: ContentPart): Fields {
  if (part.type === "text") return { type: "input_text", text: part.text };
  return { type: "input_image", image_url: dataUrlOf(part), detail: "auto" };
}
