import { formatCount, formatDuration, plural } from "../text/format.js";
import { allLines, previewLines } from "../text/lines.js";
import { oneLine } from "../text/sanitize.js";
import { callLines, titleLine, toolName } from "./call.js";
import { type Line, marked, type Style, span } from "./line.js";
import type { DisplayBlock, IndexedBlock, RenderOptions } from "./options.js";
import { imagePlaceholder, outputLines, resultLines } from "./result.js";

export type Renderer<B> = (block: B, options: RenderOptions, part: IndexedBlock["part"]) => Line[];

const USER = span("❯ ", "user");
const ASSISTANT = span("● ");

function aside(texts: string[], style: Style = "dim"): Line[] {
  return marked(span(style === "error" ? "✗ " : "✱ ", style), texts, style, "wrap");
}

/** How each kind of block is drawn. */
export const RENDERERS: { [B in DisplayBlock as B["kind"]]: Renderer<B> } = {
  prompt: ({ text, images = [] }) =>
    marked(USER, [...allLines(text), ...images.map(imagePlaceholder)], "strong", "wrap"),
  command: ({ text }) => marked(USER, allLines(text), "strong", "wrap"),
  command_output: ({ text, failed }, options) => outputLines(text, failed === true, options),
  text: ({ text }) => marked(ASSISTANT, allLines(text), "plain", "wrap"),
  thinking: ({ text }, { thinking }) => aside(thinking ? ["Thinking…", ...allLines(text)] : ["Thinking…"]),
  brief: ({ text }) => aside(["Brief", ...allLines(text)]),
  context: ({ source, text }) => aside([`Context (${oneLine(source)})`, ...allLines(text)]),

  tool_call: callLines,
  tool_result: (result, options) => [
    titleLine(result.status, "Result", `no call ${toolName(result.callId)} in this log`),
    ...resultLines(result, options),
  ],
  tool_summary: ({ toolCounts, total, failed }) => {
    const counts = Object.entries(toolCounts).map(([name, count]) => `${toolName(name)} ${count}x`);
    const used = span(`[used ${total} ${total === 1 ? "tool" : "tools"}: ${counts.join(", ")}]`, "dim");
    return [{ indent: 2, spans: failed ? [used, span(` ✗ ${failed} failed`, "error")] : [used] }];
  },
  subagent: ({ title }) => aside([`Subagent: ${oneLine(title)}`]),

  notice: ({ level, text, detail }, options) => [
    ...aside(allLines(text), level === "info" ? "dim" : level),
    ...(detail ? outputLines(detail, false, options) : []),
  ],
  api_error: ({ text }, { tools }) => aside(tools === "full" ? allLines(text) : previewLines(text), "error"),
  interrupt: () => aside(["Interrupted by the user"], "warning"),
  compaction: ({ partial, trigger, tokensBefore }) => {
    const facts = [trigger && oneLine(trigger), tokensBefore && `at ${plural(tokensBefore, "token")}`].filter(Boolean);
    const what = partial ? "Old tool results compacted" : "Conversation compacted";
    return aside([facts.length > 0 ? `${what} (${facts.join(", ")})` : what]);
  },
  rewind: ({ targetTurn }) =>
    aside(
      [targetTurn ? `Rewound to before turn ${formatCount(targetTurn)}` : "Rewound to an earlier point"],
      "warning",
    ),
  turn_end: ({ durationMs }) => aside([`Crunched for ${formatDuration(durationMs)}`]),
};
