import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Item } from "../../../view-model/items.js";
import { hold, release, rowIn } from "../../place/hold.js";
import { useKept } from "../../place/memory.js";
import type { Scroller } from "../../ui/virtual-list.js";
import { nthRange } from "./marks.js";
import { nameOf } from "./rows.js";

const MARGIN = 12;

interface Jump {
  /** The row's name. */
  key: string;
  align: "start" | "auto";
  /** A match in the row to bring into view. */
  match?: { pattern: RegExp; nth: number };
  takesFocus?: boolean;
}

/** The cursor, and where the list is scrolled to. */
export function usePosition(rows: Item[], isPlaying: boolean) {
  const scroller = useRef<Scroller | null>(null);
  const [jump, setJump] = useState<Jump>();
  const [cursor, setCursor] = useKept<string | undefined>("cursor", undefined);
  // A playback is over when the page is left, and so is following it.
  const [followsEnd, setFollowsEnd] = useKept<boolean | undefined>("follows", undefined);
  const [followsPlayback, setFollowsPlayback] = useState(false);
  const isFollowing = isPlaying ? followsPlayback : !!followsEnd;
  const latestRows = useRef(rows);
  latestRows.current = rows;

  useLayoutEffect(() => {
    const list = scroller.current;
    const element = list?.scrollElement;
    if (!list || !element) return undefined;
    if (isFollowing) return followEnd(element);
    const startOf = (key: string) => list.measurementsCache[latestRows.current.findIndex((row) => nameOf(row) === key)];
    const holding = jump && hold(element, () => bringIntoView(element, jump, () => startOf(jump.key)?.start));
    return () => holding?.abort();
  }, [jump, isFollowing]);

  return {
    scroller,
    cursor,
    setCursor,
    isFollowing,
    /** The user has neither moved nor chosen whether to follow. */
    isUntouched: followsEnd === undefined && cursor === undefined,
    follow(isOn: boolean, what: "playback" | "end" = isPlaying ? "playback" : "end") {
      if (scroller.current?.scrollElement) release(scroller.current.scrollElement);
      setJump(undefined);
      setFollowsPlayback(isOn);
      setFollowsEnd(isOn && what === "end");
    },
    jumpTo(to: Jump) {
      setFollowsPlayback(false);
      setFollowsEnd(false);
      setCursor(to.key);
      setJump(to);
    },
    /** The cursor's row if it is in view, and else the first that is. */
    here(): { position: number; isCursor: boolean } {
      const { startIndex = 0, endIndex = 0 } = scroller.current?.range ?? {};
      const first = Math.max(0, startIndex - 1);
      const near = rows.slice(first, endIndex + 2).findIndex((row) => nameOf(row) === cursor);
      return { position: near < 0 ? startIndex : first + near, isCursor: near >= 0 };
    },
  };
}

function followEnd(element: HTMLElement): () => void {
  release(element);
  const toEnd = () => {
    element.scrollTop = element.scrollHeight;
  };
  const observer = new MutationObserver(toEnd);
  observer.observe(element, { subtree: true, childList: true, attributeFilter: ["style"] });
  toEnd();
  return () => observer.disconnect();
}

/** Whether the row is drawn. If not, this scrolls to where it will be. */
function bringIntoView(element: HTMLElement, jump: Jump, startOfRow: () => number | undefined): boolean {
  const row = rowIn(element, jump.key)?.firstElementChild as HTMLElement | undefined;
  if (!row) {
    element.scrollTop = startOfRow() ?? element.scrollTop;
    return false;
  }
  if (jump.takesFocus && !row.contains(document.activeElement)) row.focus({ preventScroll: true });
  const view = element.getBoundingClientRect();
  const { top, bottom } = row.getBoundingClientRect();
  const toTop = top - view.top - MARGIN;
  const range = jump.match && nthRange(jump.match.pattern, row, jump.match.nth);
  const table = range?.startContainer.parentElement?.closest("table");
  if (range && table) table.scrollLeft += range.getBoundingClientRect().left - view.left - view.width / 3;
  const match = range?.getBoundingClientRect();
  if (match && match.bottom - top > view.height - 2 * MARGIN)
    element.scrollTop += match.top - view.top - view.height / 3;
  else if (jump.align === "start" || toTop < 0) element.scrollTop += toTop;
  else element.scrollTop += Math.max(0, Math.min(toTop, bottom - view.bottom + MARGIN));
  return true;
}
