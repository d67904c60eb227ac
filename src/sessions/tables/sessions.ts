// Which sessions the public tables have, and whether their rows may have changed.
import type { Filters } from "../filters.js";
import type { IndexFile } from "../index/index-file.js";
import { isGlobalId, keyOf } from "../index/keys.js";
import { VERSION } from "../index/schema.js";
import { chosenSessions } from "../queries/choose.js";
import type { Session } from "../session.js";

export interface SessionRevision {
  /** Its key in the index, which outlasts its row. */
  key: string;
  /** It is another whenever the session's rows, as the filters cut them, may be. */
  revision: number;
  /** Of all its logs. */
  bytes: number;
}

/** The oldest first. */
export function sessionRevisions(index: IndexFile, filters: Filters): SessionRevision[] {
  const { since = -Infinity, until = Infinity, model } = filters;
  const [chosen, ...values] = chosenSessions(index, filters);
  const rows = index.select<[key: string, start: number, end: number, bytes: number, state: string]>(
    "key, start, end, bytes, state",
    `(SELECT key, start, end, total(logs.size) AS bytes,
        json_array(session_id, folder, calls, responses, round(cost_usd, 6), group_concat(revision || readers)) || '' AS state
      FROM ${chosen} AS chosen JOIN logs ON session = chosen.id GROUP BY chosen.id ORDER BY start, key)`,
    ...values,
  );
  return rows.map(([key, start, end, bytes, state]) => {
    const cut = [start < since && since, end >= until && until, model];
    return { key, bytes, revision: keyOf(`${VERSION} ${cut} ${state}`) };
  });
}

export const SUFFIX = /~[\da-f]{10}$/;

/** With the suffix that tells it from another log of the same id, if there is one. */
export const tableIdOf = ({ id, shortId }: Session) => id + (SUFFIX.exec(shortId)?.[0] ?? "");

/** The same on every machine that has the session. An id such as `20260805_1` or `messages` needs more to tell it by. */
export function sessionKeyOf({ agent, id, start, modified }: Session, originalPath: string): number {
  const isUnique = isGlobalId(id) && /\d/.test(id);
  return keyOf(`${agent} ${id} ${isUnique ? "" : start === modified ? originalPath : start}`);
}
