import type { BlockSummary } from "../../../../history/store/summary.js";
import { useLoaded } from "../../ui/hooks.js";
import type { Session } from "../use-session.js";

/** The block that the address names, or why it cannot be shown. Neither is known while it is looked for. */
export function useTarget({ source, outline }: Session, id = ""): { target?: BlockSummary; whyNone?: string } {
  const target = outline.withId(id);
  const sought = target || outline.state?.phase === "loading" ? "" : id;
  const { value: exists, error, isLoading } = useLoaded(sought, async (signal) => !sought || source.find(id, signal));
  if (!sought || isLoading || exists) return { target };
  return { whyNone: error ?? `This session has no block “${id}”.` };
}
