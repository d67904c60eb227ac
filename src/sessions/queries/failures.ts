import { groupBy } from "../../text/groups.js";
import type { Filters } from "../filters.js";
import type { IndexFile } from "../index/index-file.js";
import { textsOfPage } from "../index/text-tables.js";
import { byClaim, type Session } from "../session.js";
import { chosenSessions } from "./choose.js";
import { findSessions, logsById, viewPathOf } from "./sessions.js";

/** Of more failures with all the words, only the newest are looked at. */
const MAX_CANDIDATES = 600;

export interface FailuresInLog {
  session: Session;
  /** The log to read for them. */
  log: string;
  blockIds: string[];
}

/**
 * The calls that failed, or whose check did, with a text that has all the words of `match` and that `isWanted`. The
 * latest session is first. A failure that a fork copied is that of the first session.
 */
export function failuresWith(
  index: IndexFile,
  match: string,
  filters: Filters,
  isWanted: (text: string) => boolean,
  withoutTools: string[],
): FailuresInLog[] {
  const [chosen, ...values] = chosenSessions(index, filters);
  // A pipe can hide a failure, which then has only its row in `calls`.
  const rows = index.select<[log: number, page: number, slot: number, key: number]>(
    "log, page, slot, key",
    `(SELECT log, page, slot, key FROM words CROSS JOIN documents ON id = words.rowid
      WHERE words MATCH ? AND kind IN ('tool_call', 'notice')
        AND +log IN (SELECT logs.id FROM logs JOIN ${chosen} AS chosen ON chosen.id = session)
        AND (is_failure OR call IN (SELECT key FROM calls WHERE failure IS NOT NULL AND status = 'ok'))
        AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE tool LIKE '%' || value)
      ORDER BY words.rowid DESC LIMIT ${MAX_CANDIDATES})`,
    match,
    ...values,
    JSON.stringify(withoutTools),
  );
  const logs = logsById(
    index,
    rows.map(([log]) => log),
  );
  const sessions = findSessions(index, { rows: [...logs.values()].flatMap(({ session }) => session ?? []) });
  const failures = [...groupBy(rows, ([, page]) => page)].flatMap(([page, own]) => {
    const texts = textsOfPage(index, page);
    return own.flatMap(([id, , slot, key]) => {
      const [stored, log] = [texts[slot], logs.get(id)];
      const session = sessions.find(({ row }) => row === log?.session);
      if (!stored || !log || !session || !isWanted(stored.text)) return [];
      return { key, session, log: viewPathOf(session, log), blockId: stored.blockId };
    });
  });
  const firsts = [...groupBy(failures, ({ key }) => key).values()].flatMap((copies) =>
    copies.sort((a, b) => byClaim(a.session, b.session)).slice(0, 1),
  );
  return [...groupBy(firsts, ({ log }) => log)]
    .map(([log, own]) => ({ log, session: own[0]?.session as Session, blockIds: own.map(({ blockId }) => blockId) }))
    .sort((a, b) => b.session.end - a.session.end);
}
