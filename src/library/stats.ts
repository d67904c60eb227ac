import { type Bill, charge, emptyBill, totalTokens } from "../pricing/bill.js";
import type { PriceList } from "../pricing/price-list.js";
import { formatDay } from "../text/dates.js";
import { type Call, groupBy, type Response } from "./accounts.js";
import { CALL_STATE } from "./indexing/digest.js";
import type { Session } from "./sessions.js";

export type Grouping = "day" | "week" | "month" | "project" | "model" | "agent" | "session";

export interface SpendingRow extends Bill {
  key: string;
  session?: Session;
}

export interface ToolRow {
  key: string;
  calls: number;
  /** Failed, denied or cancelled. */
  failures: number;
  /** Among the calls that have a result. */
  failureRate: number;
  /** From the call's record to its result's, so with any wait for approval. Null where the logs have no times. */
  medianMs: number | null;
  p95Ms: number | null;
  outputBytes: number;
}

/** Every time zone's offset is a multiple of this. */
const QUARTER_HOUR_MS = 900_000;

const PERIODS = {
  day: formatDay,
  /** Named by its Monday. */
  week: (date: Date) =>
    formatDay(new Date(date.getFullYear(), date.getMonth(), date.getDate() - ((date.getDay() + 6) % 7))),
  month: (date: Date) => formatDay(date).slice(0, -3),
};

export function billOf(responses: Response[], prices: PriceList): Bill {
  const bill = emptyBill();
  for (const response of responses) charge(bill, response, prices);
  return bill;
}

/** Periods come in order of time, and all else the costliest first. */
export function spendingBy(grouping: Grouping, responses: Response[], prices: PriceList): SpendingRow[] {
  const rows = [...groupBy(responses, keyFor(grouping))].map(([key, group]) =>
    typeof key === "string"
      ? { key, ...billOf(group, prices) }
      : { key: key.id, session: key, ...billOf(group, prices) },
  );
  const byKey = (a: SpendingRow, b: SpendingRow) => Number(a.key > b.key) - Number(a.key < b.key);
  return rows.sort(
    grouping in PERIODS ? byKey : (a, b) => b.cost - a.cost || totalTokens(b) - totalTokens(a) || byKey(a, b),
  );
}

function keyFor(grouping: Grouping): (response: Response) => string | Session {
  if (grouping === "session") return ({ session }) => session;
  if (grouping === "model") return ({ model }) => model;
  if (grouping === "project" || grouping === "agent") return ({ session }) => session[grouping] ?? "unknown";
  const names = new Map<number, string>();
  return ({ time }) => {
    const quarter = Math.floor(time / QUARTER_HOUR_MS);
    const name = names.get(quarter) ?? PERIODS[grouping](new Date(time));
    names.set(quarter, name);
    return name;
  };
}

/** The most used first. */
export function toolStats(calls: Call[]): ToolRow[] {
  const rows = [...groupBy(calls, ({ tool }) => tool)].map(([key, group]): ToolRow => {
    const answered = group.filter(({ state }) => state !== CALL_STATE.open);
    const failures = answered.filter(({ state }) => state === CALL_STATE.failed).length;
    const times = Float64Array.from(answered, ({ durationMs }) => durationMs)
      .filter((time) => time >= 0)
      .sort();
    const percentile = (share: number) => times[Math.ceil(share * times.length) - 1] ?? null;
    return {
      key,
      calls: group.length,
      failures,
      failureRate: failures / (answered.length || 1),
      medianMs: percentile(0.5),
      p95Ms: percentile(0.95),
      outputBytes: answered.reduce((total, { outputBytes }) => total + (outputBytes || 0), 0),
    };
  });
  return rows.sort((a, b) => b.calls - a.calls || (a.key < b.key ? -1 : 1));
}
