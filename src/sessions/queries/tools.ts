import type { Bill } from "../../pricing/bill.js";
import { roundedUsd, shareOf, totalTokens } from "../../pricing/bill.js";
import type { PriceList } from "../../pricing/price-list.js";
import { groupBy } from "../../text/groups.js";
import type { IndexFile } from "../index/index-file.js";
import { counted, TIME } from "../index/totals.js";
import { type CarriedCall, carriedCallsIn, indexedThreads } from "./carried.js";
import { allOf, type Choice, chosenSessions } from "./choose.js";

export const CALL_GROUPINGS = ["tool", "mcp"] as const;
export type CallGrouping = (typeof CALL_GROUPINGS)[number];

export const groupsCalls = (by: string): by is CallGrouping => CALL_GROUPINGS.some((each) => each === by);

/** It has the other calls, and all the rest of the cost. */
export const NO_SERVER = "(no MCP server)";

export interface ToolRow {
  key: string;
  calls: number;
  /** Those that have a result. */
  answered: number;
  /** A call that was denied or cancelled is no failure of the tool's. */
  failures: number;
  /** Among the calls that have a result. */
  failureRate: number;
  /** From the call's record to its result's, so with any wait for approval. Null where the logs have no times. */
  medianMs: number | null;
  p95Ms: number | null;
  outputBytes: number;
  /** Estimates: the outputs' tokens in all the requests that had them, and what those cost. */
  carriedTokens: number;
  costUsd: number;
  unpricedModels: string[];
  /** Of the whole cost, from 0 to 1, or of the tokens where nothing has a price. */
  share: number;
}

export type CallUse = [
  key: string | null,
  status: string | null,
  durationMs: number | null,
  outputBytes: number | null,
];

/** Tools come the most used first, and servers the costliest first. `totals` are those of the same choice. */
export function toolStats(
  index: IndexFile,
  by: CallGrouping,
  choice: Choice,
  prices: PriceList,
  totals: Bill,
): ToolRow[] {
  const [chosen, ...ofChosen] = chosenSessions(index, choice);
  const [inRange, ...ofRange] = allOf([
    [`${TIME} >= ?`, choice.since],
    [`${TIME} < ?`, choice.until],
  ]);
  const from = `${counted("calls", chosen)} AND ${inRange}`;
  const columns = `${by === "tool" ? "tool" : "mcp_server"}, status, duration_ms, output_bytes`;
  const calls = groupBy(index.select<CallUse>(columns, from, ...ofChosen, ...ofRange), ([key]) => key);
  const carried = groupBy(carriedCallsIn(index, indexedThreads(index, choice, prices)), (call) =>
    by === "tool" ? call.tool : call.mcpServer,
  );
  return toolRows(by, calls, carried, totals);
}

/** Both are by the tool or the server, and by null for a call that has no server. */
export function toolRows(
  by: CallGrouping,
  calls: Map<string | null, CallUse[]>,
  carried: Map<string | null, Carried[]>,
  totals: Bill,
): ToolRow[] {
  const rowOf = (key: string, made: CallUse[] | undefined, { cost, carriedTokens, unpriced }: Carried): ToolRow => ({
    key,
    ...useOf(made ?? []),
    carriedTokens,
    costUsd: roundedUsd(cost),
    unpricedModels: unpriced.toSorted(),
    share: shareOf(cost, carriedTokens, totals),
  });
  const keys = [...new Set([...calls.keys(), ...carried.keys()])].filter((key) => key !== null);
  const rows = keys.map((key) => rowOf(key, calls.get(key), sumOf(carried.get(key) ?? [])));
  rows.sort((a, b) => (by === "mcp" && b.share - a.share) || b.calls - a.calls || (a.key < b.key ? -1 : 1));
  if (by === "tool" || (totals.responses === 0 && !calls.has(null))) return rows;

  const servers = sumOf(keys.flatMap((key) => carried.get(key) ?? []));
  const rest = {
    ...totals,
    cost: totals.cost - servers.cost,
    carriedTokens: totalTokens(totals) - servers.carriedTokens,
  };
  return [...rows, rowOf(NO_SERVER, calls.get(null), rest)];
}

export type Carried = Pick<CarriedCall, "cost" | "carriedTokens" | "unpriced">;

const sumOf = (calls: Carried[]): Carried => ({
  cost: calls.reduce((sum, { cost }) => sum + cost, 0),
  carriedTokens: calls.reduce((sum, { carriedTokens }) => sum + carriedTokens, 0),
  unpriced: [...new Set(calls.flatMap(({ unpriced }) => unpriced))],
});

function useOf(calls: CallUse[]) {
  const answered = calls.filter(([, status]) => status !== null);
  const failures = answered.filter(([, status]) => status === "error").length;
  const times = Float64Array.from(calls.flatMap(([, , durationMs]) => durationMs ?? [])).sort();
  const percentile = (share: number) => times[Math.ceil(share * times.length) - 1] ?? null;
  return {
    calls: calls.length,
    answered: answered.length,
    failures,
    failureRate: failures / (answered.length || 1),
    medianMs: percentile(0.5),
    p95Ms: percentile(0.95),
    outputBytes: calls.reduce((sum, [, , , bytes]) => sum + (bytes ?? 0), 0),
  };
}
