import { useMemo } from "preact/hooks";
import {
  addToBill,
  type Bill,
  costText,
  describeCost,
  emptyBill,
  exactCostText,
  priceIn,
  totalTokens,
} from "../../../pricing/bill.js";
import { formatCount, formatDollars, formatShortCount } from "../../../text/format.js";
import { entryOf } from "../../../text/groups.js";
import { blockHref } from "../route.js";
import { Chart, type Point } from "../ui/chart.js";
import { Figures } from "../ui/figures.js";
import { formatClock } from "../ui/format.js";
import { Notice } from "../ui/notice.js";
import { type Column, TableCard } from "../ui/table.js";
import type { Outline } from "./outline.js";
import type { Session } from "./use-session.js";

type TurnBill = Bill & { turn: number; title: string; href: string };

const TURN_COLUMNS: Column<TurnBill>[] = [
  {
    heading: "Turn",
    text: ({ title, href }) => <a href={href}>{title}</a>,
    value: ({ turn }) => turn,
    isOrdinal: true,
  },
  { heading: "Cost", text: costText, value: ({ cost }) => cost, bar: "plain" },
  { heading: "Tokens", text: (bill) => formatShortCount(totalTokens(bill)), value: totalTokens },
];

export function UsageTab({ session: { outline } }: { session: Session }) {
  const { total, context, spent, turns } = useMemo(() => usageOf(outline), [outline, outline.version]);
  if (total.responses === 0)
    return (
      <Notice kind="empty" title="No usage">
        This log has no counts of tokens.
      </Notice>
    );
  const figures = {
    Cost: costText(total),
    Responses: formatCount(total.responses),
    Output: formatShortCount(total.outputTokens),
    "Uncached input": formatShortCount(total.inputTokens),
    "Cache writes": formatShortCount(total.cacheWriteTokens),
    "Cache reads": formatShortCount(total.cacheReadTokens),
  };
  return (
    <div class="page">
      <Figures figures={figures} />
      <Chart
        title="Context over time"
        headings={["Response", "Tokens"]}
        shape="area"
        points={context}
        format={formatShortCount}
      />
      {total.cost > 0 && (
        <Chart
          title="Cost over time"
          headings={["Response", "Cost so far"]}
          shape="area"
          points={spent}
          format={formatDollars}
        />
      )}
      <TableCard title="Cost by turn" keyOf={({ turn }) => turn} sortedBy="Cost" rows={turns} columns={TURN_COLUMNS} />
      <p class="dim">{describeCost(total)}. Costs include subagents, and the context is the main thread's.</p>
    </div>
  );
}

function usageOf(outline: Outline) {
  const total = emptyBill();
  const context: Point[] = [];
  const spent: Point[] = [];
  const turns = new Map<number, TurnBill>();
  const responses = [...outline.responses()];
  // A subagent's blocks can come after later ones of the main thread.
  if (responses.every(([, { time }]) => time)) responses.sort(([, a], [, b]) => (a.time ?? 0) - (b.time ?? 0));
  for (const [usage, { id, turn, time, parent }] of responses) {
    const place = { label: `Turn ${turn}${time ? `, ${formatClock(time)}` : ""}`, href: blockHref(id) };
    const { title = "", blocks = [] } = outline.turns[turn - 1] ?? {};
    const fresh = () => ({ ...emptyBill(), turn, title: `${turn}. ${title}`, href: blockHref(blocks[0]?.id ?? id) });
    addToBill(entryOf(turns, turn, fresh), usage, priceIn(usage));
    addToBill(total, usage, priceIn(usage));
    spent.push({ ...place, value: total.cost, text: exactCostText(total), slot: spent.length });
    // Usage without a response, such as an advisor's, is of another context.
    const size = totalTokens(usage) - usage.outputTokens;
    if (!parent && usage.responseId)
      context.push({ ...place, value: size, text: formatCount(size), slot: context.length });
  }
  return { total, context, spent, turns: [...turns.values()] };
}
