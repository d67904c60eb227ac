// The sessions that had a part in a change without writing a line of it that the logs hold.
import type { IndexFile } from "../../sessions/index/index-file.js";
import { commandsBetween, commitsMade, removalsBetween } from "../../sessions/queries/checkouts.js";
import { commandsOf } from "../../shell/commands.js";
import { writesOf } from "../../shell/writes.js";
import { groupBy } from "../../text/groups.js";
import type { Attributor } from "../blame/attribute.js";
import type { changedFilesOf } from "../git/changed-files.js";

/** A hook can run this long between a call's start and its commit. */
const COMMIT_MS = 10 * 60_000;
/** A command that names no file is taken to be behind a commit only this shortly before it. */
const JUST_BEFORE_MS = 30 * 60_000;

type Changed = ReturnType<typeof changedFilesOf>;

/** A rebase gives a commit a new id, and keeps its subject and the time when it was written. */
export function committersOf(index: IndexFile, { commits }: Changed): number[] {
  const byStart = groupBy(commits, ({ id }) => id.slice(0, 7));
  const bySubject = groupBy(commits, ({ subject }) => subject);
  return commitsMade(index).flatMap(({ session, id, subject, time }) => {
    const hasId = id && byStart.get(id.slice(0, 7))?.some((commit) => commit.id.startsWith(id));
    const isTimely = ({ authored }: Changed["commits"][number]) =>
      time && time <= authored && authored < time + COMMIT_MS;
    return hasId || (subject && bySubject.get(subject)?.some(isTimely)) ? session : [];
  });
}

export function removalsOf(index: IndexFile, { files, since, until }: Changed, attributor: Attributor) {
  const cut = new Set(files.flatMap(({ names, removed }) => (removed > 0 ? names : [])));
  const removals = cut.size > 0 ? removalsBetween(index, since, until) : [];
  return attributor.inRepository(removals, (file) => cut.has(file)).filter(({ isSure }) => isSure);
}

/** Those that changed files by a program such as `sed` or `go get`, whose text no log has. */
export function rewritersOf(index: IndexFile, { files, since, until }: Changed, attributor: Attributor): number[] {
  const names = files.flatMap((file) => file.names);
  const recent = Number.isFinite(until) ? commandsBetween(index, Math.max(since, until - JUST_BEFORE_MS), until) : [];
  return recent.flatMap(({ session, folder, command }) => {
    const paths = writesOf(command, commandsOf(command, folder))?.paths;
    const mayReach =
      paths?.length === 0
        ? !/^git /.test(command)
        : paths?.some((path) => names.some((name) => path.endsWith(`/${name}`)));
    return mayReach && attributor.isCheckout(folder) ? session : [];
  });
}
