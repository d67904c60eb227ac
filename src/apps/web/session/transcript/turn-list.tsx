import { useEffect, useMemo, useRef } from "preact/hooks";
import type { TurnSummary } from "../../../../history/store/summary.js";
import { plural } from "../../../../text/format.js";
import { type Scroller, VirtualList } from "../../ui/virtual-list.js";
import type { Outline } from "../outline.js";

interface TurnListProps {
  outline: Outline;
  /** The number of the turn in view. */
  current: number;
  onPick(turn: TurnSummary): void;
}

export function TurnList({ outline, current, onPick }: TurnListProps) {
  const scroller = useRef<Scroller | null>(null);
  const turns = useMemo(() => outline.turns.filter(({ blocks }) => blocks.length > 0), [outline, outline.version]);
  useEffect(() => {
    scroller.current?.scrollToIndex(
      Math.max(
        0,
        turns.findIndex(({ number }) => number === current),
      ),
    );
  }, [current]);
  return (
    <VirtualList
      class="turns"
      label="Turns"
      rows={turns}
      keyOf={({ number }) => number}
      nameOf={({ number }) => `turn ${number}`}
      steered="always"
      rowHeight={56}
      scroller={scroller}
    >
      {(turn) => (
        <button type="button" class="turn" aria-current={turn.number === current} onClick={() => onPick(turn)}>
          <span class="number">{turn.number}</span>
          <span class="title">{turn.title || "No prompt"}</span>
          <span class="counts">
            {turn.calls > 0 && <span>{plural(turn.calls, "call")}</span>}
            {turn.failures > 0 && <span class="error">{turn.failures} failed</span>}
            {turn.rewoundAt !== undefined && <span>rewound</span>}
          </span>
        </button>
      )}
    </VirtualList>
  );
}
