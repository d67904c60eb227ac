import { billFields, previousFields, spendingFields } from "../../../history/json-fields.js";
import { type Bill, costText, describeCost, totalTokens } from "../../../pricing/bill.js";
import { isPeriod } from "../../../sessions/queries/periods.js";
import type { Grouping } from "../../../sessions/queries/spending.js";
import type { Previous, SpendingRow } from "../../../sessions/queries/spending-rows.js";
import { type CallGrouping, NO_SERVER, type ToolRow } from "../../../sessions/queries/tools.js";
import { csvLine } from "../../../text/csv.js";
import {
  formatBytes,
  formatCount,
  formatElapsed,
  formatShare,
  formatShortCount,
  plural,
} from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import type { Output } from "../output.js";
import { type Column, printTable } from "../table.js";
import { homeAsTilde } from "./describe.js";
import type { StatsFlags } from "./flags.js";

const SPENDING_FIELDS = [
  "inputTokens",
  "outputTokens",
  "cacheWriteTokens",
  "cacheReadTokens",
  "costUsd",
  "responses",
  "unpricedModels",
  "share",
] as const;
const TOOL_FIELDS = [
  "calls",
  "failures",
  "failureRate",
  "medianMs",
  "p95Ms",
  "outputBytes",
  "carriedTokens",
  "costUsd",
  "unpricedModels",
  "share",
] as const;
const HOUR_MS = 3_600_000;

interface Counted<Row> {
  totals: Bill;
  previous: Previous | undefined;
  rows: Row[];
}

export function printSpending(
  output: Output,
  by: Grouping | "machine",
  counted: Counted<SpendingRow>,
  flags: StatsFlags,
): void {
  const { rows, totals, previous } = counted;
  if (flags.json) {
    printJson(output, { ...counted, rows: rows.map(spendingFields) });
  } else if (flags.csv) {
    const title = by === "session" ? (["title"] as const) : [];
    const change = isPeriod(by) ? (["change"] as const) : [];
    printCsv(output, by, [...title, ...SPENDING_FIELDS, ...change], rows.map(spendingFields));
  } else if (rows.length > 0) {
    const format = output.isTerminal ? formatShortCount : formatCount;
    const tokens = (heading: string, count: (row: Bill) => number, spare?: number): Column<SpendingRow> => ({
      heading,
      text: (row) => (row.responses > 0 ? format(count(row)) : "?"),
      isNumber: true,
      spare,
    });
    const total: SpendingRow = { key: "Total", ...totals, share: 1, change: previous?.change };
    const columns: Column<SpendingRow>[] = [
      {
        heading: by.toUpperCase(),
        text: ({ key, session }) => (session ? `${session.shortId} ${session.title ?? ""}` : homeAsTilde(key)),
        flexible: { min: 24, max: 60 },
      },
      tokens("INPUT", (row) => row.inputTokens, 4),
      tokens("OUTPUT", (row) => row.outputTokens, 3),
      tokens("CACHE WRITE", (row) => row.cacheWriteTokens, 6),
      tokens("CACHE READ", (row) => row.cacheReadTokens, 5),
      { heading: "COST", text: costText, isNumber: true },
      {
        heading: "SHARE",
        text: (row) => (row === total || row.responses === 0 ? "" : formatShare(row.share)),
        isNumber: true,
        spare: 2,
      },
    ];
    if (isPeriod(by) && [...rows, total].some(({ change }) => typeof change === "number"))
      columns.push({ heading: "CHANGE", text: changeText, isNumber: true, spare: 1 });
    const size = totals.cost > 0 ? (row: Bill) => row.cost : totalTokens;
    const largest = rows.reduce((most, row) => Math.max(most, size(row)), 0);
    printTable(output, columns, rows, { total, share: (row) => size(row) / (largest || 1) });
    output.write(`\n${describeTotal(counted)}`);
  }
}

