import { type Bill, roundedUsd, shareOf, totalTokens } from "../../pricing/bill.js";
import type { PriceList } from "../../pricing/price-list.js";
import { entryOf, groupBy } from "../../text/groups.js";
import type { IndexFile } from "../index/index-file.js";
import { type CarriedCall, carriedCallsIn, indexedThreads } from "./carried.js";
import { type Choice, chosenFacts } from "./choose.js";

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
  /** From the call's record to its result's, so with any wait for approval. Null where the logs do not tell. */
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

type Row = [key: string | null, status: string | null, durationMs: number | null, outputBytes: number | null];

/** Tools come the most used first, and servers the costliest first. `totals` are those of the same choice. */
export function toolStats(
  index: IndexFile,
  by: CallGrouping,
  choice: Choice,
  prices: PriceList,
  totals: Bill,
): ToolRow[] {
  const columns = `${by === "tool" ? "tool" : "mcp_server"}, status, duration_ms, output_bytes`;
  const calls = new Map<string | null, ToolUse>();
  for (const [key, ...call] of index.select<Row>(columns, ...chosenFacts(index, "calls", choice)))
    entryOf(calls, key, () => new ToolUse()).add(...call);
  const carried = groupBy(carriedCallsIn(index, indexedThreads(index, choice, prices)), (call) =>
    by === "tool" ? call.tool : call.mcpServer,
  );
  return toolRows(by, calls, carried, totals);
}

/** Both are by the tool or the server, and by null for a call that has no server. */
export function toolRows(
  by: CallGrouping,
  calls: Map<string | null, ToolUse>,
  carried: Map<string | null, Carried[]>,
  totals: Bill,
): ToolRow[] {
  const rowOf = (key: string, use: ToolUse | undefined, { cost, carriedTokens, unpriced }: Carried): ToolRow => ({
    key,
    ...(use ?? new ToolUse()).figures,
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

/** The calls of one tool or server. Its memory grows with their different durations, and not with their number. */
export class ToolUse {
  private calls = 0;
  private answered = 0;
  private failures = 0;
  private outputBytes = 0;
  private readonly countsByMs = new Map<number, number>();

  /** A call without a result has no status. */
  add(status: string | null, durationMs: number | null, outputBytes: number | null): void {
    this.calls++;
    this.answered += Number(status !== null);
    this.failures += Number(status === "error");
    this.outputBytes += outputBytes ?? 0;
    if (durationMs !== null) this.countsByMs.set(durationMs, (this.countsByMs.get(durationMs) ?? 0) + 1);
  }

  get figures() {
    const { calls, answered, failures, outputBytes } = this;
    const counts = [...this.countsByMs].sort(([a], [b]) => a - b);
    const timed = counts.reduce((sum, [, count]) => sum + count, 0);
    const percentile = (share: number) => {
      let left = Math.ceil(share * timed);
      for (const [durationMs, count] of counts) {
        left -= count;
        if (left <= 0) return durationMs;
      }
      return null;
    };
    const failureRate = failures / (answered || 1);
    return { calls, answered, failures, failureRate, medianMs: percentile(0.5), p95Ms: percentile(0.95), outputBytes };
  }
}
