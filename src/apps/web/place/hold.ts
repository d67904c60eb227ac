/** Once all is drawn, heights still change for a moment, as images come and rows are measured. */
const SETTLE_MS = 600;

export const SCROLL_KEYS = new Set(["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", " "]);

const releases = new WeakMap<Element, () => void>();

/**
 * Holds a scroller at a place while its content comes, however long that takes, or until the user takes over.
 * `settle` scrolls there, and says whether the place is drawn. A scroller has one hold at a time.
 */
export function hold(scroller: HTMLElement, settle: () => boolean): AbortController {
  release(scroller);
  const holding = new AbortController();
  const stop = () => holding.abort();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const run = () => {
    if (settle() && !scroller.querySelector(".placeholder, .loading")) {
      timer ??= setTimeout(stop, SETTLE_MS);
    } else {
      clearTimeout(timer);
      timer = undefined;
    }
  };
  const observer = new MutationObserver(run);
  observer.observe(scroller, { subtree: true, childList: true, attributeFilter: ["style"] });
  // A place near the end may be in reach only once a panel under the scroller has grown.
  const resizes = new ResizeObserver(run);
  resizes.observe(scroller);
  const options = { signal: holding.signal, passive: true };
  for (const type of ["wheel", "touchmove", "pointerdown"]) scroller.addEventListener(type, stop, options);
  scroller.addEventListener("keydown", ({ key }) => (SCROLL_KEYS.has(key) || key === "Tab") && stop(), options);
  holding.signal.addEventListener("abort", () => {
    observer.disconnect();
    resizes.disconnect();
    clearTimeout(timer);
  });
  releases.set(scroller, stop);
  run();
  return holding;
}

export const release = (scroller: Element) => releases.get(scroller)?.();

/** Rows have `data-key`, which names each the same way every time that it is drawn. */
export const rowIn = (root: Element, key: string) => root.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
