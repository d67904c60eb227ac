import { addBill, addToBill, type Bill, emptyBill } from "../../pricing/bill.js";
import type { PriceList } from "../../pricing/price-list.js";
import { entryOf } from "../../text/groups.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import {
  BILL_COLUMNS,
  type BillRow,
  billOf,
  counted,
  forEachResponse,
  QUARTER_HOUR_MS,
  TIME,
} from "../index/totals.js";
import { allOf, type Choice, chosenSessions, namesModel } from "./choose.js";
import { isPeriod, PERIODS } from "./periods.js";
import { findSessions } from "./sessions.js";
import {
  type Key,
  type Previous,
  previousOf,
  previousRange,
  rankedSpending,
  type Spending,
  spendingOverTime,
  totalOf,
} from "./spending-rows.js";
import { billsByTrigger, REST, type TriggerGrouping } from "./triggers.js";

export const GROUPINGS = [...PERIODS, "project", "model", "agent", "session", "branch", "command", "subagent"] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** These need `DEPTH.facts`. */
export const isByTrigger = (by: string): by is TriggerGrouping => Object.hasOwn(REST, by);

const COLUMNS: Partial<Record<Grouping, string>> = {
  project: "folder",
  model: "model",
  agent: "agent",
  session: "chosen.id",
};

export function spendingBy(index: IndexFile, grouping: Grouping, choice: Choice, prices: PriceList): Spending {
  if (isPeriod(grouping))
    return spendingOverTime(grouping, choice, (range) =>
      Array.from(billsBy(index, undefined, { ...choice, ...range }, prices), ([quarter, bill]) => [
        Number(quarter) * QUARTER_HOUR_MS,
        bill,
      ]),
    );
  const rest = isByTrigger(grouping) ? REST[grouping] : undefined;
  const bills: Map<Key, Bill> = isByTrigger(grouping)
    ? billsByTrigger(index, grouping, choice, prices)
    : billsBy(index, COLUMNS[grouping], choice, prices);
  if (rest) addUncounted(bills, index, `'${rest}'`, choice);
  const sessions = grouping === "session" ? findSessions(index, choice) : [];
  return rankedSpending(bills, { rest, sessions: new Map(sessions.map((session) => [session.row, session])) });
}

export function spendingBefore(
  index: IndexFile,
  choice: Choice,
  prices: PriceList,
  totals: Bill,
): Previous | undefined {
  const range = previousRange(choice);
  return range && previousOf(range, totalOf(billsBy(index, "agent", { ...choice, ...range }, prices)), totals);
}

/** By a column, or else by the quarter of an hour. Only where the range cuts a quarter are responses priced anew. */
function billsBy(index: IndexFile, column: string | undefined, choice: Choice, prices: PriceList): Map<Key, Bill> {
  const { since, until, model } = choice;
  const [chosen, ...ofChosen] = chosenSessions(index, choice);
  const bills = new Map<Key, Bill>();

  const [whole, ...ofWhole] = allOf([
    [`quarter * ${QUARTER_HOUR_MS} >= ?`, since],
    [`(quarter + 1) * ${QUARTER_HOUR_MS} <= ?`, until],
    [namesModel("model", choice), model],
  ]);
  const sums = BILL_COLUMNS.map((name) => `total(totals.${name})`);
  const kept = index.select<[Key, string[] | null, BillRow]>(
    "name, json(unpriced), json(bill)",
    `(SELECT ${column ?? "quarter"} AS name, unpriced, json_array(${sums}) AS bill
      FROM totals JOIN ${chosen} AS chosen ON chosen.id = session WHERE ${whole} GROUP BY 1, 2)`,
    ...ofChosen,
    ...ofWhole,
  );
  for (const [key, unpriced, bill] of kept) addBill(entryOf(bills, key, emptyBill), billOf(bill, unpriced ?? []));

  const lastQuarter = `min(end, ${until === undefined ? "end" : Math.floor(until) - 1}) / ${QUARTER_HOUR_MS}`;
  addUncounted(bills, index, column === "model" ? "'unknown'" : (column ?? lastQuarter), choice);

  const cut = [since, until].flatMap((time) =>
    time && time % QUARTER_HOUR_MS ? Math.floor(time / QUARTER_HOUR_MS) : [],
  );
  if (cut.length === 0) return bills;
  const quarter = `${TIME} / ${QUARTER_HOUR_MS}`;
  const [part, ...ofPart] = allOf([
    [`(time IS NULL OR time / ${QUARTER_HOUR_MS} IN ${LIST})`, JSON.stringify(cut)],
    [`${quarter} IN ${LIST}`, JSON.stringify(cut)],
    [`${TIME} >= ?`, since],
    [`${TIME} < ?`, until],
    [namesModel("model", choice), model],
  ]);
  forEachResponse<Key>(
    index,
    prices,
    [column ?? quarter, `${counted("responses", chosen)} AND ${part}`, ...ofChosen, ...ofPart],
    (key, response, cost) => addToBill(entryOf(bills, key, emptyBill), response, cost),
  );
  return bills;
}

/** Sessions whose logs count no tokens add nothing to a bill but that it is incomplete. `key` is an SQL expression. */
function addUncounted(bills: Map<Key, Bill>, index: IndexFile, key: string, choice: Choice): void {
  const [chosen, ...ofChosen] = chosenSessions(index, choice);
  const from = `(SELECT DISTINCT ${key} AS name, unpriced_models FROM ${chosen} AS chosen WHERE lacks_tokens)`;
  for (const [name, unpriced] of index.select<[Key, string[]]>("name, json(unpriced_models)", from, ...ofChosen))
    addBill(entryOf(bills, name, emptyBill), { ...emptyBill(), unpriced });
}
