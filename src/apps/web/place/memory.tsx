// What the views remember through Back and a reload. It lasts as long as the browser's tab.
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { leave } from "../route.js";
import { useRedraw } from "../ui/hooks.js";

const MAX_KEPT = 2000;
/** Exports on disk can share one storage. */
const STORAGE_KEY = `toolreel ${location.pathname}`;

/** In the order of their last change. Each value must survive JSON. */
const kept = new Map<string, unknown>(stored());

function stored(): [string, unknown][] {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch {
    return [];
  }
}

function store(): void {
  leave();
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...kept]));
  } catch {
    // A sandboxed preview of an export has no storage, and remembers only until it is reloaded.
  }
}

addEventListener("pagehide", store);
// A phone drops a tab in the background without a word.
document.addEventListener("visibilitychange", () => document.hidden && store());

export const recall = <Value,>(key: string) => kept.get(key) as Value | undefined;

export function remember(key: string, value: unknown): void {
  kept.delete(key);
  if (value !== undefined) kept.set(key, value);
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value as string);
}

const Scope = createContext("");

/** What is kept under this is apart from the same things elsewhere. */
export function Keeping({ name, children }: { name: string; children: ComponentChildren }) {
  return <Scope.Provider value={useKeyOf(name)}>{children}</Scope.Provider>;
}

export const useKeyOf = (name: string) => `${useContext(Scope)}/${name}`;

/** As `useState`, but it outlives the component. */
export function useKept<Value>(name: string, initial: Value): [Value, (next: Value | ((now: Value) => Value)) => void] {
  const key = useKeyOf(name);
  const redraw = useRedraw();
  const read = () => recall<Value>(key) ?? initial;
  const write = (next: Value | ((now: Value) => Value)) => {
    const value = next instanceof Function ? next(read()) : next;
    if (value === read()) return;
    remember(key, value);
    redraw();
  };
  return [read(), write];
}
