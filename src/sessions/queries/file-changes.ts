import { basename } from "node:path";
import { groupBy } from "../../text/groups.js";
import { relativeTo, resolveIn } from "../../text/paths.js";
import type { Filters } from "../filters.js";
import type { IndexFile } from "../index/index-file.js";
import type { Session } from "../session.js";
import { chosenSessions } from "./choose.js";
import { findSessions, logsById, viewPathOf } from "./sessions.js";

export interface ChangesInLog {
  session: Session;
  /** The log to read for them, and what it calls the file. */
  log: string;
  paths: string[];
}

/**
 * The logs that changed a file of the checkout at `top`, the latest session first. Where the filters choose one project,
 * its other worktrees and clones have the file at the same path from their own tops.
 */
export function changesOfFile(
  index: IndexFile,
  file: string,
  top: string,
  filters: Filters,
  isOneProject: boolean,
): ChangesInLog[] {
  const [chosen, ...values] = chosenSessions(index, filters);
  const rows = index.select<[log: number, session: number, path: string, movedTo: string | null]>(
    "log, session, changes.path, moved_to",
    `changes CROSS JOIN logs ON logs.id = log JOIN ${chosen} AS chosen ON chosen.id = session
      WHERE counts_for IS NOT NULL AND instr(changes.path || coalesce(moved_to, ''), ?)`,
    ...values,
    basename(file),
  );
  const sessions = findSessions(index, { rows: [...new Set(rows.map(([, session]) => session))] });
  const logs = logsById(
    index,
    rows.map(([log]) => log),
  );
  const bySession = groupBy(rows, ([, session]) => session);
  return sessions.flatMap((session) => {
    const { cwd, project } = session;
    const isOurs = isOneProject || project === top;
    const isInside = cwd === undefined || `${resolveIn(undefined, cwd)}/`.startsWith(`${top}/`);
    const isWorktree = !isInside || /[/\\]worktrees[/\\]/.test(cwd ?? "");
    const tops = isOurs ? [project, isWorktree ? cwd : undefined].filter((each) => each !== undefined) : [];
    const names = new Set([file, ...tops.map((each) => resolveIn(each, relativeTo(top, file)))]);
    const found = (bySession.get(session.row) ?? []).flatMap(([id, , ...paths]) => {
      const log = logs.get(id);
      const path = paths.map((each) => resolveIn(cwd, each ?? "")).find((each) => names.has(each));
      return log && path ? { log: viewPathOf(session, log), path } : [];
    });
    return [...groupBy(found, ({ log }) => log)].map(([log, own]) => ({
      session,
      log,
      paths: [...new Set(own.map(({ path }) => path))],
    }));
  });
}
