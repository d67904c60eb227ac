// Forks, copies and recordings repeat responses, calls and checks. Each counts once, and this decides where.
import { groupBy } from "../../text/groups.js";
import { LONGEST_RESPONSE_MS } from "../../transcript/usage.js";
import { byClaim } from "../session.js";
import { type IndexFile, LIST } from "./index-file.js";
import type { SessionLogs } from "./session-table.js";

const INPUT = "(input_tokens + cache_write_tokens + cache_read_tokens)";
/** Of the rows with one key, the fullest counts: a copy may have been taken before the response or the call had ended. */
const FULLNESS = {
  responses: `output_tokens * ${2 ** 28} + 2 * ${INPUT} + (modifiers IS NOT NULL)`,
  calls: "iif(status IS NULL, 0, 1 + (status != 'ok'))",
  checks: "(outcome != 'unknown') + (lines IS NOT NULL)",
};
/** What tells apart two responses with one id. A running total changes in both, and stays the same response. */
const MARKS = { responses: `iif(modifiers -> 'sum' IS NULL, ${INPUT}, 0), time`, calls: "0, NULL", checks: "0, NULL" };
const IN_A_SESSION = "log IN (SELECT id FROM logs WHERE session IS NOT NULL)";

type Row = [
  key: number,
  log: number,
  position: number,
  countsFor: number | null,
  fullness: number,
  isCopied: 1 | null,
  input: number,
  time: number | null,
];

const fullestOf = (rows: Row[]) => rows.reduce((best, row) => (row[4] > best[4] ? row : best));

/** A gateway that gives every response one id does so in every session. A copy keeps the input, or else the time. */
function toldApart(rows: Row[]): Row[][] {
  const [, , , , , , firstInput] = rows[0] as Row;
  if (rows.every((row) => row[6] === firstInput) || rows.some((row) => !row[6] || row[7] === null)) return [rows];
  const timeOf = (row: Row) => row[7] as number;
  const responses: Row[][] = [];
  const byInput = new Map<number, Row[]>();
  let last: { row: Row; copies: Row[] } | undefined;
  for (const row of rows.sort((a, b) => timeOf(a) - timeOf(b) || a[6] - b[6])) {
    const near = last && timeOf(row) - timeOf(last.row) < LONGEST_RESPONSE_MS ? last.copies : undefined;
    const copies = byInput.get(row[6]) ?? near ?? [];
    if (copies.push(row) === 1) responses.push(copies);
    byInput.set(row[6], copies);
    last = { row, copies };
  }
  return responses;
}

/** Sets `counts_for` and `is_copied`. The sessions that gain or lose by it then await their totals. */
export function settleRepeats(index: IndexFile, sessions: SessionLogs[]): void {
  const owners = new Map(sessions.flatMap((session) => session.logs.map((log) => [log, session])));
  const ownerOf = ([, log]: Row) => owners.get(log) as SessionLogs;
  const byOwner = (a: Row, b: Row) =>
    ownerOf(a) === ownerOf(b)
      ? ownerOf(a).logs.indexOf(a[1]) - ownerOf(a).logs.indexOf(b[1])
      : byClaim(ownerOf(a), ownerOf(b));
  const affected = new Set<number | undefined>();

  for (const [table, fullness] of Object.entries(FULLNESS)) {
    const keys = index.value<string>(`SELECT json_group_array(key) FROM ${table} WHERE ${IN_A_SESSION}`);
    const repeated = Float64Array.from(JSON.parse(keys ?? "[]") as number[])
      .sort()
      .filter((key, at, all) => key === all[at + 1]);
    const rows = index.select<Row>(
      `key, log, position, counts_for, ${fullness}, is_copied, ${MARKS[table as keyof typeof MARKS]}`,
      `${table} WHERE (counts_for IS NOT log OR key IN ${LIST}) AND +${IN_A_SESSION}`,
      `[${repeated}]`,
    );
    const updates: unknown[][] = [];
    for (const copies of [...groupBy(rows, ([key]) => key).values()].flatMap(toldApart)) {
      const [first] = copies.sort(byOwner) as [Row];
      const fullest = fullestOf(copies);
      const copied = new Set([...groupBy(copies, ownerOf).values()].slice(1).map(fullestOf));
      for (const row of copies) {
        const [, log, position, before, , wasCopied] = row;
        const countsFor = row === fullest ? first[1] : null;
        const isCopied = copied.has(row) ? 1 : null;
        // A row that counts for another log's session may also have changed.
        if (countsFor === before && isCopied === wasCopied && (countsFor ?? log) === log) continue;
        updates.push([log, position, countsFor, isCopied]);
        for (const each of [before ?? 0, ...copies.map(([, log]) => log)]) affected.add(owners.get(each)?.row);
      }
    }
    index.forEachRow(
      `UPDATE ${table} SET counts_for = $2, is_copied = $3 FROM $rows WHERE log = $0 AND position = $1`,
      updates,
    );
  }
  index.run(`UPDATE sessions SET calls = NULL WHERE id IN ${LIST}`, JSON.stringify([...affected]));
}
