import { useMemo } from "preact/hooks";
import type { BlockSummary } from "../../../history/store/summary.js";
import { formatCount } from "../../../text/format.js";
import { groupBy } from "../../../text/groups.js";
import { blockHref } from "../route.js";
import { elapsedText, formatClock } from "../ui/format.js";
import { type Column, TableCard } from "../ui/table.js";
import { CallName, toolNameOf } from "./call-name.js";
import { callsOf, tookOf } from "./timeline.js";
import type { Session } from "./use-session.js";

type Tool = ReturnType<typeof toolOf>;

const TOOL_COLUMNS: Column<Tool>[] = [
  { heading: "Tool", text: ({ name }) => name, value: ({ name }) => name },
  { heading: "Calls", text: ({ calls }) => formatCount(calls), value: ({ calls }) => calls, bar: "plain" },
  {
    heading: "Failed",
    text: ({ failed }) => (failed === null ? "?" : formatCount(failed)),
    value: ({ failed }) => failed,
    bar: "bad",
  },
  { heading: "Time in all", text: ({ total }) => elapsedText(total), value: ({ total }) => total, bar: "plain" },
  { heading: "Slowest", text: ({ slowest }) => elapsedText(slowest), value: ({ slowest }) => slowest },
];

export const outcomeOf = ({ status, failed }: BlockSummary) => (failed && status === "ok" ? "check failed" : status);

/** The timeline as figures. */
export function CallTables({ session: { outline, bodies } }: { session: Session }) {
  const calls = useMemo(() => outline.turns.flatMap(callsOf), [outline, outline.version]);
  const tools = useMemo(() => [...groupBy(calls, toolNameOf)].map(toolOf), [calls]);
  const columns: Column<BlockSummary>[] = [
    {
      heading: "Call",
      text: (call) => (
        <a href={blockHref(call.id)}>
          <CallName {...{ call, bodies }} />
        </a>
      ),
      value: toolNameOf,
    },
    { heading: "Took", text: (call) => elapsedText(tookOf(call)), value: tookOf, bar: "plain" },
    {
      heading: "Outcome",
      text: (call) => <span class={call.failed ? "error" : undefined}>{outcomeOf(call)}</span>,
      value: (call) => Number(call.failed) + Number(call.status !== "ok") / 2,
    },
    { heading: "Turn", text: ({ turn }) => turn, value: ({ turn }) => turn, isOrdinal: true },
    { heading: "Start", text: ({ time }) => formatClock(time) || "–", value: ({ time }) => time, isOrdinal: true },
  ];
  return (
    <div class="page">
      <TableCard title="Calls" rows={calls} columns={columns} keyOf={({ index }) => index} sortedBy="Took" />
      <TableCard title="Tools" rows={tools} columns={TOOL_COLUMNS} keyOf={({ name }) => name} sortedBy="Time in all">
        A call's time includes waiting for approval, and a subagent's calls also count in the call that started it.
      </TableCard>
    </div>
  );
}

function toolOf([name, calls]: [string, BlockSummary[]]) {
  const times = calls.flatMap((call) => tookOf(call) ?? []);
  const isAnswered = calls.some(({ status }) => status !== "running" && status !== "unanswered");
  return {
    name,
    calls: calls.length,
    failed: isAnswered ? calls.filter(({ status }) => status === "error").length : null,
    total: times.length > 0 ? times.reduce((sum, time) => sum + time, 0) : null,
    slowest: times.length > 0 ? times.reduce((most, time) => Math.max(most, time), 0) : null,
  };
}