export function printTools(output: Output, by: CallGrouping, counted: Counted<ToolRow>, flags: StatsFlags): void {
  const { rows, totals } = counted;
  if (flags.json) {
    printJson(output, counted);
  } else if (flags.csv) {
    printCsv(output, by, TOOL_FIELDS, rows);
  } else if (rows.length > 0) {
    const time = (ms: number | null) => (ms === null ? "" : formatElapsed(ms));
    const bytes = output.isTerminal ? formatBytes : formatCount;
    const columns: Column<ToolRow>[] = [
      { heading: by === "tool" ? "TOOL" : "SERVER", text: ({ key }) => key, flexible: { min: 16, max: 50 } },
      { heading: "CALLS", text: ({ calls }) => formatCount(calls), isNumber: true },
      {
        heading: "FAILED",
        text: ({ answered, failureRate }) => (answered > 0 ? `${(100 * failureRate).toFixed(1)}%` : "?"),
        style: ({ failures }) => (failures > 0 ? "error" : "dim"),
        isNumber: true,
      },
      { heading: "MEDIAN", text: ({ medianMs }) => time(medianMs), isNumber: true, spare: 2 },
      { heading: "95TH", text: ({ p95Ms }) => time(p95Ms), isNumber: true, spare: 3 },
      {
        heading: output.isTerminal ? "OUTPUT" : "BYTES",
        text: ({ outputBytes }) => bytes(outputBytes),
        isNumber: true,
        spare: 4,
      },
    ];
    // Without any usage, the cost is unknown and not zero.
    const hasCost = totals.responses > 0;
    if (hasCost)
      columns.push(
        {
          heading: "COST",
          text: (row) => costText({ cost: row.costUsd, unpriced: row.unpricedModels }),
          isNumber: true,
        },
        { heading: "SHARE", text: ({ share }) => formatShare(share), isNumber: true, spare: 1 },
      );
    const size = (row: ToolRow) => (row.key === NO_SERVER ? 0 : hasCost ? row.share : row.calls);
    const largest = rows.reduce((most, row) => Math.max(most, size(row)), 0);
    printTable(output, columns, rows, { share: (row) => size(row) / largest });
    const rest = by === "mcp" ? "The last row has all other costs.\n" : "";
    if (hasCost)
      output.write(
        `\nCOST is an estimate of what carrying the outputs cost.\n${rest}In all: ${describeTotal(counted)}`,
      );
  }
}

function printJson(output: Output, { totals, rows, previous }: Counted<unknown>): void {
  output.write(jsonLine({ totals: billFields(totals), rows, previous: previous && previousFields(previous) }));
}

type Cell = string | string[] | number | null | undefined;

function printCsv<Name extends string>(
  output: Output,
  by: string,
  names: readonly Name[],
  rows: Record<NoInfer<Name> | "key", Cell>[],
): void {
  const flat = (cell: Cell) => (Array.isArray(cell) ? cell.join(" ") : cell);
  output.write(csvLine([by, ...names]));
  for (const row of rows) output.write(csvLine([row.key, ...names.map((name) => row[name])].map(flat)));
}

/** `+12%`, or `×14` where a percentage would be hard to read. */
function changeText({ change, isOngoing }: Pick<SpendingRow, "change" | "isOngoing">): string {
  if (typeof change !== "number") return "";
  const percent = Math.round(100 * change);
  const text = change >= 9 ? `×${formatCount(Math.round(change + 1))}` : `${percent > 0 ? "+" : ""}${percent}%`;
  return isOngoing ? `so far ${text}` : text;
}

function describeTotal({ totals, previous }: Counted<unknown>): string {
  if (!previous) return `${describeCost(totals)}\n`;
  const hours = (previous.until - previous.since) / HOUR_MS;
  const length =
    hours >= 48
      ? plural(Math.round(hours / 24), "day")
      : hours >= 2
        ? plural(Math.round(hours), "hour")
        : plural(Math.round(hours * 60), "minute");
  const change = previous.change === null ? "" : `, so the change is ${changeText(previous)}`;
  const before =
    previous.totals.responses === 0 && previous.totals.unpriced.length === 0
      ? `The logs have nothing from the ${length} before.`
      : `The ${length} before: ${costText(previous.totals)}${change}.`;
  return `${describeCost(totals)}\n${before}\n`;
}
