import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { costText, describeCost, totalTokens } from "../../../pricing/bill.js";
import { baseName } from "../../../render/presenters/parts.js";
import { formatDay, parsePeriod } from "../../../text/dates.js";
import { formatCount, formatDollars, formatShortCount } from "../../../text/format.js";
import type { SessionList, Stats } from "../../view-model/api.js";
import { hrefTo, type Route, setParams, useRoute } from "../route.js";
import { Chart, type Point } from "../ui/chart.js";
import { Figures } from "../ui/figures.js";
import { capitalised, costOf, elapsedText } from "../ui/format.js";
import { Notice } from "../ui/notice.js";
import { type Column, TableCard } from "../ui/table.js";
import { FilterBar, Indexing } from "./filter-bar.js";
import { filtersIn, useAnswer, useFacets } from "./filters.js";
import { NoSessions, PageFrame } from "./page-frame.js";

const REFRESH_MS = 10_000;
const PERIOD_DAYS = { day: 1, week: 7, month: 30.44 };
/** A log with a wrong clock must not stretch the chart over decades. */
const MAX_GAP = 366;

type Period = keyof typeof PERIOD_DAYS;
type Tool = Stats["tools"][number];

const known = (value: (tool: Tool) => number) => (tool: Tool) => (tool.answered > 0 ? value(tool) : null);

const TOOL_COLUMNS: Column<Tool>[] = [
  { heading: "Tool", text: ({ key }) => key, value: ({ key }) => key },
  { heading: "Calls", text: ({ calls }) => formatCount(calls), value: ({ calls }) => calls, bar: "plain" },
  {
    heading: "Failed",
    text: ({ answered, failures }) => (answered > 0 ? formatCount(failures) : "?"),
    value: known(({ failures }) => failures),
    bar: "bad",
  },
  {
    heading: "Failure rate",
    text: ({ answered, failureRate }) => (answered > 0 ? `${(100 * failureRate).toFixed(1)}%` : "?"),
    value: known(({ failureRate }) => failureRate),
  },
  {
    heading: "Output's cost",
    // Without a request that is known to have carried the output, there is nothing to estimate from.
    text: ({ carriedTokens, costUsd, unpricedModels }) =>
      carriedTokens > 0 ? costText({ cost: costUsd, unpriced: unpricedModels }) : "?",
    value: ({ carriedTokens, costUsd }) => (carriedTokens > 0 ? costUsd : null),
    bar: "plain",
  },
  { heading: "Median", text: ({ medianMs }) => elapsedText(medianMs), value: ({ medianMs }) => medianMs },
  { heading: "95% within", text: ({ p95Ms }) => elapsedText(p95Ms), value: ({ p95Ms }) => p95Ms },
];

const billColumns = (
  heading: string,
  nameOf: (key: string) => ComponentChildren,
): Column<Stats["models"][number]>[] => [
  { heading, text: ({ key }) => nameOf(key), value: ({ key }) => baseName(key) ?? key },
  { heading: "Cost", text: (bill) => costText(costOf(bill)), value: ({ costUsd }) => costUsd, bar: "plain" },
  {
    heading: "Tokens",
    text: (bill) => (bill.responses > 0 ? formatShortCount(totalTokens(bill)) : "?"),
    value: (bill) => (bill.responses > 0 ? totalTokens(bill) : null),
  },
];

