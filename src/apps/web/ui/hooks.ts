import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Loaded<Value> {
  /** The latest, which stays while the next one loads. */
  value?: Value;
  error?: string;
  isLoading: boolean;
}

export interface LoadOptions<Value> {
  delayMs?: number;
  /** Load again this long after each answer, while the page can be seen. */
  refreshMs?: number;
  /** Earlier answers by their keys. One is shown while it is asked for again, so that going back is instant. */
  cache?: Map<string, Value>;
}

/** A slow refresh, such as a search of a long log, waits this many times as long as it took. */
const REST_FACTOR = 4;
const MAX_CACHED = 30;

/** Loads whenever `key` changes. */
export function useLoaded<Value>(
  key: string,
  load: (signal: AbortSignal) => Promise<Value>,
  { delayMs = 0, refreshMs, cache }: LoadOptions<Value> = {},
): Loaded<Value> {
  const [state, setState] = useState<{ key?: string; value?: Value; error?: string }>({});
  useEffect(() => {
    const stopper = new AbortController();
    const { signal } = stopper;
    const run = async (isRefresh: boolean) => {
      if (isRefresh && document.hidden)
        return document.addEventListener("visibilitychange", () => run(true), { once: true, signal });
      const started = performance.now();
      const outcome = await load(signal).then(
        (value) => ({ value, error: undefined }),
        (error: Error) => ({ error: error.message }),
      );
      if (signal.aborted) return;
      if (cache && "value" in outcome) {
        cache.delete(key);
        cache.set(key, outcome.value);
        if (cache.size > MAX_CACHED) cache.delete(cache.keys().next().value as string);
      }
      setState((before) => ({ value: before.key === key ? before.value : cache?.get(key), ...outcome, key }));
      const restMs = isRefresh ? REST_FACTOR * (performance.now() - started) : 0;
      if (refreshMs) timer = setTimeout(run, Math.max(refreshMs, restMs), true);
    };
    let timer = setTimeout(run, delayMs, false);
    return () => {
      stopper.abort();
      clearTimeout(timer);
    };
  }, [key, refreshMs]);
  if (state.key !== key && cache?.has(key)) return { value: cache.get(key), isLoading: false };
  return { value: state.value, error: state.error, isLoading: state.key !== key };
}

/** Single keys, except where the focused control has its own use for them. */
export function useKeys(bindings: Record<string, () => void>): void {
  const latest = useRef(bindings);
  latest.current = bindings;
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const action = latest.current[event.key];
      const owners = `input, select, dialog${event.key === " " || event.key === "Enter" ? ", button, a, summary" : ""}`;
      if (!action || event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest(owners))
        return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

export function useRedraw(): () => void {
  const [, setCount] = useState(0);
  return useRef(() => setCount((count) => count + 1)).current;
}

const tab = { count: "", title: "toolreel" };

function setTab(changes: Partial<typeof tab>): void {
  const { count, title } = Object.assign(tab, changes);
  if (document.title !== count + title) document.title = count + title;
}

export const setTitleCount = (count: string) => setTab({ count });

export function useTitle(title: string): void {
  useEffect(() => setTab({ title: `${title} · toolreel` }), [title]);
}

/** A function that never changes, and calls the latest `action`. */
export function useLatest(action: () => void): () => void {
  const latest = useRef(action);
  latest.current = action;
  return useRef(() => latest.current()).current;
}
