import { wholeText } from "../text/excerpt.js";
import { stringify } from "../text/json.js";
import { oneLine } from "../text/sanitize.js";
import { type CallStatus, failedChecks, type ToolCallBlock } from "../transcript/blocks.js";
import { drawChange } from "./diff.js";
import { editPreview } from "./edit-preview.js";
import type { IndexedBlock, RenderOptions } from "./options.js";
import { indent, marked, type Paragraph, paragraph, type Span, span } from "./paragraph.js";
import { allInputFields, callLabel, displayNameOf, isLabelOnly, presenterOf } from "./presenters/table.js";
import { drawOutput, drawResult } from "./result.js";

const BULLETS: Record<CallStatus, Span> = {
  running: span("● ", "dim"),
  unanswered: span("● ", "dim"),
  ok: span("● ", "success"),
  error: span("● ", "error"),
  denied: span("● ", "warning"),
  cancelled: span("● ", "warning"),
};

type Ending = Pick<ToolCallBlock, "status" | "exitUnknown" | "inBackground" | "endedTask" | "checks">;

/** The status to colour a call by. One that is `ok` has no mark of success while its command is not known to have worked. */
export function markOf({ status, exitUnknown, inBackground, endedTask, checks }: Ending): CallStatus {
  if (status === "ok" && failedChecks({ checks }).length > 0) return "error";
  return status === "ok" && (exitUnknown || inBackground || endedTask?.exitCode) ? "unanswered" : status;
}

export function drawTitle(call: Ending, name: string, label: string): Paragraph {
  return {
    indent: 0,
    marker: BULLETS[markOf(call)],
    spans: [span(name, "strong"), span(`(${label})`)],
    overflow: "cut",
  };
}

export function drawCall(call: ToolCallBlock, options: RenderOptions, part?: IndexedBlock["part"]): Paragraph[] {
  let drawn: Paragraph[] = [];
  if (part !== "end") {
    drawn.push(drawTitle(call, displayNameOf(call), callLabel(call)));
    if (options.tools === "full" && part !== "title") drawn = drawn.concat(indent(drawInput(call), 4));
  }
  if (part !== undefined && part !== "end") return drawn;
  const edit = options.tools === "full" ? undefined : editPreview(call);
  return drawn.concat(
    edit ? [drawOutput(edit.counts, false, options), ...edit.lines] : (drawResult(call, options) ?? []),
  );
}

/** The whole input: short fields first, then what the tool's presenter draws, then the recorded changes. */
function drawInput(call: ToolCallBlock): Paragraph[] {
  const input = allInputFields(call.input);
  // What a command wrote already stands in the command.
  const changes = call.changes?.filter(({ byShell }) => !byShell) ?? [];
  const hasText = changes.some((change) => change.diff ?? change.content);
  const drawn = new Set<string>();
  const views = (isLabelOnly(input) ? [] : (presenterOf(call)?.views ?? [])).flatMap((view) => {
    if (view.fields.some((field) => drawn.has(field))) return [];
    const lines = view.render(input);
    const isReplaced = view.isEdit && (lines ? hasText : changes.length > 0);
    if (lines || isReplaced) for (const field of view.fields) drawn.add(field);
    return isReplaced ? [] : (lines ?? []);
  });

  // What the label or a change's heading already says in full is not said again.
  const said = new Set<unknown>([callLabel(call), ...changes.map(({ path }) => path)]);
  const others = Object.entries(input).filter(([name, value]) => !drawn.has(name) && !said.has(value));
  return [
    ...others.flatMap(([name, value]) => drawField(name, value)),
    ...views,
    ...changes.flatMap((change) => drawChange(change, call.status !== "running")),
  ];
}

const MAX_INLINE_JSON = 80;
const MAX_INDENTED_JSON = 100_000;

function drawField(name: string, value: unknown): Paragraph[] {
  let text = typeof value === "string" ? value : stringify(value);
  if (text !== value && text.length > MAX_INLINE_JSON && text.length < MAX_INDENTED_JSON) text = stringify(value, 2);
  const key = span(`${oneLine(name)}:`, "dim");
  const shown = wholeText(text);
  if (shown && !shown.includes("\n")) return [marked({ ...key, text: `${key.text} ` }, shown, "plain", "wrap")];
  return [
    { indent: 0, spans: [key] },
    ...(shown ? [{ ...paragraph(shown, "plain", 2), overflow: "wrap" as const }] : []),
  ];
}
