import { agentIds } from "../../agents/registry.js";
import type { Filters } from "../../sessions/filters.js";
import { parsePeriod } from "../../text/dates.js";
import { MAX_LIMIT, type Page } from "../view-model/api.js";
import { refuse } from "./guard.js";

type Query = Record<string, string | undefined>;

export interface Paging {
  offset: number;
  limit: number;
}

const DEFAULT_LIMIT = 50;

export function pagingOf({ offset = "0", limit = `${DEFAULT_LIMIT}` }: Query): Paging {
  return { offset: wholeNumber("offset", offset), limit: limitOf("limit", limit) };
}

export function limitOf(name: string, given: string): number {
  const limit = wholeNumber(name, given);
  return limit >= 1 && limit <= MAX_LIMIT ? limit : refuse(400, `${name} must be from 1 to ${MAX_LIMIT}`);
}

export function pageOf<Item>(total: number, { offset, limit }: Paging, itemAt: (index: number) => Item): Page<Item> {
  const end = Math.min(total, offset + limit);
  const items = Array.from({ length: Math.max(0, end - offset) }, (_, at) => itemAt(offset + at));
  return { items, total, next: end < total ? end : null };
}

export function filtersOf({ project, agent, model, wholeModel, since, until }: Query): Filters {
  return {
    project: project || undefined,
    model: model || undefined,
    isWholeModel: wholeModel === "true",
    agent: agent ? choiceOf("agent", agent, agentIds()) : undefined,
    since: since ? periodOf("since", since).start : undefined,
    until: until ? periodOf("until", until).end : undefined,
  };
}

export function choiceOf<Choice extends string>(name: string, given: string, choices: readonly Choice[]): Choice {
  return choices.find((choice) => choice === given) ?? refuse(400, `${name} must be one of ${choices.join(", ")}`);
}

export function wholeNumber(name: string, given: string): number {
  return /^\d{1,15}$/.test(given) ? Number(given) : refuse(400, `${name} must be a whole number`);
}

function periodOf(name: string, given: string) {
  return parsePeriod(given, new Date()) ?? refuse(400, `${name} must be like 12h, 7d, today, 2026-03 or 2026-03-15`);
}