export function StatsPage() {
  const { params } = useRoute();
  const by = params.by === "week" || params.by === "month" ? params.by : "day";
  const filters = filtersIn(params);
  const { facets, whereWeLooked } = useFacets() ?? {};
  const { value, error, isLoading } = useAnswer<Stats>("stats", { ...filters, by }, { refreshMs: REFRESH_MS });
  // The last answer stays while the next one loads, and must be drawn by the periods that it is in.
  const shown = useMemo(() => value && { stats: value, by: by as Period, filters }, [value]);
  return (
    <PageFrame title="Stats" summary={value && (isLoading ? "Loading…" : describeCost(costOf(value.totals)))}>
      <FilterBar params={params} facets={facets}>
        <select aria-label="Group by" value={by} onChange={(event) => setParams({ by: event.currentTarget.value })}>
          {Object.keys(PERIOD_DAYS).map((period) => (
            <option key={period} value={period}>
              By {period}
            </option>
          ))}
        </select>
      </FilterBar>
      {error && (
        <Notice kind="error" title="Cannot count">
          {error}
        </Notice>
      )}
      {!value && !error && <Indexing title="Counting…" />}
      {value?.sessions === 0 && <NoSessions whereWeLooked={whereWeLooked} advice="Try fewer filters." />}
      {!!shown?.stats.sessions && <Breakdown {...shown} facets={facets} />}
    </PageFrame>
  );
}

interface BreakdownProps {
  stats: Stats;
  by: Period;
  filters: Route["params"];
  facets: SessionList["facets"] | undefined;
}

function Breakdown({ stats, by, filters, facets }: BreakdownProps) {
  const { totals, sessions, tools, models, projects } = stats;
  const { points, hasLongGap } = useMemo(() => costPoints(stats, by, filters), [stats]);
  const sum = (name: "calls" | "failures") => formatCount(tools.reduce((total, tool) => total + tool[name], 0));
  const figures = {
    Cost: costText(costOf(totals)),
    Tokens: totals.responses > 0 ? formatShortCount(totalTokens(totals)) : "unknown",
    Sessions: formatCount(sessions),
    Calls: sum("calls"),
    "Failed calls": tools.length > 0 && tools.every(({ answered }) => answered === 0) ? "unknown" : sum("failures"),
  };
  // A row such as `unknown` is nothing to filter by.
  const linked = (name: "model" | "project", key: string, text = key) =>
    facets?.[`${name}s`].includes(key) ? <a href={hrefTo({ ...filters, [name]: key }, "/")}>{text}</a> : text;
  const project = (key: string) => [
    linked("project", key, baseName(key)),
    key !== baseName(key) && <small>{key}</small>,
  ];
  const table = { keyOf: ({ key }: { key: string }) => key, sortedBy: "Cost" };
  return (
    <>
      <Figures figures={figures} />
      <Chart
        title="Cost over time"
        headings={[capitalised(by), "Cost"]}
        shape="bars"
        points={points}
        format={formatDollars}
      >
        {hasLongGap && `A gap of more than ${MAX_GAP} ${by}s is drawn shorter than it was.`}
      </Chart>
      <TableCard {...table} title="Tools' time and failures" rows={tools} columns={TOOL_COLUMNS} sortedBy="Calls">
        The output's cost is an estimate of what the later requests paid to carry it. Times include waiting for
        approval.
      </TableCard>
      <div class="pair">
        <TableCard
          {...table}
          title="Cost by model"
          rows={models}
          columns={billColumns("Model", (key) => linked("model", key))}
        />
        <TableCard {...table} title="Cost by project" rows={projects} columns={billColumns("Project", project)} />
      </div>
    </>
  );
}

/** The axis is time, so periods in which nothing was spent are left empty. Each point links to its sessions. */
function costPoints({ periods }: Stats, by: Period, filters: Route["params"]) {
  const startOf = (key: string) => new Date(parsePeriod(key, new Date())?.start ?? 0);
  let [slot, hasLongGap] = [0, false];
  const points = periods.map((period, at): Point => {
    const { key } = period;
    const start = startOf(key);
    const gap = Math.round((+start - +startOf(periods[at - 1]?.key ?? key)) / 86_400_000 / PERIOD_DAYS[by]);
    hasLongGap ||= gap > MAX_GAP;
    slot += at === 0 ? 0 : Math.max(1, Math.min(gap, MAX_GAP));
    start.setDate(start.getDate() + 6);
    const href = hrefTo({ ...filters, since: key, until: by === "week" ? formatDay(start) : key }, "/");
    return { label: key, value: period.costUsd, text: costText(costOf(period)), slot, href };
  });
  return { points, hasLongGap };
}
