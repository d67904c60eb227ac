import { useLayoutEffect, useRef } from "preact/hooks";
import { onLeave, useRoute } from "../route.js";
import { hold, rowIn } from "./hold.js";
import { recall, remember, useKeyOf } from "./memory.js";

/** By a row, because rows above it may come, go or be drawn at other heights. */
interface Place {
  top: number;
  row?: { key: string; offset: number };
}

interface PlaceOptions {
  /** Where a new step of the history starts: at the top, where the view was last left, or where its owner puts it. */
  starts: "top" | "as left" | "elsewhere";
  /** For a list that draws only some rows: how far down this one is. */
  startOf?(key: string): number | undefined;
  /** Its owner scrolls it for now. */
  isSteered?: boolean;
}

/** Whether this step of the history has been at the view before, so that `usePlace` brings its place back. */
export const useHasPlace = (name: string) => !!recall(`${useRoute().step} ${useKeyOf(name)}`);

/** Brings back where a scroller was, whenever its step of the history is come back to. */
export function usePlace(name: string, find: () => HTMLElement | null, options: PlaceOptions): void {
  const view = useKeyOf(name);
  const step = `${useRoute().step} ${view}`;
  const latest = useRef(options);
  latest.current = options;
  const isFirst = useRef(true);
  useLayoutEffect(() => {
    const scroller = find();
    if (!scroller) return undefined;
    const { starts, isSteered } = latest.current;
    const asLeft = starts === "as left" && isFirst.current ? recall<Place>(view) : undefined;
    const place = isSteered ? undefined : (recall<Place>(step) ?? asLeft);
    isFirst.current = false;
    if (!place && starts === "top") scroller.scrollTop = 0;
    let isThere = false;
    const holding = place && hold(scroller, () => (isThere = scrollTo(scroller, place, latest.current.startOf)));
    const save = () => {
      const now = holding && !holding.signal.aborted && !isThere ? place : placeIn(scroller);
      for (const key of [step, view]) remember(key, now);
    };
    const stopSaving = onLeave(save);
    return () => {
      holding?.abort();
      stopSaving();
    };
  }, [step]);
}

function placeIn(scroller: HTMLElement): Place {
  const top = scroller.scrollTop;
  const edge = scroller.getBoundingClientRect().top;
  const rows = top > 0 ? [...scroller.querySelectorAll<HTMLElement>("[data-key]")] : [];
  const row = rows.find((each) => each.getBoundingClientRect().bottom > edge);
  return { top, row: row && { key: row.dataset.key ?? "", offset: row.getBoundingClientRect().top - edge } };
}

function scrollTo(scroller: HTMLElement, { top, row }: Place, startOf: PlaceOptions["startOf"]): boolean {
  const box = row && rowIn(scroller, row.key)?.getBoundingClientRect();
  if (!box) {
    scroller.scrollTop = row && startOf ? (startOf(row.key) ?? scroller.scrollTop) : top;
    return !row && Math.abs(scroller.scrollTop - top) < 2;
  }
  // A row that still waits for its content must stay in view to get it.
  const isWhole = box.height > -row.offset;
  const wanted = scroller.scrollTop + box.top - scroller.getBoundingClientRect().top - (isWhole ? row.offset : 0);
  scroller.scrollTop = wanted;
  return isWhole && Math.abs(scroller.scrollTop - wanted) < 2;
}
