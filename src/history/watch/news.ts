import { hasEnded } from "../../insights/live-state.js";
import type { Activity } from "./activity.js";

/** A state must hold this long to be news. One that is only inferred is likelier to be taken back. */
const DWELL_MS = { recorded: 1500, inferred: 6000 };
/** Within this time, the same news of a session is not told again. */
const REPEAT_MS = 30_000;
/** A log can take a minute to be found. What it says of any earlier time is old, as in a session that is resumed. */
const FINDING_MS = 90_000;

export type Happening = "waiting" | "failed" | "done" | "budget";

export interface NewsOptions {
  /** A shorter turn ends before its user has looked away. */
  longTurnMs: number;
  /** In US dollars, for each session. */
  budget?: number;
  tell(happening: Happening, session: Activity): void;
  /** What was last told of the session's state holds no more. */
  outdate(session: Activity): void;
  /** It holds again. */
  renew(session: Activity): void;
}

interface Known {
  session: Activity;
  /** Differs for each time that it waits, fails or is done. */
  episode: string;
  timer?: NodeJS.Timeout;
  told?: { text: string; time: number };
  isOverBudget: boolean;
  /** When it was first seen at work after `endedAt`. Without work, an end is only the last one over again. */
  workedFrom?: number;
  /** Of the last turn whose end has held. */
  endedAt: number;
}

/** Picks from the board's rows what is worth an interruption. The first rows that it is given are no news. */
export class News {
  private known: Map<string, Known> | undefined;
  private readonly startedAt = Date.now();

  constructor(private readonly options: NewsOptions) {}

  take(rows: Activity[]): void {
    const before = this.known;
    this.known = new Map();
    // The end of a turn is news even if the agent exits with it.
    for (const row of rows)
      this.known.set(row.id, this.follow({ ...row, ...row.ending }, before?.get(row.id), !before));
    for (const [id, { timer }] of before ?? []) if (!this.known.has(id)) clearTimeout(timer);
  }

  close(): void {
    for (const { timer } of this.known?.values() ?? []) clearTimeout(timer);
  }

  private follow(session: Activity, before: Known | undefined, isAtStart: boolean): Known {
    const { state, since, turnStart, lastBeat = 0, bill } = session;
    const { budget = Infinity, tell, outdate } = this.options;
    const now = Date.now();
    // A turn's end can be dated anew as more is learnt of it, but it is still that turn's.
    const episode = `${state} ${state === "waiting" ? since : turnStart}`;
    const known = before ?? { session, episode: "", isOverBudget: false, endedAt: 0 };
    const freshFrom = isAtStart ? Infinity : Math.max(this.startedAt, now - FINDING_MS);
    const hasLogged = before?.session.lastBeat ? lastBeat > before.session.lastBeat : lastBeat >= freshFrom;
    const isFresh = before !== undefined || (hasEnded(session) ? hasLogged : since >= freshFrom);
    known.session = session;
    if (bill.cost > budget && !known.isOverBudget && isFresh) tell("budget", session);
    known.isOverBudget ||= bill.cost > budget;
    if (episode === known.episode) return known;

    known.episode = episode;
    clearTimeout(known.timer);
    if (before) outdate(session);
    if (state === "working" || hasLogged) known.workedFrom ??= now;
    if (hasEnded(session) && known.workedFrom === undefined) known.endedAt ||= lastBeat;
    if (isFresh && state !== "working" && state !== "gone")
      known.timer = setTimeout(() => this.settle(state, known), DWELL_MS[session.source]);
    return known;
  }

  private settle(happening: Happening, known: Known): void {
    const { session, told, workedFrom, endedAt } = known;
    const { reason, since, turnStart: prompted = 0 } = session;
    // Not every log has times, and an agent can also be woken without a prompt.
    const turnStart = prompted > endedAt ? prompted : (workedFrom ?? since);
    if (happening !== "waiting") {
      if (workedFrom === undefined) return;
      [known.workedFrom, known.endedAt] = [undefined, since];
      if (happening === "done" && (reason === "interrupted" || since - turnStart < this.options.longTurnMs)) return;
    }
    const [text, time] = [`${happening} ${prompted} ${reason}`, Date.now()];
    if (told?.text === text && time - told.time < REPEAT_MS) {
      this.options.renew(session);
      return;
    }
    known.told = { text, time };
    this.options.tell(happening, { ...session, turnStart });
  }
}
