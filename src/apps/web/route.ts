// The page's place is in the address's fragment, which works the same for a server and for a file on disk.
import { useLayoutEffect } from "preact/hooks";
import { useRedraw } from "./ui/hooks.js";

type Changes = Record<string, string | undefined>;

export interface Route {
  path: string;
  params: Changes;
  /** Names the step of the browser's history. It is the same after Back, Forward or a reload. */
  step: string;
}

const leavers = new Set<() => void>();
const watchers = new Set<() => void>();
let hash = location.hash;
let route = readRoute(history.state?.step);

function readRoute(known: string | undefined): Route {
  const step = known ?? Math.random().toString(36).slice(2);
  try {
    if (history.state?.step !== step) history.replaceState({ step }, "");
  } catch {
    // A browser limits how often this may be done. The step then only counts as new when it is come back to.
  }
  const [path = "", query] = location.hash.slice(1).split("?");
  return { path: path || "/", params: Object.fromEntries(new URLSearchParams(query)), step };
}

function arrive(): void {
  const step = history.state?.step;
  // A link to the very same address wipes the step's name.
  if (location.hash === hash && (step ?? route.step) === route.step) return void readRoute(route.step);
  leave();
  hash = location.hash;
  route = readRoute(step);
  for (const watcher of watchers) watcher();
}

export function leave(): void {
  for (const leaver of leavers) leaver();
}

addEventListener("popstate", arrive);
addEventListener("hashchange", arrive);

/** Calls this while the view that is being left is still drawn. Returns a function that stops that. */
export function onLeave(leaver: () => void): () => void {
  leavers.add(leaver);
  return () => void leavers.delete(leaver);
}

export function useRoute(): Route {
  const redraw = useRedraw();
  useLayoutEffect(() => {
    watchers.add(redraw);
    return () => void watchers.delete(redraw);
  }, []);
  return route;
}

export function queryOf(params: Changes): string {
  const query = new URLSearchParams(Object.entries(params).filter((pair): pair is [string, string] => !!pair[1]));
  return query.size > 0 ? `?${query}` : "";
}

export const hrefTo = (params: Changes, path = route.path) => `#${path}${queryOf(params)}`;
/** `mark` has the texts to mark in the block, one on each line. */
export const sessionHref = (id: string, at?: string, mark?: string) =>
  hrefTo({ at, mark }, `/sessions/${encodeURIComponent(id)}`);
export const blockHref = (at: string) => hrefTo({ at });

/** Changes the place without a step in the history. */
export function setParams(changes: Changes): void {
  location.replace(hrefTo({ ...route.params, ...changes }));
  arrive();
}
