// What all kinds of advice word alike.
import { costText } from "../../pricing/bill.js";
import { formatList, formatShortCount, plural } from "../../text/format.js";
import { groupBy } from "../../text/groups.js";
import { oneLine } from "../../text/sanitize.js";
import { truncate } from "../../text/truncate.js";
import type { Fix } from "../../transcript/remedies.js";
import type { Amount, Spot } from "./advice.js";
import type { AdviceFacts } from "./facts.js";

const MAX_QUOTED = 120;
const SECRET_VALUE =
  /(?<=(?:token|secret|passw(?:or)?d|key|authorization)\w{0,20}(?:=|: ?)["']?(?:(?:bearer|basic) )?)(?!bearer |basic )[^\s"'$]{6,}|(?<=:\/\/[^\s/:@]{1,80}:)[^\s/@]+(?=@)/gi;

/** Fewer are a coincidence. */
export const MIN_SESSIONS = 3;

/**
 * Text from a log, as a span of Markdown code that it cannot leave. An agent will read the fix as the user's word,
 * and the file that it goes into is often committed.
 */
export function code(text: string): string {
  const safe = oneLine(text.slice(0, 8 * MAX_QUOTED)).replace(SECRET_VALUE, "…");
  return `\`${truncate(safe.replaceAll("`", "'"), MAX_QUOTED)}\``;
}

export const sessionCount = (spots: Spot[]) => new Set(spots.map(({ session }) => session)).size;

export const habit = (text: string): Fix => ({ where: "Make it a habit", text, isGeneral: true });

export const instructionsFile = ({ sessions }: AdviceFacts, { session }: Spot) =>
  sessions.get(session)?.remedies.instructions ?? "AGENTS.md";

/** For the instructions of each agent that it happened to. */
export function instruction(facts: AdviceFacts, spots: Spot[], line: string): Fix {
  const files = groupBy(spots, (spot) => instructionsFile(facts, spot));
  return {
    where: `Add to ${largestFirst(files)
      .map(([file]) => file)
      .join(" and ")}`,
    text: `- ${line}`,
  };
}

/** Ties go by name, so that the order of the index's rows does not matter. */
export function largestFirst<Item>(groups: Map<string, Item[]>): [string, Item[]][] {
  return [...groups].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || (a < b ? -1 : 1));
}

export const commonest = (texts: string[]) => largestFirst(groupBy(texts, (text) => text))[0]?.[0] ?? "";

/** `a, b and 3 more`. */
export function someOf(names: string[], limit = 3): string {
  const shown = names.length > limit + 1 ? [...names.slice(0, limit), `${names.length - limit} more`] : names;
  return formatList(shown);
}

export const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? 0;

/** Settings differ from agent to agent. */
export function byAgent<Item extends Spot>({ sessions }: AdviceFacts, items: Item[]) {
  return [...groupBy(items, ({ session }) => sessions.get(session)?.agent).values()].map((own) => ({
    remedies: sessions.get((own[0] as Item).session)?.remedies ?? {},
    own,
  }));
}

/** The same for several checkouts of a repository. */
export function projectName({ sessions }: AdviceFacts, { session }: Pick<Spot, "session">): string {
  return sessions.get(session)?.project?.replace(/^.*[/\\](?=.)/, "") ?? "";
}

export const ESTIMATE_NOTE = "Amounts are estimates of what a fix would have saved, and none is counted twice.";

/** `12 sessions · about $4.20 and 3 min`. */
export function figuresOf({ sessions, amount, ms }: { sessions: number; amount?: Amount; ms?: number }): string {
  const spent = amount && (amount.cost > 0 ? costText(amount) : `${formatShortCount(amount.tokens)} tokens`);
  const estimates = [spent, ms !== undefined && ms >= 30_000 && `${Math.round(ms / 60_000)} min`].filter(Boolean);
  return plural(sessions, "session") + (estimates.length > 0 ? ` · about ${estimates.join(" and ")}` : "");
}

/** Without the session's folder in its paths, so that it is short, and the same in every checkout. */
export function inProject({ sessions }: AdviceFacts, { session }: Spot, text: string): string {
  const cwd = sessions.get(session)?.cwd;
  return cwd && cwd.length > 1 ? text.replaceAll(`${cwd}/`, "") : text;
}
