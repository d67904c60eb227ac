// Sessions, hits and bills as JSON, the same from the commands and from the server.
import { type Bill, roundedUsd, sumOfBills } from "../pricing/bill.js";
import type { Previous, SpendingRow } from "../sessions/queries/spending-rows.js";
import type { Hit } from "../sessions/search/search.js";
import type { Session } from "../sessions/session.js";
import { isActive } from "../transcript/state.js";
import type { Example, PlacedAdvice } from "./advice.js";

export type BillFields = ReturnType<typeof billFields>;
export type SpendingFields = ReturnType<typeof spendingFields>;
export type PreviousFields = ReturnType<typeof previousFields>;
export type SessionFields = ReturnType<typeof sessionFields>;
export type HitFields = ReturnType<typeof hitFields>;

export function billFields(bill: Bill) {
  const { inputTokens, outputTokens, cacheWriteTokens, cacheReadTokens, cost, responses, unpriced } = bill;
  return {
    inputTokens,
    outputTokens,
    cacheWriteTokens,
    cacheReadTokens,
    costUsd: roundedUsd(cost),
    responses,
    unpricedModels: unpriced.toSorted(),
  };
}

export function spendingFields(row: SpendingRow) {
  return { key: row.key, title: row.session?.title, ...billFields(row), share: row.share, change: row.change };
}

export function previousFields({ since, until, totals, change }: Previous) {
  return { since: new Date(since).toISOString(), until: new Date(until).toISOString(), ...billFields(totals), change };
}

export function sessionFields(session: Session) {
  const { id, title, project = null, agent = null, start, end, calls, errors, bill, copied } = session;
  return {
    id,
    title,
    project,
    cwd: session.cwd ?? null,
    agent,
    branch: session.branches?.at(-1) ?? null,
    outcome: session.outcome ?? null,
    start: new Date(start).toISOString(),
    end: new Date(end).toISOString(),
    calls,
    errors,
    errorsUnknown: session.lacksOutcomes && errors === 0,
    ...billFields(bill),
    withCopied: copied && {
      calls: calls + copied.calls,
      errors: errors + copied.errors,
      ...billFields(sumOfBills(bill, copied.bill)),
    },
    live: isActive(session.liveState),
    state: session.liveState?.state ?? "gone",
    mayBeWaiting: session.liveState?.mayBeWaiting ?? false,
    orphan: session.isOrphan,
    inArchiveOnly: session.inArchiveOnly,
  };
}

export function hitFields({ id, title, project, agent }: Session, hit: Hit) {
  const { blockId, snippet, kind, tool, shownName, isFailure, time } = hit;
  return {
    sessionId: id,
    blockId,
    snippet: snippet.text,
    highlights: snippet.highlights,
    kind,
    tool,
    shownName,
    failed: isFailure,
    time: time === undefined ? null : new Date(time).toISOString(),
    title,
    project: project ?? null,
    agent: agent ?? null,
  };
}

export type AdviceFields = Omit<ReturnType<typeof adviceFields>, "examples">;
export type ExampleFields = ReturnType<typeof exampleFields>;

/** `opener` says how a front end opens an example. */
export function adviceFields<Opener>(
  { kind, title, sessions, amount, fix, examples }: PlacedAdvice,
  opener: (example: Example) => Opener,
) {
  const isPriced = amount && (amount.cost > 0 || amount.unpriced.length === 0);
  return {
    kind,
    title,
    sessions,
    costUsd: isPriced ? roundedUsd(amount.cost) : null,
    fix: `${fix.where}:\n${fix.text}`,
    examples: examples.map((example) => ({ ...exampleFields(example), ...opener(example) })),
  };
}

function exampleFields({ session, blockId, time, text }: Example) {
  return { sessionId: session.id, blockId, time: new Date(time).toISOString(), text };
}
