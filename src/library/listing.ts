import type { Bill } from "../pricing/bill.js";
import type { PriceList } from "../pricing/price-list.js";
import { lockHolder } from "../storage/lock.js";
import { callsOf, groupBy, responsesOf } from "./accounts.js";
import { CALL_STATE } from "./indexing/digest.js";
import type { Session } from "./sessions.js";
import { billOf } from "./stats.js";

/** An agent leaves no sign that it is running, so one that wrote this recently is taken to be. */
const LIVE_MS = 5 * 60_000;

export interface Listed {
  session: Session;
  calls: number;
  errors: number;
  bill: Bill;
  isLive: boolean;
}

/** `all` is needed to tell what the chosen sessions only copied from others, which counts for those. */
export function listSessions(chosen: Session[], all: Session[], prices: PriceList, now: number): Listed[] {
  const responses = groupBy(responsesOf(all), ({ session }) => session);
  const calls = groupBy(callsOf(all), ({ session }) => session);
  return chosen.map((session) => ({
    session,
    calls: calls.get(session)?.length ?? 0,
    errors: calls.get(session)?.filter(({ state }) => state === CALL_STATE.failed).length ?? 0,
    bill: billOf(responses.get(session) ?? [], prices),
    isLive: isLive(session, now),
  }));
}

export function isLive({ agent, log, end }: Session, now: number): boolean {
  if (log.copyOf) return false;
  return agent === "toolreel" || agent === "recording"
    ? lockHolder(`${log.path}.lock`) !== undefined
    : Math.abs(now - end) < LIVE_MS;
}
