// Spending by what was going on at each response: the branch, the command or skill, the subagent.
import { type Trigger, UNKNOWN_TYPE } from "../../insights/triggers.js";
import { addToBill, type Bill, emptyBill } from "../../pricing/bill.js";
import type { PriceList } from "../../pricing/price-list.js";
import { entryOf, groupBy } from "../../text/groups.js";
import type { IndexFile } from "../index/index-file.js";
import { forEachResponse } from "../index/totals.js";
import { parentPlaceOf } from "../layouts.js";
import { type Choice, chosenResponses } from "./choose.js";

/** The row for what belongs to none of the others. */
export const REST = {
  branch: "(no branch)",
  command: "(no command)",
  subagent: "(main conversation)",
} as const;

export type TriggerGrouping = keyof typeof REST;

/** A call's record and its subagent's first can be written in either order. */
const CLOCK_SLACK_MS = 1000;

export function billsByTrigger(
  index: IndexFile,
  grouping: TriggerGrouping,
  choice: Choice,
  prices: PriceList,
): Map<string, Bill> {
  const column = { branch: "fact.branch", command: "slash_command", subagent: "subagent" }[grouping];
  const inherited = grouping === "branch" ? undefined : triggersOfSubagentLogs(index);
  const bills = new Map<string, Bill>();
  forEachResponse<[log: number, own: string | null]>(
    index,
    prices,
    [`json_array(log, ${column})`, ...chosenResponses(index, choice)],
    ([log, own], response, cost) => {
      const name = own ?? (grouping === "branch" ? undefined : inherited?.get(log)?.[grouping]);
      addToBill(entryOf(bills, name ?? REST[grouping], emptyBill), response, cost);
    },
  );
  return bills;
}

type Log = [
  id: number,
  session: number,
  path: string,
  hasParent: number,
  start: number | null,
  brief: number | null,
  type: string | null,
];
type Start = [
  session: number,
  log: number,
  time: number | null,
  briefs: number[],
  subagent: string,
  command: string | null,
  durationMs: number | null,
];

/** A subagent's own log seldom says what it was started as, or for. The call that started it does. */
export function triggersOfSubagentLogs(index: IndexFile): Map<number, Trigger> {
  const logs = index
    .select<Log>(
      `id, session, coalesce(copy_of, path), summary ->> '$.info.parentId' IS NOT NULL, summary ->> 'start',
        (SELECT brief_key FROM responses WHERE log = logs.id LIMIT 1), summary ->> '$.info.subagentType'`,
      "logs WHERE session IS NOT NULL",
    )
    .filter(([, , path, hasParent]) => hasParent || parentPlaceOf(path));
  const starts = groupBy(
    index.select<Start>(
      "session, log, time, json(brief_keys), subagent, slash_command, duration_ms",
      "calls CROSS JOIN logs ON logs.id = log WHERE subagent IS NOT NULL AND session IS NOT NULL",
    ),
    ([session]) => session,
  );
  const triggers = new Map<number, Trigger>();
  // The oldest first, so that a subagent's own command is known before it hands that on.
  for (const log of logs.sort((a, b) => (a[4] ?? 0) - (b[4] ?? 0))) {
    const [, parent = 0, , , subagent = UNKNOWN_TYPE, command] = startOf(log, starts.get(log[1]) ?? []) ?? [];
    triggers.set(log[0], { subagent: log[6] ?? subagent, command: command ?? triggers.get(parent)?.command });
  }
  return triggers;
}

/** The latest call before it with its brief. Failing that, one that was under way, if all of those asked for the same. */
function startOf([id, , , , start, brief]: Log, starts: Start[]): Start | undefined {
  const earlier = starts
    .filter(([, log, time]) => log !== id && (time === null || start === null || time <= start + CLOCK_SLACK_MS))
    .sort((a, b) => (b[2] ?? 0) - (a[2] ?? 0));
  const briefed = earlier.find(([, , , briefs]) => brief !== null && briefs.includes(brief));
  if (briefed || start === null) return briefed;
  const open = earlier.filter(
    ([, , time, , , , durationMs]) => time !== null && start <= time + (durationMs ?? Infinity) + CLOCK_SLACK_MS,
  );
  return open.every(([, , , , subagent]) => subagent === open[0]?.[4]) ? open[0] : undefined;
}
