// Turns the blocks that we have printed or exported back into events.
import type { Block, Outcome } from "../../transcript/blocks.js";
import { type BlockDraft, blockEvent, type Emit } from "../../transcript/events.js";
import type { ResponseUsage } from "../../transcript/usage.js";
import { asText, type Fields } from "../../transcript/values.js";
import { CALL_STATUSES, COMMON, KINDS, OUTCOME, shaped, splitCall, USAGE } from "./shapes.js";

export const hasKnownKind = ({ kind }: Fields) => typeof kind === "string" && Object.hasOwn(KINDS, kind);

/** For a record that `hasKnownKind`. A call that has ended gives two events. */
export function emitBlock(record: Fields, emit: Emit): void {
  const block = shaped(shaped(record, COMMON), KINDS[record.kind as Block["kind"]]);
  if (block.kind !== "tool_call") {
    emit(blockEvent(block as BlockDraft));
    return;
  }
  const [start, end] = splitCall(block);
  emit(blockEvent({ ...start, status: "running" } as BlockDraft));
  // A log that never has results gives its calls an empty one, with the changes that they asked for.
  const hasEnded =
    CALL_STATUSES.includes(asText(record.status) ?? "") && block.status !== "running" && block.status !== "unanswered";
  if (!hasEnded && block.result === undefined) return;
  const outcome = shaped(hasEnded ? end : { ...end, status: "unanswered" }, OUTCOME);
  emit({ type: "result", callId: block.id as string, outcome: outcome as unknown as Outcome });
}

export function emitUsage(record: Fields, emit: Emit): void {
  emit({ type: "usage", usage: shaped(record, USAGE) as unknown as ResponseUsage });
}
