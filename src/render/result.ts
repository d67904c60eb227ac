import { formatBytes } from "../text/format.js";
import { allLines, previewLines } from "../text/lines.js";
import { oneLine } from "../text/sanitize.js";
import { type Image, isFailure, type ToolCallBlock, type ToolResultBlock } from "../transcript/blocks.js";
import { indent, type Line, marked, span } from "./line.js";
import type { RenderOptions } from "./options.js";

const SUCCESS = span("└ ", "dim");
const FAILURE = span("✗ ", "error");

/** Text that hangs under the line before it: all of it at the `full` level, and else its start. */
export function outputLines(text: string, failed: boolean, { tools }: RenderOptions): Line[] {
  const isFull = tools === "full";
  const texts = isFull ? allLines(text) : previewLines(text);
  if (texts.length === 0) texts.push("(no output)");
  return indent(marked(failed ? FAILURE : SUCCESS, texts, failed ? "error" : "dim", isFull ? undefined : "cut"), 2);
}

export function imagePlaceholder({ mediaType, data }: Image): string {
  const facts = [mediaType && oneLine(mediaType).replace("image/", ""), data && formatBytes(data.length * 0.75)];
  return facts.some(Boolean) ? `[Image: ${facts.filter(Boolean).join(", ")}]` : "[Image]";
}

/** A call's result, or its progress while it has none. */
export function resultLines(call: ToolCallBlock | ToolResultBlock, options: RenderOptions): Line[] {
  if (call.kind === "tool_call" && (call.status === "running" || call.status === "unanswered")) {
    return call.progress ? outputLines(call.progress, false, options) : [];
  }
  if (call.answers?.length) {
    const answers = call.answers.map(({ question, answer }) => `${oneLine(question)} → ${oneLine(answer)}`);
    return indent(marked(SUCCESS, answers, "plain", "wrap"), 2);
  }
  return outputLines(resultText(call, options), isFailure(call.status), options);
}

function resultText(call: ToolCallBlock | ToolResultBlock, options: RenderOptions): string {
  let text = call.output ?? call.result ?? "";
  if (call.images) text = [...call.images.map(imagePlaceholder), text].join("\n");
  if (call.truncated && options.tools === "full") text += "\n[The rest was saved to a file that is not with this log]";
  if (call.exitCode) text = `Exit code ${call.exitCode}\n${text}`;
  if (call.status !== "denied" && call.status !== "cancelled") return text;
  const verdict = call.status === "denied" ? "Denied" : "Cancelled";
  return /\S/.test(text) ? `${verdict}: ${text.trimStart()}` : verdict;
}
