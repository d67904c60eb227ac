import { type Bill, roundedUsd } from "../../pricing/bill.js";
import type { CheckRun } from "../../transcript/facts.js";
import { type LiveState, type RateLimit, type State, stateFields } from "../../transcript/state.js";

/** A row of the board. Its texts are single safe lines. */
export interface Activity extends LiveState {
  id: string;
  agent?: string;
  /** The address of its log. Missing for a session that has none yet. */
  path?: string;
  title: string;
  /** Its repository, or else its folder. */
  project?: string;
  branch?: string;
  /** When its present or last turn began, in milliseconds. */
  turnStart?: number;
  /** When its conversation last did something, by its log. */
  lastBeat?: number;
  /** For one that has gone: how its last turn had ended, if it had. */
  ending?: LiveState;
  lastCheck?: Pick<CheckRun, "kind" | "outcome" | "command">;
  /** The input of the main conversation's last request, and the most that its model takes. */
  context?: { tokens: number; window?: number };
  bill: Bill;
  /** Those that have not been reset since. */
  rateLimits: RateLimit[];
  /** Sentences on a call that keeps failing, and on files that another session edits too. */
  warnings: string[];
}

const URGENCY: State[] = ["waiting", "failed", "done", "working", "gone"];

/** Those that need the user first: who has waited longest, and then the latest news. */
export function byUrgency(a: Activity, b: Activity): number {
  const rank = ({ state, mayBeWaiting }: Activity) => URGENCY.indexOf(state) - (mayBeWaiting ? 0.5 : 0);
  const byTime = a.state === "waiting" || a.mayBeWaiting ? a.since - b.since : b.since - a.since;
  return rank(a) - rank(b) || byTime || (a.id < b.id ? -1 : 1);
}

export type ActivityFields = ReturnType<typeof activityFields>;

/** For JSON, the same from the command and from the server. */
export function activityFields(activity: Activity) {
  const { id, agent = null, title, project = null, branch = null, path = null, bill, warnings } = activity;
  return {
    ...{ id, agent, ...stateFields(activity), title, project, branch, path },
    lastCheck: activity.lastCheck ?? null,
    contextTokens: activity.context?.tokens ?? null,
    contextWindow: activity.context?.window ?? null,
    costUsd: roundedUsd(bill.cost),
    unpricedModels: bill.unpriced.toSorted(),
    rateLimits: activity.rateLimits.map(({ usedPercent, windowMinutes = null, resetsAt }) => ({
      ...{ usedPercent, windowMinutes },
      resetsAt: resetsAt ? new Date(resetsAt).toISOString() : null,
    })),
    warnings,
  };
}
