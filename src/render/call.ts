import { stringify } from "../text/json.js";
import { allLines } from "../text/lines.js";
import { oneLine } from "../text/sanitize.js";
import { truncate } from "../text/truncate.js";
import type { CallStatus, ToolCallBlock } from "../transcript/blocks.js";
import { changeLines } from "./diff.js";
import { indent, type Line, line, type Span, span } from "./line.js";
import type { IndexedBlock, RenderOptions } from "./options.js";
import { abbreviateToolInput, inputFields, presenterOf } from "./presenters/table.js";
import { resultLines } from "./result.js";

const BULLETS: Record<CallStatus, Span> = {
  running: span("● ", "dim"),
  unanswered: span("● ", "dim"),
  ok: span("● ", "success"),
  error: span("● ", "error"),
  denied: span("● ", "warning"),
  cancelled: span("● ", "warning"),
};

/** The API allows 64 characters. A log may hold anything. */
const MAX_NAME_LENGTH = 128;

export function toolName(name: string): string {
  return truncate(oneLine(name), MAX_NAME_LENGTH);
}

export function titleLine(status: CallStatus, name: string, label: string): Line {
  return { indent: 0, marker: BULLETS[status], spans: [span(name, "strong"), span(`(${label})`)], overflow: "cut" };
}

export function callLines(call: ToolCallBlock, options: RenderOptions, part?: IndexedBlock["part"]): Line[] {
  if (part === "end") return resultLines(call, options);
  const title = [titleLine(call.status, toolName(call.name), abbreviateToolInput(call.name, call.input))];
  if (part === "title") return title;
  const start = options.tools === "full" ? title.concat(indent(inputLines(call), 4)) : title;
  return part === "start" ? start : start.concat(resultLines(call, options));
}

/** The whole input: short fields first, then what the tool's presenter draws, then the recorded changes. */
function inputLines(call: ToolCallBlock): Line[] {
  const input = Array.isArray(call.input) ? { input: call.input } : inputFields(call.input);
  const changes = call.changes ?? [];
  const hasText = changes.some((change) => change.diff ?? change.content);
  const drawn = new Set<string>();
  const views = (presenterOf(call.name)?.views ?? []).flatMap((view) => {
    if (view.fields.some((field) => drawn.has(field))) return [];
    const lines = view.render(input);
    const isReplaced = view.isEdit && (lines ? hasText : changes.length > 0);
    if (lines || isReplaced) for (const field of view.fields) drawn.add(field);
    return isReplaced ? [] : (lines ?? []);
  });

  // What the label or a change's heading already says in full is not said again.
  const said = new Set<unknown>([abbreviateToolInput(call.name, call.input), ...changes.map(({ path }) => path)]);
  const others = Object.entries(input).filter(([name, value]) => !drawn.has(name) && !said.has(value));
  return [...others.flatMap(([name, value]) => fieldLines(name, value)), ...views, ...changes.flatMap(changeLines)];
}

const MAX_INLINE_JSON = 80;
const MAX_INDENTED_JSON = 100_000;

function fieldLines(name: string, value: unknown): Line[] {
  let text = typeof value === "string" ? value : stringify(value);
  if (text !== value && text.length > MAX_INLINE_JSON && text.length < MAX_INDENTED_JSON) text = stringify(value, 2);
  const texts = allLines(text);
  const key = span(`${oneLine(name)}:`, "dim");
  if (texts.length === 1) return [{ indent: 0, spans: [key, span(` ${texts[0]}`)] }];
  const body = texts.map((each) => line(each));
  return [{ indent: 0, spans: [key] }, ...indent(body, 2)];
}
