import { useLayoutEffect } from "preact/hooks";
import { useRoute } from "../route.js";
import { rowIn } from "./hold.js";
import { recall, remember } from "./memory.js";

const CONTROLS = "a[href], button, input, select, summary, [tabindex]";

/** The `nth` control with that `sign`, in a row or outside all rows. */
interface Focus {
  row: string | undefined;
  sign: string;
  nth: number;
}

const signOf = (control: Element) =>
  control.getAttribute("href") ?? control.getAttribute("aria-label") ?? control.tagName;
const rowOf = (control: Element) => control.closest<HTMLElement>("[data-key]")?.dataset.key;

function alike(root: Element, { row, sign }: Omit<Focus, "nth">): HTMLElement[] {
  const controls = (row === undefined ? root : rowIn(root, row))?.querySelectorAll<HTMLElement>(CONTROLS) ?? [];
  return [...controls].filter((each) => signOf(each) === sign && rowOf(each) === row && !each.closest("[inert]"));
}

/**
 * Gives the focus back to the control that had it at this step of the history, once that is drawn. A control also gets it
 * back after a refresh has moved or replaced it.
 */
export function useFocusMemory(): void {
  const key = `${useRoute().step} focus`;
  useLayoutEffect(() => {
    const root = document.querySelector("main") as HTMLElement;
    let isAwaited = true;
    let last: Element | null = null;
    const note = (target: EventTarget | null) => {
      last = target instanceof Element && root.contains(target) ? target.closest(CONTROLS) : null;
      const named = last && { row: rowOf(last), sign: signOf(last) };
      remember(key, named ? { ...named, nth: alike(root, named).indexOf(last as HTMLElement) } : undefined);
    };
    const restore = (changes: MutationRecord[] = []) => {
      const hasMoved = () => changes.some(({ addedNodes }) => [...addedNodes].some((node) => node.contains(last)));
      const isLost = document.activeElement === document.body && (!last?.isConnected || hasMoved());
      const focus = isAwaited || isLost ? recall<Focus>(key) : undefined;
      const control = focus && alike(root, focus)[focus.nth];
      control?.focus({ preventScroll: true });
      if (control === document.activeElement) [last, isAwaited] = [control, false];
    };
    const stopped = new AbortController();
    const options = { signal: stopped.signal, capture: true };
    // A tap on a link does not focus it in every browser.
    for (const type of ["focusin", "click"]) root.addEventListener(type, ({ target }) => note(target), options);
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (isAwaited = false), options);
    const observer = new MutationObserver(restore);
    observer.observe(root, { subtree: true, childList: true, attributeFilter: ["inert"] });
    // A new step, such as that of a filter, starts with the focus where it is.
    if (recall(key)) restore();
    else note(document.activeElement);
    return () => {
      stopped.abort();
      observer.disconnect();
    };
  }, [key]);
}
