// Bills as the rows of `stats`, whether they come from the index or from a team's tables.
import { addBill, type Bill, changeOf, emptyBill, shareOf, sumOfBills, totalTokens } from "../../pricing/bill.js";
import { entryOf } from "../../text/groups.js";
import type { Session } from "../session.js";
import { nameOf, type Period, type Range, rangeBefore, startOf } from "./periods.js";

export type Key = string | number | null;
export type SessionName = Pick<Session, "id" | "shortId"> & { title?: string };

export interface SpendingRow extends Bill {
  key: string;
  session?: SessionName;
  share: number;
  /** For a period: how its cost differs from the one before. Null also where the range cuts it short. */
  change?: number | null;
  /** For a period that is not over. */
  isOngoing?: boolean;
}

export interface Spending {
  totals: Bill;
  /** Periods come in order of time, and all others the costliest first, with any row for the rest last. */
  rows: SpendingRow[];
}

/** The stretch of time before a range, and how the range's cost differs from it. */
export interface Previous extends Range {
  totals: Bill;
  change: number | null;
}

/** `rest` is the key of the row for what belongs to no other. */
export function rankedSpending(
  bills: Map<Key, Bill>,
  { rest, sessions }: { rest?: string; sessions?: Map<Key, SessionName> } = {},
): Spending {
  const totals = totalOf(bills);
  const rows = Array.from(bills, ([key, bill]): SpendingRow => {
    const session = sessions?.get(key);
    return { ...rowOf(session?.id ?? `${key ?? "unknown"}`, bill, totals), ...(session && { session }) };
  });
  const restLast = (a: SpendingRow, b: SpendingRow) => Number(a.key === rest) - Number(b.key === rest);
  const byKey = (a: SpendingRow, b: SpendingRow) => Number(a.key > b.key) - Number(a.key < b.key);
  rows.sort((a, b) => restLast(a, b) || b.cost - a.cost || totalTokens(b) - totalTokens(a) || byKey(a, b));
  return { totals, rows };
}

/** Nothing unless the range has a start. One that has not ended is taken up to now. */
export function previousRange({ since, until = Infinity }: Partial<Range>): Range | undefined {
  const end = Math.min(until, Date.now());
  return since === undefined || since >= end ? undefined : rangeBefore({ since, until: end });
}

export function previousOf(range: Range, before: Bill, totals: Bill): Previous {
  return { ...range, totals: before, change: changeOf(totals, before) };
}

/** `slicesIn` gives the bills of a range, each with a time in its own period. */
export function spendingOverTime(
  period: Period,
  choice: Partial<Range>,
  slicesIn: (range: Partial<Range>) => Iterable<[time: number, Bill]>,
): Spending {
  const billsIn = (range: Partial<Range>) => {
    const bills = new Map<number, Bill>();
    for (const [time, bill] of slicesIn(range)) addBill(entryOf(bills, startOf(period, time), emptyBill), bill);
    return bills;
  };
  const { since = -Infinity, until = Infinity } = choice;
  const bills = billsIn({ since: choice.since, until: choice.until });
  const totals = totalOf(bills);
  // The period before the first whole one is outside the range, or partly so.
  const earlier = Number.isFinite(since)
    ? billsIn({ since: startOf(period, since, -1), until: startOf(period, since, 1) })
    : undefined;
  const now = Date.now();
  const rows = [...bills]
    .sort(([a], [b]) => a - b)
    .map(([start, bill]): SpendingRow => {
      const [last, end] = [startOf(period, start, -1), startOf(period, start, 1)];
      const before = earlier?.get(last) ?? bills.get(last);
      const isWhole = start >= since && Math.min(end, now) <= until;
      const change = isWhole && before ? changeOf(bill, before) : null;
      return { ...rowOf(nameOf(period, start), bill, totals), change, isOngoing: end > now };
    });
  return { totals, rows };
}

export const totalOf = (bills: Map<unknown, Bill>) =>
  [...bills.values()].reduce((sum, bill) => sumOfBills(sum, bill), emptyBill());

function rowOf(key: string, bill: Bill, totals: Bill): SpendingRow {
  return { key, ...bill, share: shareOf(bill.cost, totalTokens(bill), totals) };
}
