import { useRef } from "preact/hooks";
import type { BlockSummary } from "../../../history/store/summary.js";
import { callLabel, safeName } from "../../../render/presenters/table.js";
import type { Bodies } from "./bodies.js";

export const toolNameOf = ({ shownName, name }: BlockSummary) => safeName(shownName ?? name ?? "");

/** A call's tool, and its label once its body has come. Give it the call's index as its key. */
export function CallName({ call, bodies }: { call: BlockSummary; bodies: Bodies }) {
  // Only so many bodies are kept, so a long table must not go on asking.
  const label = useRef<string | undefined>(undefined);
  const body = label.current === undefined ? bodies.of(call, 0) : undefined;
  if (body?.kind === "tool_call") label.current = callLabel(body);
  return (
    <>
      <strong>{toolNameOf(call)}</strong> <code>{label.current}</code>
    </>
  );
}
