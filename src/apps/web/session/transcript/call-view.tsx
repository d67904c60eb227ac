import { markOf } from "../../../../render/call.js";
import { editPreview } from "../../../../render/edit-preview.js";
import type { Paragraph } from "../../../../render/paragraph.js";
import { callLabel, displayNameOf } from "../../../../render/presenters/table.js";
import { formatElapsed, plural } from "../../../../text/format.js";
import { isUnrecorded, type ToolCallBlock } from "../../../../transcript/blocks.js";
import { inputOf, resultOf } from "../../../view-model/drawn.js";
import { Fold } from "../../ui/fold.js";
import { Paragraphs } from "../../ui/paragraphs.js";
import { tookOf } from "../timeline.js";
import type { BlockViewProps } from "./block-view-props.js";
import { Images } from "./images.js";

const GLANCE_LINES = 12;
const CHECKBOX = /^[☐☒◐✗]/;

export function CallView({ item, body, finds, onToggle }: BlockViewProps<ToolCallBlock>) {
  const { block, part, isOpen, isSplit, isPending } = item;
  const call: ToolCallBlock = isPending ? { ...body, status: "running", progress: undefined, images: undefined } : body;
  const label = callLabel(call);
  const result = (
    <Paragraphs paragraphs={resultOf(call, isOpen)} name="result" finds={finds} class={isOpen ? "panel" : "preview"} />
  );
  if (part === "end")
    return (
      <div class="unfolded">
        {result}
        <Images images={call.images} />
      </div>
    );

  const input = inputOf(call);
  const shownInput = isOpen ? input : atAGlance(input, call);
  const calls = block.children?.filter(({ kind }) => kind === "tool_call").length;
  const edit = editPreview(call);
  const took = isPending ? null : tookOf(block);
  return (
    <>
      <Fold {...{ isOpen, onToggle }}>
        <i class={`dot ${markOf(call)}`} />
        <strong>{displayNameOf(call)}</strong>
        <code class="label">{label}</code>
        {calls !== undefined && <span class="badge">Subagent · {plural(calls, "call")}</span>}
        {call.status !== "ok" && (
          <span class={`badge ${call.status}`}>{isUnrecorded(call) ? "result unknown" : call.status}</span>
        )}
        {call.status === "ok" && markOf(call) === "error" && <span class="badge error">check failed</span>}
        {edit && <span class="badge">{edit.counts}</span>}
        {call.status === "ok" && call.exitUnknown && <span class="badge">exit unknown</span>}
        {took !== null && <span class="took">{formatElapsed(took)}</span>}
      </Fold>
      <div class="unfolded">
        <Paragraphs
          name={isOpen ? "input" : "glance"}
          finds={isOpen ? finds : undefined}
          paragraphs={shownInput}
          lines={isOpen ? undefined : GLANCE_LINES}
          class="panel"
          changedFile={call.changes?.[0]?.path ?? label}
        />
        {!isSplit && (isOpen || shownInput.length === 0) && result}
        {!isSplit && <Images images={call.images} />}
      </div>
    </>
  );
}

/** Edits and checklists say more than their results do, so they show even in a closed call. */
function atAGlance(input: Paragraph[], { status }: ToolCallBlock): Paragraph[] {
  if (status !== "ok") return [];
  const start = input.findIndex(
    ({ marker, spans }) => CHECKBOX.test(marker?.text ?? "") || /added|removed|hunk/.test(spans[0]?.style ?? ""),
  );
  return start < 0 ? [] : input.slice(start);
}
