/** Token counts that mean the same for every agent: no token is in two of them. */
export interface Tokens {
  /** Leaves out tokens that were read from the cache or written to it. */
  inputTokens: number;
  /** Includes reasoning. */
  outputTokens: number;
  cacheWriteTokens: number;
  cacheReadTokens: number;
}

/** What bears on a response's price, besides its model, time and tokens. An ordinary response has none. */
export interface Modifiers {
  /** These three are as the provider names them, and only where they are not the standard: `fast`, `priority`, `us`. */
  speed?: string;
  serviceTier?: string;
  region?: string;
  /** How often each of the provider's own tools was used, which can have a fee: `{ web_search: 2 }`. */
  serverTools?: Record<string, number>;
  /** In US dollars, as the agent itself worked it out. */
  recordedCost?: number;
  /** The log has only its output tokens, so the counts of input stand for nothing. */
  lacksInput?: true;
  /** Set where the tokens are those of several requests, with the extremes of their inputs as far as known. */
  sum?: {
    shortestInput?: number;
    longestInput?: number;
    /** What came from the cache is counted as input. */
    hidesCache?: true;
  };
}

/** The speed, tier or region of a sum whose requests differ in it. */
export const MIXED = "mixed";

/** A session's running totals for each model, with the cost that the agent worked out. */
export type RecordedCosts = (Tokens & { model: string; cacheWriteHourTokens?: number; cost: number })[];

/** What one model response used, or a whole run where a source counts no finer. */
export interface ResponseUsage extends Tokens, Modifiers {
  /** The same in every line and file that repeats this response. */
  id: string;
  responseId?: string;
  parentId?: string;
  /** What kind of subagent gave it, where that one's own log says. */
  subagentType?: string;
  model?: string;
  time?: string;
  /** The git branch at that time, where a log says it for each response. On no branch, it is `HEAD`. */
  branch?: string;
  /** The part of `cacheWriteTokens` that is kept for an hour. */
  cacheWriteHourTokens?: number;
  /** Why the cache missed, where the agent recorded it. */
  cacheMiss?: { reason: string; tokens?: number };
}

/** A local server's ids, such as `chatcmpl-417`, come round again, and would pass for repeats. */
export const isLastingId = (id: string) => id.length >= 16;

export function lastingId({ id, time }: Pick<ResponseUsage, "id" | "time">): string {
  return isLastingId(id) ? id : `${id} ${time}`;
}

/** A response's input can grow while it is being written, but it is not written for longer than this. */
export const LONGEST_RESPONSE_MS = 600_000;

export function modifiersOf(usage: Modifiers): Modifiers | undefined {
  const { speed, serviceTier, region, serverTools, recordedCost, lacksInput, sum } = usage;
  const hasAny = speed || serviceTier || region || serverTools || sum || lacksInput || recordedCost !== undefined;
  return hasAny ? { speed, serviceTier, region, serverTools, recordedCost, lacksInput, sum } : undefined;
}

export const inputOf = (usage: Tokens) => usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;

export function addTokens(sum: Tokens, part: Tokens): void {
  sum.inputTokens += part.inputTokens;
  sum.outputTokens += part.outputTokens;
  sum.cacheWriteTokens += part.cacheWriteTokens;
  sum.cacheReadTokens += part.cacheReadTokens;
}

const MAX_TOKENS = 1e13;
const possible = (count: number) => (count >= 0 && count < MAX_TOKENS ? count : 0);

/** One damaged count would spoil every total that it is in. */
export function dropImpossibleCounts(usage: Tokens): void {
  usage.inputTokens = possible(usage.inputTokens);
  usage.outputTokens = possible(usage.outputTokens);
  usage.cacheWriteTokens = possible(usage.cacheWriteTokens);
  usage.cacheReadTokens = possible(usage.cacheReadTokens);
}

/** Of two reports on one response, in any order. Counts grow over its lines, so the largest is the final one. */
export function finalReport(known: ResponseUsage | undefined, reported: ResponseUsage): ResponseUsage {
  if (!known) return reported;
  const lead = known.outputTokens - reported.outputTokens || inputOf(known) - inputOf(reported);
  const isKnownFinal = lead > 0 || (lead === 0 && !modifiersOf(reported) && modifiersOf(known));
  const final = isKnownFinal ? known : reported;
  final.cacheMiss ??= known.cacheMiss ?? reported.cacheMiss;
  return final;
}

/** Counts each response once, however many lines and files repeat it. */
export class UsageLedger {
  private readonly byId = new Map<string, ResponseUsage>();

  add(usage: ResponseUsage): void {
    this.byId.set(usage.id, finalReport(this.byId.get(usage.id), usage));
  }

  responses(): ResponseUsage[] {
    return [...this.byId.values()];
  }

  totals(): Tokens {
    const totals = { inputTokens: 0, outputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0 };
    for (const usage of this.byId.values()) addTokens(totals, usage);
    return totals;
  }
}
