import type { Emit } from "../../transcript/events.js";
import { asFieldsList, type Fields, isFields } from "../../transcript/values.js";
import { emitBlock, emitUsage, hasKnownKind } from "../shared/exported-blocks.js";
import type { LogFormat } from "../shared/format.js";
import { CALL_STATUSES, SESSION, shaped } from "../shared/shapes.js";
import { checkKnown } from "../shared/unknown-values.js";

/** A filtered file has gaps that are never filled, so blocks wait behind one only up to this size. */
const MAX_HELD_BYTES = 32 * 2 ** 20;

const isBlock = (record: Fields) => hasKnownKind(record) && typeof record.index === "number";

/** What `show --json` prints and `export` writes. A call is printed when it ends, so blocks are put in order again. */
export const blockLines: LogFormat = {
  name: "toolreel blocks",
  isPrinted: true,
  recognises: (record) => isBlock(record) && typeof record.turn === "number",
  createReader({ emit, unknown, attribute }) {
    const held = new Map<number, Fields>();
    let heldBytes = 0;
    let next = 0;
    const release = (index: number) => {
      const record = held.get(index) as Fields;
      held.delete(index);
      if (held.size === 0) heldBytes = 0;
      next = index + 1;
      attribute?.(record);
      if (isBlock(record)) emitLine(record, emit);
    };
    const releaseAll = () => [...held.keys()].sort((a, b) => a - b).forEach(release);
    return {
      read(record, size) {
        if (!isBlock(record)) unknown(record.kind ?? record.type);
        if (record.kind === "tool_call") checkKnown({ unknown }, "status", record.status, CALL_STATUSES);
        if (typeof record.index !== "number") return;
        // Two files in a row count from 0 twice.
        if (held.has(record.index)) releaseAll();
        if (record.index === 0 && held.size === 0) next = 0;
        held.set(record.index, record);
        heldBytes += size;
        while (held.has(next)) release(next);
        if (heldBytes > MAX_HELD_BYTES) releaseAll();
      },
      pause: releaseAll,
      end: releaseAll,
    };
  },
};

function emitLine({ session, usage, label: _, ...block }: Fields, emit: Emit): void {
  if (isFields(session)) emit({ type: "session", info: shaped(session, SESSION) });
  emitBlock(block, emit);
  for (const each of asFieldsList(usage)) emitUsage(each, emit);
}
