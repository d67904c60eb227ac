// Cost by cause in words, and which findings are too small to lead with.
import { costText, describeCost } from "../pricing/bill.js";
import { lacksPrice } from "../pricing/gaps.js";
import { formatShare, formatShortCount, plural } from "../text/format.js";
import { groupBy } from "../text/groups.js";
import { oneLine } from "../text/sanitize.js";
import type { Cause, ContextPoint, ContextReport, CostByCause, CostPart, Report } from "./report.js";
import type { Item, Section } from "./section.js";

/** A finding with less of its session's cost than this is pennies. */
const MIN_SHARE = 0.02;
/** From this size on, the report leads with how large the context grew. */
const LARGE_CONTEXT_TOKENS = 150_000;
const MAX_NAMES = 3;

export const UNCOUNTED = "unknown, as the log counts no tokens";
export const isUncounted = ({ totalTokens, unpriced }: CostByCause) => totalTokens === 0 && !unpriced.every(lacksPrice);

const OTHERS: Record<string, string> = {
  fees: "fees for the provider's tools",
  side_requests: "requests outside the conversation",
  summed_requests: "input that the log only sums up",
};

type Amount = Pick<CostPart, "costUsd" | "tokens" | "share">;
type Group = Amount & { cause: Cause; parts: CostPart[] };

const sumOf = (parts: Amount[]): Amount => ({
  costUsd: parts.reduce((sum, part) => sum + part.costUsd, 0),
  tokens: parts.reduce((sum, part) => sum + part.tokens, 0),
  share: parts.reduce((sum, part) => sum + part.share, 0),
});

/** Whether it is a small share of the session. Where the session's size is unknown, nothing is. */
export function isPennies(cost: CostByCause, costUsd: number | undefined, tokens: number): boolean {
  if (cost.sharesOf === "cost" && costUsd !== undefined) return costUsd < cost.totalUsd * MIN_SHARE;
  return tokens < cost.totalTokens * MIN_SHARE;
}

/** For a short report. A section of nothing but pennies goes too, except for the context, which has its chart. */
export function withoutPennies(sections: Section[]): Section[] {
  return sections.flatMap((section) => {
    const items = section.items.filter(({ isPennies }) => !isPennies);
    return items.length > 0 || section.items.length === 0 || section.key === "context" ? { ...section, items } : [];
  });
}

export function describeCauses({ cost, context }: Pick<Report, "cost" | "context">): Section {
  const groups = [...groupBy(cost.parts, ({ cause }) => cause)]
    .map(([cause, parts]): Group => ({ cause, parts, ...sumOf(parts) }))
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share);
  const amountOf = ({ costUsd, tokens }: Amount) =>
    cost.sharesOf === "cost" ? costText({ cost: costUsd, unpriced: [] }) : formatShortCount(tokens);
  const width = Math.max(...groups.map((group) => amountOf(group).length));
  const rows = groups.map((group) => {
    const names = group.parts.flatMap((part) => {
      if (part.name === undefined) return [];
      const name = group.cause === "other" ? OTHERS[part.name] : part.name;
      return group.parts.length > 1 ? `${name} ${amountOf(part)}` : `${name}`;
    });
    const listed =
      names.slice(0, MAX_NAMES).join(", ") + (names[MAX_NAMES] ? `, ${names.length - MAX_NAMES} more` : "");
    const figures = `${amountOf(group).padStart(width)} ${formatShare(group.share).padStart(4)}`;
    return row(`${figures}  ${titleOf(group.cause, cost)}${listed && `: ${oneLine(listed)}`}`, "plain");
  });
  if (cost.copiedUsd >= 0.005) {
    const copied = costText({ cost: cost.copiedUsd, unpriced: [] });
    rows.push(row(`${copied} of all this is history that it copied from another session.`, "dim"));
  }
  const bill = describeCost({ cost: cost.totalUsd, unpriced: cost.unpriced });
  return {
    key: "causes",
    title: "Cost",
    summary: cost.sharesOf === "cost" ? bill : `${formatShortCount(cost.totalTokens)} tokens, ${bill}`,
    items: [row(leadOf(groups, cost, context), "strong"), ...rows],
  };
}

const row = (text: string, style: Item["style"]): Item => ({ text, style, details: [] });

function titleOf(cause: Cause, { startTokens, parts }: CostByCause): string {
  const hasSubagents = parts.some((part) => part.cause === "subagents");
  return {
    fixed_start: `fixed start of the context (about ${formatShortCount(startTokens)} tokens)`,
    conversation: "carried conversation",
    tool_output: "carried tool output",
    cache_misses: hasSubagents ? "cache misses outside subagents" : "cache misses",
    model_output: "model output",
    subagents: "subagents",
    other: "other",
  }[cause];
}

export const growthOf = (timeline: ContextPoint[]) => ({
  peak: timeline.reduce((most, { tokens }) => Math.max(most, tokens), 0),
  compactions: timeline.filter(({ afterCompaction }) => afterCompaction).length,
});

/** What cost most, in a sentence that fits 80 columns. */
function leadOf(groups: Group[], cost: CostByCause, { timeline }: ContextReport): string {
  const took = ({ costUsd, share }: Amount) =>
    cost.sharesOf === "cost"
      ? `cost ${costText({ cost: costUsd, unpriced: cost.unpriced })}`
      : `took ${formatShare(share)} of the tokens`;
  const carried = sumOf(groups.filter(({ cause }) => cause === "conversation" || cause === "tool_output"));
  const { peak, compactions } = growthOf(timeline);
  const [largest] = groups;
  if (!largest) return "Nothing was spent.";
  if (peak >= LARGE_CONTEXT_TOKENS && carried.share >= largest.share) {
    const how = compactions > 0 ? `with ${plural(compactions, "compaction")}` : "without a compaction";
    return `The context grew to ${formatShortCount(peak)} ${how}; carrying it ${took(carried)}.`;
  }
  const subject = {
    fixed_start: "The fixed start of the context",
    conversation: "Carrying the conversation",
    tool_output: "Carrying tools' output",
    cache_misses: "Cache misses",
    model_output: "The model's output",
    subagents: "Subagents",
    other: "Requests that the log gives no context for",
  }[largest.cause];
  return `${subject} ${took(largest)}${groups.length > 1 ? ", the largest part" : ""}.`;
}
