// The findings in words, for the terminal, the viewer and the page alike.

import { formatDollars, plural } from "../text/format.js";
import { sumBy } from "../text/groups.js";
import { checksSeen, describeBreakages } from "./breakage-wording.js";
import { describeCauses, growthOf, isPennies, isUncounted, UNCOUNTED } from "./cost-wording.js";
import { describeFindings } from "./findings/wording.js";
import type { CacheMiss, ContextPoint, ContextReport, CostByCause, Report, TimeReport, Waste } from "./report.js";
import { duration, item, line, type Section, tokens } from "./section.js";
import { describeSummary } from "./summary-wording.js";

const CAUSES: Record<string, string> = {
  messages_changed: "an earlier message changed",
  system_changed: "the system prompt changed",
  tools_changed: "the tools changed",
  model_changed: "the model changed",
  model_switch: "the model changed",
  previous_message_not_found: "the API no longer knew the request before",
  unavailable: "the API could not say why",
  compaction: "the history was compacted",
  rewind: "the conversation was rewound",
  idle: "the cache expired",
  unknown: "the log shows no cause",
};
const PART_NAMES = { model: "model", tools: "tool", system: "system section", messages: "message" };
const BARS = "▁▂▃▄▅▆▇█";
const CHART_COLUMNS = 32;
const MAX_DIFF_LINES = 6;

const dollars = (cost: number | undefined) => (cost ? `, ${formatDollars(cost)}` : "");

/** Only for a session without faults, whose log could have shown some. */
export function verdictOn(report: Report): string | undefined {
  const { breakages, findings, cacheMisses, waste, checks, cost, lacksResults } = report;
  if (lacksResults) return undefined;
  const isClean = breakages.length + findings.length + waste.length === 0 && !cacheMisses.some(({ missed }) => missed);
  const sought = isUncounted(cost) ? "breakages or waste" : "breakages, cache misses or waste";
  return isClean ? `No ${sought} found; ${checksSeen(checks)}.` : undefined;
}

/** The sections that have something to say, the most important first. */
export function describeReport(report: Report): Section[] {
  const misses = report.cacheMisses.filter(({ missed }) => missed);
  return [
    report.summary.turns > 0 && describeSummary(report.summary),
    report.findings.length > 0 && describeFindings(report.findings),
    !verdictOn(report) && describeBreakages(report),
    report.cost.parts.length > 0 && describeCauses(report),
    isUncounted(report.cost) && { key: "causes", title: "Cost", summary: UNCOUNTED, items: [] },
    misses.length > 0 && describeMisses(misses, report.cost),
    report.waste.length > 0 && describeWaste(report.waste, report.cost),
    report.context.inputTokens > 0 && describeContext(report.context, report.cost),
    report.time.totalMs >= 1000 && describeTime(report.time),
  ].filter((section) => section !== false);
}

function describeMisses(misses: CacheMiss[], whole: CostByCause): Section {
  const cost = sumBy(misses, ({ extraCostUsd }) => extraCostUsd);
  const total = tokens(sumBy(misses, (miss) => miss.tokens));
  const isIncomplete = misses.some(({ extraCostUsd }) => extraCostUsd === undefined);
  const extra = cost ? `, ${formatDollars(cost)}${isIncomplete ? "+" : ""} extra` : "";
  const summary = `${plural(misses.length, "request")}, ${total} sent afresh${extra}`;
  const costliest = misses.toSorted((a, b) => (b.extraCostUsd ?? 0) - (a.extraCostUsd ?? 0) || b.tokens - a.tokens);
  const items = costliest.map((miss) => {
    const { cause, idleMs, models, divergence } = miss;
    const reason = Object.hasOwn(CAUSES, cause) ? CAUSES[cause] : cause.replaceAll("_", " ");
    const circumstances = [
      divergence && divergence.part !== "model" && `first at ${PART_NAMES[divergence.part]} ${divergence.where}`,
      models?.join(" → "),
      idleMs && `after ${duration(idleMs)} idle`,
    ];
    const changed = divergence?.diff.split("\n").filter((text) => /^[+-]/.test(text)) ?? [];
    const found = item(
      line(
        `${tokens(miss.tokens)}${dollars(miss.extraCostUsd)}: ${[reason, ...circumstances].filter(Boolean).join(", ")}`,
        "plain",
        miss,
      ),
      changed.slice(0, MAX_DIFF_LINES).map((text) => line(text, text.startsWith("+") ? "added" : "removed")),
    );
    return { ...found, isPennies: isPennies(whole, miss.extraCostUsd, miss.tokens) };
  });
  return { key: "cacheMisses", title: "Cache misses", summary, items };
}

function describeWaste(waste: Waste[], whole: CostByCause): Section {
  const count = sumBy(waste, ({ repeats }) => repeats.length);
  const items = waste.map((each) => {
    const times = each.repeats.length + 1;
    const what = each.kind === "reread" ? `Read ${times} times unchanged` : `Failed ${times} times in the same way`;
    const found = item(line(`${what}: ${each.call}`, "plain", each));
    return { ...found, isPennies: isPennies(whole, each.costUsd, each.carriedTokens ?? each.tokens) };
  });
  const summary = `${plural(count, "repeated call")}, about ${tokens(sumBy(waste, (each) => each.tokens))}`;
  return { key: "waste", title: "Waste", summary, items };
}

function describeContext({ outputs, timeline, inputTokens }: ContextReport, whole: CostByCause): Section {
  const { peak, compactions } = growthOf(timeline);
  const summary = `${chartOf(timeline, peak)} peak ${tokens(peak)}${compactions ? `, ${plural(compactions, "compaction")}` : ""}`;
  const items = outputs.map((output) => {
    const share = `, ${((100 * output.carriedTokens) / inputTokens).toFixed(1)}% of input`;
    const size = `${tokens(output.tokens)} × ${plural(output.requests, "request")}`;
    const found = item(line(`${size}${dollars(output.costUsd) || share}: ${output.call}`, "plain", output));
    return { ...found, isPennies: isPennies(whole, output.costUsd, output.carriedTokens) };
  });
  return { key: "context", title: "Context", summary: summary.trim(), items };
}

/** Each bar is the largest of its share of the requests. */
function chartOf(timeline: ContextPoint[], peak: number): string {
  const columns = Math.min(CHART_COLUMNS, timeline.length);
  const heights = new Array<number>(columns).fill(0);
  timeline.forEach((point, at) => {
    const column = Math.floor((at * columns) / timeline.length);
    heights[column] = Math.max(heights[column] ?? 0, Math.ceil((point.tokens / (peak || 1)) * BARS.length) - 1);
  });
  return heights.map((height) => BARS[height]).join("");
}

function describeTime({ totalMs, modelMs, toolsMs, userMs, slowest }: TimeReport): Section {
  const parts = `model ${duration(modelMs)}, tools ${duration(toolsMs)}, waiting for the user ${duration(userMs)}`;
  const items = slowest.map((slow) => item(line(`${duration(slow.durationMs)}: ${slow.call}`, "plain", slow)));
  return { key: "time", title: "Time", summary: `${duration(totalMs)}: ${parts}`, items };
}
