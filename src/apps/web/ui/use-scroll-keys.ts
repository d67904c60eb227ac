import { useLayoutEffect } from "preact/hooks";
import { SCROLL_KEYS } from "../place/hold.js";

/** The first that is there holds the page's content. */
const SCROLLERS = [".pane:not([inert]) :is(.rows, .timeline, .changes, .blame)", ".pane:not([inert])", "main"];

/** The document itself never scrolls, so a scrolling key that would do nothing moves the focus to what does. */
export function useScrollKeys(): void {
  useLayoutEffect(() => {
    const onKey = ({ key, shiftKey, target }: KeyboardEvent) => {
      if (!SCROLL_KEYS.has(key) || !(target as Element).matches("body, main, .bar a, .tabs a, .switch a")) return;
      const scroller = SCROLLERS.map((selector) => document.querySelector<HTMLElement>(selector)).find(Boolean);
      scroller?.focus({ preventScroll: true });
      // So that a transcript stops following. Only the real event scrolls.
      scroller?.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey }));
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
