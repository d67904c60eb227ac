import type { SessionList } from "../../view-model/api.js";
import { getJson } from "../client.js";
import { recall, remember } from "../place/memory.js";
import { queryOf, type Route } from "../route.js";
import { type LoadOptions, useLoaded } from "../ui/hooks.js";

type Params = Route["params"];

const FACETS_REFRESH_MS = 30_000;
const answers = new Map<string, unknown>();

/** The ones that the list, the stats and the advice share. */
export const filtersIn = ({ project, agent, model, since, until }: Params): Params => ({
  project,
  agent,
  model,
  since,
  until,
});

/** Those of this page, or of the last one that had any, so that the links between pages carry them along. */
export function lastFilters(params: Params | undefined): Params {
  if (params) remember("filters", filtersIn(params));
  return recall("filters") ?? {};
}

/** An answer about all sessions, which is kept fresh. Without `params`, nothing is asked. */
export function useAnswer<Answer>(path: string, params: Params | undefined, options: LoadOptions<Answer | undefined>) {
  // A model is picked from a list, so one whose name only starts the same is not meant.
  const query = params && { ...params, wholeModel: params.model && "true" };
  const load = async (signal: AbortSignal) => query && getJson<Answer>(path, query, signal);
  const cache = answers as Map<string, Answer | undefined>;
  return useLoaded(query ? path + queryOf(query) : "", load, { ...options, cache });
}

export function useFacets(): SessionList | undefined {
  return useAnswer<SessionList>("sessions", { limit: "1" }, { refreshMs: FACETS_REFRESH_MS }).value;
}
