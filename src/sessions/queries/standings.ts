// The branch that a session was on, and what came of it.
import { groupBy } from "../../text/groups.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import { DEPTH } from "../index/schema.js";
import type { Session, SessionOutcome } from "../session.js";

type Time = number | null;
type Row = [row: number, path: string, branches: string[], ending: string | null, failing: number, Time, Time];

/** Adds them to these sessions, whose logs' facts must be in the index. */
export function withStandings(index: IndexFile, sessions: Session[]): Session[] {
  const rows = index.select<Row>(
    "session, path, json(branches), ending, failing_checks, last_edit, last_commit",
    `logs CROSS JOIN standings ON log = logs.id WHERE session IN ${LIST}`,
    JSON.stringify(sessions.map(({ row }) => row)),
  );
  const bySession = groupBy(rows, ([row]) => row);
  return sessions.map((session) => {
    const logs = bySession.get(session.row) ?? [];
    const main = logs.find(([, path]) => path === session.path);
    const others = logs.flatMap((log) => (log === main ? [] : log[2]));
    return Object.assign(session, {
      branches: [...others, ...(main?.[2] ?? [])],
      outcome: main && outcomeOf(main, logs),
    });
  });
}

/** By a session's row. One is missing if the index lacks the facts of one of its logs, or the time of a prompt. */
export function lastPromptTimes(index: IndexFile, sessions: Session[]): Map<number, number> {
  const from = `(SELECT session, max(time) AS time FROM logs LEFT JOIN turns ON log = logs.id WHERE session IN ${LIST}
    GROUP BY session HAVING min(depth) >= ${DEPTH.facts} AND count(time) = count(key) AND count(time) > 0)`;
  return new Map(index.select<[number, number]>("session, time", from, JSON.stringify(sessions.map(({ row }) => row))));
}

/** Subagents' edits and commits are the session's, but its own log says how it ended. */
function outcomeOf([, , , ending, failing]: Row, logs: Row[]): SessionOutcome | undefined {
  const latest = (column: 5 | 6) => logs.reduce((time, log) => Math.max(time, log[column] ?? -1), -1);
  const [edit, commit] = [latest(5), latest(6)];
  if (failing > 0) return "failing";
  if (commit >= 0 && commit >= edit) return "committed";
  if (ending === "error" || ending === "interrupted") return ending;
  if (edit >= 0) return "edited";
  return ending === "reply" ? "answered" : undefined;
}
