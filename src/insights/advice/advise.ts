import { shareOf } from "../../pricing/bill.js";
import { groupBy } from "../../text/groups.js";
import type { Advice, Amount, Occasion } from "./advice.js";
import type { AdviceFacts } from "./facts.js";
import { repeatedFailures } from "./failures.js";
import { flakyChecks } from "./flaky-checks.js";
import { sumOf } from "./ledger.js";
import { longContexts } from "./long-contexts.js";
import { cacheMissAdvice } from "./misses.js";
import { hugeOutputs, rereadFiles } from "./outputs.js";
import { unusedOffers } from "./unused.js";
import { code, projectName } from "./wording.js";

/** Each claims from the ledger only what those before it left, so the most particular cause comes first. */
const ADVISERS = [repeatedFailures, flakyChecks, cacheMissAdvice, hugeOutputs, rereadFiles, unusedOffers, longContexts];

/** Advice is worth a change from this share of the sessions' cost on, or from this sum. */
const MIN_SHARE = 0.01;
const MIN_DOLLARS = 5;
/** These get in the way of the work, so it is enough that they come up in this share of the sessions. */
const IN_THE_WAY = new Set<Advice["kind"]>(["repeated_failure", "flaky_check", "permissions"]);
const MIN_SHARE_OF_SESSIONS = 0.05;
const MAX_EXAMPLES = 3;
const MAX_SHOWN = 7;
const MAX_SHOWN_OF_A_KIND = 3;
/** Only to put time and money in one order. */
const DOLLARS_PER_MINUTE = 0.5;
/** The time that a question takes is in no log, so it gives way to time that was measured. */
const DOLLARS_PER_ASSUMED_MINUTE = 0.1;

export interface RankedAdvice extends Omit<Advice, "occasions"> {
  sessions: number;
  /** Estimates. Missing where the logs do not tell. */
  amount?: Amount;
  ms?: number;
  examples: Occasion[];
  /** It is not among the few that would help most. */
  isMinor: boolean;
}

/** The most helpful first. `more` is advice from elsewhere that claims no cost. */
export function advise(facts: AdviceFacts, more: Advice[] = []): RankedAdvice[] {
  const all = [...ADVISERS.flatMap((adviser) => adviser(facts)), ...more].map((each) =>
    summed(withProjectName(facts, each)),
  );
  const shareIn = ({ amount }: RankedAdvice) => (amount ? shareOf(amount.cost, amount.tokens, facts.bill) : 0);
  const worth = ({ kind, amount, ms = 0 }: RankedAdvice) =>
    (amount?.cost ?? 0) + (ms / 60_000) * (kind === "permissions" ? DOLLARS_PER_ASSUMED_MINUTE : DOLLARS_PER_MINUTE);
  all.sort(
    (a, b) => worth(b) - worth(a) || shareIn(b) - shareIn(a) || b.sessions - a.sessions || (a.title < b.title ? -1 : 1),
  );

  const worthwhile = all.filter(
    (each) =>
      shareIn(each) >= MIN_SHARE ||
      worth(each) >= MIN_DOLLARS ||
      (IN_THE_WAY.has(each.kind) && each.sessions >= facts.sessions.size * MIN_SHARE_OF_SESSIONS),
  );
  const varied = new Set(
    [...groupBy(worthwhile, ({ kind }) => kind).values()].flatMap((own) => own.slice(0, MAX_SHOWN_OF_A_KIND)),
  );
  const shown = worthwhile.filter((each) => varied.has(each)).slice(0, MAX_SHOWN);
  for (const each of shown) each.isMinor = false;
  return [...shown, ...all.filter(({ isMinor }) => isMinor)];
}

/** Among several projects, it names the one that a fix is for. */
function withProjectName(facts: AdviceFacts, advice: Advice): Advice {
  const namesOf = (sessions: Iterable<number>) =>
    new Set(Array.from(sessions, (session) => projectName(facts, { session })));
  const [name, other] = namesOf(advice.occasions.map(({ session }) => session));
  const isNeeded = !advice.fix.isGeneral && name && other === undefined && namesOf(facts.sessions.keys()).size > 1;
  return isNeeded ? { ...advice, title: `In ${code(name)}: ${advice.title}` } : advice;
}

function summed({ occasions, ...advice }: Advice): RankedAdvice {
  const amount = sumOf(occasions.map((each) => each.amount));
  const ms = occasions.reduce((sum, each) => sum + (each.ms ?? 0), 0);
  const bestFirst = occasions.toSorted(
    (a, b) =>
      Number(a.isWeakExample ?? false) - Number(b.isWeakExample ?? false) ||
      (b.amount?.cost ?? 0) - (a.amount?.cost ?? 0) ||
      b.time - a.time,
  );
  const bySession = [...groupBy(bestFirst, ({ session }) => session).values()];
  return {
    ...advice,
    sessions: bySession.length,
    amount: amount.tokens > 0 || amount.cost > 0 ? amount : undefined,
    ms: ms || undefined,
    examples: bySession.flatMap((own) => own.find(({ blockId }) => blockId) ?? []).slice(0, MAX_EXAMPLES),
    isMinor: true,
  };
}
