import { useMemo } from "preact/hooks";
import type { OverrideKey, Overrides } from "../../../view-model/items.js";
import { useKept } from "../../place/memory.js";
import type { Outline } from "../outline.js";

/** With its block's id, because a live log's blocks can get other indices when the log is read anew. */
type Fold = [key: OverrideKey, isOpen: boolean, blockId: string | undefined];

const NONE: Fold[] = [];

/** What the user has opened or closed. */
export function useFolds(outline: Outline): [Overrides, (change: (now: Overrides) => Overrides) => void] {
  const [folds, setFolds] = useKept("folds", NONE);
  const overridesOf = (kept: Fold[]): Overrides =>
    new Map(
      kept.map(([key, isOpen, id = ""]) => [
        key.replace(/^\d+/, (index) => `${outline.withId(id)?.index ?? index}`) as OverrideKey,
        isOpen,
      ]),
    );
  const change = (changed: (now: Overrides) => Overrides) =>
    setFolds((now) =>
      [...changed(overridesOf(now))].map(([key, isOpen]) => [
        key,
        isOpen,
        outline.summary(Number.parseInt(key, 10))?.id,
      ]),
    );
  return [useMemo(() => overridesOf(folds), [folds, outline, outline.version]), change];
}
