// The sessions behind a range of commits, from the index alone.
import type { Match } from "../../insights/blame/match.js";
import type { IndexFile } from "../../sessions/index/index-file.js";
import { findSessions } from "../../sessions/queries/sessions.js";
import type { Session } from "../../sessions/session.js";
import { Repository } from "../../sources/repository.js";
import { groupBy } from "../../text/groups.js";
import { Attributor, type Author } from "../blame/attribute.js";
import { type ChangedFile, changedFilesOf } from "../git/changed-files.js";
import { type Range, rangeOf } from "../git/range.js";
import { committersOf, removalsOf, rewritersOf } from "./other-contributors.js";

export interface ReviewQuery {
  /** A commit, `A..B` or `A...B`. Without it: this branch, with its uncommitted work. */
  range?: string;
  base?: string;
}

export interface AttributedFile extends Pick<ChangedFile, "path" | "removed" | "isDeleted"> {
  isBinary: boolean;
  /** The added lines, each with its number and the edit that wrote it. */
  added: ({ line: number } & Partial<Match<Author>>)[];
}

export interface Contributor {
  session: Session;
  /** One for each line. A session that only removed lines, ran a command or made a commit has none. */
  edits: Author[];
}

export interface Change extends Range {
  commits: string[];
  /** The times of the base and of the end, in milliseconds. The end is infinite with uncommitted work. */
  since: number;
  until: number;
  /** When the oldest of its commits was first written. */
  firstAuthored: number;
  /** When a session last wrote or removed lines of it. */
  lastEdit: number;
  files: AttributedFile[];
  /** In order of their lines. */
  contributors: Contributor[];
}

/** Git is asked first, so that a mistake is told before any indexing. */
export function startChange({ range: asked, base }: ReviewQuery): (index: IndexFile) => Change {
  const repository = Repository.at(process.cwd());
  const range = rangeOf(repository, asked, base);
  const changed = changedFilesOf(repository, range);
  const { files, commits, since, until } = changed;
  return (index) => {
    const wanted = files.map(({ lines = [], names, added }) => ({ names, added, lines: added.size > 0 ? lines : [] }));
    const attributor = new Attributor(
      index,
      repository,
      wanted,
      range.hasWorkingTree ? undefined : range.head,
      range.base,
    );
    const matches = attributor.attribute();
    const attributed = files.map(({ path, lines, added, removed, isDeleted }, file) => ({
      ...{ path, removed, isDeleted, isBinary: !lines },
      added: [...added].map((at) => ({ line: at + 1, ...matches[file]?.[at] })),
    }));
    const edits = attributed.flatMap(({ added }) => added.flatMap(({ edit }) => edit ?? []));
    const writers = groupBy(edits, ({ session }) => session.row);

    const removals = removalsOf(index, changed, attributor);
    const lastEdit = [...edits, ...removals].reduce((latest, { time }) => Math.max(latest, time), 0);
    const rows = [...writers.keys(), ...committersOf(index, changed), ...removals.map(({ session }) => session)];
    if (rows.length === 0) rows.push(...rewritersOf(index, changed, attributor));
    const contributors = findSessions(index, { rows })
      .map((session) => ({ session, edits: writers.get(session.row) ?? [] }))
      .sort((a, b) => b.edits.length - a.edits.length || rows.indexOf(a.session.row) - rows.indexOf(b.session.row));
    const firstAuthored = commits.reduce((first, { authored }) => Math.min(first, authored), until);
    const times = { since, until, firstAuthored, lastEdit };
    return { ...range, commits: commits.map(({ id }) => id), ...times, files: attributed, contributors };
  };
}
