import { failureLines } from "../shell/checks/failure-lines.js";
import { linesOf } from "../shell/checks/signs.js";
import { preview, wholeText } from "../text/excerpt.js";
import { oneLine } from "../text/sanitize.js";
import { ELLIPSIS } from "../text/truncate.js";
import {
  failedChecks,
  hasFailed,
  type Image,
  type Outcome,
  type ToolCallBlock,
  type ToolResultBlock,
} from "../transcript/blocks.js";
import type { RenderOptions } from "./options.js";
import { marked, type Paragraph, span } from "./paragraph.js";
import { inputFields, isLabelOnly, presenterOf } from "./presenters/table.js";

const SUCCESS = span("└ ", "dim");
const UNKNOWN = span("? ", "dim");
const FAILURE = span("✗ ", "error");

const FAILED_CHECK_HEADINGS = { test: "Tests failed", lint: "A check failed", build: "The build failed" };
const PREVIEW_LINES = 5;

/** Text that hangs under the line before it: all of it at the `full` level, and else its start. */
export function drawOutput(text: string, failed: boolean, { tools }: RenderOptions): Paragraph {
  const isFull = tools === "full";
  const shown = (isFull ? wholeText(text) : preview(text)) || "(no output)";
  return marked(failed ? FAILURE : SUCCESS, shown, failed ? "error" : "dim", isFull ? "wrap" : "cut", 2);
}

export function imagePlaceholder({ mediaType }: Image): string {
  return mediaType ? `[Image: ${oneLine(mediaType).replace("image/", "")}]` : "[Image]";
}

/** A call's result, or its progress while it has none. */
export function drawResult(call: ToolCallBlock | ToolResultBlock, options: RenderOptions): Paragraph | undefined {
  if (call.kind === "tool_call" && (call.status === "running" || call.status === "unanswered")) {
    return call.progress ? drawOutput(call.progress, false, options) : undefined;
  }
  if (call.answers?.length) {
    const answers = call.answers.map(({ question, answer }) => `${oneLine(question)} → ${oneLine(answer)}`);
    return marked(SUCCESS, answers.join("\n"), "plain", "wrap", 2);
  }
  const named = options.tools === "full" ? undefined : failurePreview(call);
  if (named) return marked(FAILURE, withVerdict(call, named), "error", "cut", 2);
  const failed = hasFailed(call);
  const drawn = drawOutput(withVerdict(call, resultText(call, options)), failed, options);
  return !failed && call.exitUnknown ? { ...drawn, marker: UNKNOWN } : drawn;
}

/** In place of the start of a long output: the lines that name what failed, if any do. */
export function failurePreview(call: ToolCallBlock | ToolResultBlock): string | undefined {
  const checks = failedChecks(call);
  if (call.status !== "error" && checks.length === 0) return undefined;
  const text = call.output ?? call.result ?? "";
  const lines = linesOf(text);
  if (lines.length < PREVIEW_LINES) return undefined;
  const named = checks.length > 0 ? checks.flatMap((check) => check.lines) : failureLines(lines);
  const shown = named.slice(0, PREVIEW_LINES).map((line) => preview(line));
  return shown.length > 0 ? [...shown, ...(shown.length < lines.length ? [ELLIPSIS] : [])].join("\n") : undefined;
}

/** What the tool's presenter makes of a result, unless an export has already cut the call down to that. */
export function digestOf(call: ToolCallBlock): string | undefined {
  const presenter = call.status === "ok" ? presenterOf(call) : undefined;
  return presenter?.result && !isLabelOnly(inputFields(call.input)) ? presenter.result(call as Outcome) : undefined;
}

function resultText(call: ToolCallBlock | ToolResultBlock, options: RenderOptions): string {
  let text = call.output ?? call.result ?? "";
  if (call.kind === "tool_call" && options.tools !== "full") text = digestOf(call) ?? text;
  if (call.images) text = [...call.images.map(imagePlaceholder), text].join("\n");
  if (call.truncated && options.tools === "full") text += "\n[The rest was saved to a file that is not with this log]";
  return text;
}

function withVerdict(call: ToolCallBlock | ToolResultBlock, output: string): string {
  const [check] = failedChecks(call);
  const heading = call.exitCode
    ? `Exit code ${call.exitCode}`
    : call.status === "ok" && check && FAILED_CHECK_HEADINGS[check.kind];
  const text = heading ? `${heading}\n${output}` : output;
  if (call.status !== "denied" && call.status !== "cancelled") return text;
  const verdict = call.status === "denied" ? "Denied" : "Cancelled";
  return /\S/.test(text) ? `${verdict}: ${text.trimStart()}` : verdict;
}
