// Machines, forks and unfinished merges repeat rows. This decides which copy counts, and `views.ts` says the same in SQL.

import {
  type CommonRow,
  cellsOf,
  ownColumns,
  type Row,
  TABLE_NAMES,
  type TableName,
} from "../../sessions/tables/columns.js";
import { groupBy } from "../../text/groups.js";
import { LONGEST_RESPONSE_MS } from "../../transcript/usage.js";

const inputOf = (row: Row<"responses">) =>
  (row.input_tokens ?? 0) + (row.cache_write_tokens ?? 0) + (row.cache_read_tokens ?? 0);

/** A copy may have been taken before the session, the response or the call had ended. Each is a whole number. */
const PROGRESS: { [Table in TableName]: (row: Row<Table>) => number } = {
  sessions: (row) => row.end_time ?? 0,
  responses: (row) => (row.output_tokens ?? 0) * 2 ** 28 + 2 * inputOf(row) + Number(!row.unpriced),
  calls: (row) =>
    (row.has_result ? (row.status === "ok" ? 2 : row.status ? 3 : 1) : 0) * 2 ** 40 + (row.carried_tokens ?? 0),
  changes: (row) => Number(typeof row.added_lines === "number"),
  checks: (row) => Number(!!row.outcome),
  texts: () => 0,
};

const CONTENT = new Map(TABLE_NAMES.map((table) => [table, ownColumns(table).filter(({ isContent }) => isContent)]));
export const contentColumns = (table: TableName) => CONTENT.get(table) ?? [];

export const hasContent = (table: TableName, row: CommonRow) =>
  contentColumns(table).some(({ name }) => cellsOf(row)[name]);

export function fullnessOf<Table extends TableName>(table: Table, row: Row<Table>): number {
  return PROGRESS[table](row) + (hasContent(table, row) ? 0.5 : 0);
}

/** The one that counts comes first. */
function byRank(a: CommonRow, b: CommonRow): number {
  const [ofA, ofB] = [a.machine ?? "", b.machine ?? ""];
  return (
    (b.fullness ?? 0) - (a.fullness ?? 0) ||
    a.session_start - b.session_start ||
    (a.pushed_at ?? 0) - (b.pushed_at ?? 0) ||
    Number(ofA > ofB) - Number(ofA < ofB)
  );
}

/** One copy of each row. Of two that rank alike, the earlier in the list. */
export function eachOnce<Table extends TableName>(table: Table, rows: Row<Table>[]): Row<Table>[] {
  return [...groupBy(rows, ({ id }) => id).values()].flatMap((copies) => {
    if (copies.length === 1) return copies;
    return table === "responses" ? (toldApart(copies).map(best) as Row<Table>[]) : [best(copies)];
  });
}

const best = <Copy extends CommonRow>(copies: Copy[]) =>
  copies.reduce((best, row) => (byRank(row, best) < 0 ? row : best));

/**
 * A log can end with a sum that takes the place of its single responses, as Claude Code's printed output does.
 * Returns `old` without those that `fresh` no longer has, where their session's sums have grown by as much.
 */
export function withoutSummedUp(old: Row<"responses">[], fresh: Row<"responses">[]): Row<"responses">[] {
  const tokensIn = (rows: Row<"responses">[] = []) =>
    rows.reduce((sum, row) => sum + inputOf(row) + (row.output_tokens ?? 0), 0);
  const bySession = (rows: Row<"responses">[]) => groupBy(rows, ({ session_key }) => session_key);
  const [sums, oldSums] = [fresh, old].map((rows) => bySession(rows.filter(({ is_sum }) => is_sum)));
  const ids = new Set(fresh.map(({ id }) => id));
  const gone = bySession(
    old.filter(({ id, is_sum, session_key }) => !is_sum && sums?.has(session_key) && !ids.has(id)),
  );
  const replaced = new Set(
    [...gone].flatMap(([key, rows]) =>
      tokensIn(rows) <= tokensIn(sums?.get(key)) - tokensIn(oldSums?.get(key)) ? rows : [],
    ),
  );
  return old.filter((row) => !replaced.has(row));
}

/** Some gateways give every response one id. As in the index, a copy has the same input, or else nearly the same time. */
function toldApart(copies: Row<"responses">[]): Row<"responses">[][] {
  const variants = [...groupBy(copies, (row) => (row.is_sum ? 0 : inputOf(row))).values()].map(best);
  const timeOf = ({ time }: CommonRow) => time ?? Number.MAX_VALUE;
  const responses: Row<"responses">[][] = [];
  let last = -Infinity;
  for (const row of variants.sort((a, b) => timeOf(a) - timeOf(b))) {
    if (responses.length === 0 || (row.time ?? last) - last >= LONGEST_RESPONSE_MS) responses.push([]);
    responses.at(-1)?.push(row);
    last = row.time ?? last;
  }
  return responses;
}
