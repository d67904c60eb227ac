import { basename, dirname, join, relative, resolve } from "node:path";
import type { Filters } from "../../sessions/filters.js";
import type { IndexFile } from "../../sessions/index/index-file.js";
import { checkoutOf, realFolder } from "../../sessions/projects.js";
import { type FailuresInLog, failuresWith } from "../../sessions/queries/failures.js";
import { changesOfFile } from "../../sessions/queries/file-changes.js";
import { SessionTexts } from "../../sessions/queries/session-texts.js";
import { countSessions, findSessions, rowsOf } from "../../sessions/queries/sessions.js";
import { withStandings } from "../../sessions/queries/standings.js";
import { indexable } from "../../sessions/search/words.js";
import type { Session } from "../../sessions/session.js";
import { statOf } from "../../sources/stat.js";
import { ExplainedError } from "../../text/explained-error.js";
import { plural } from "../../text/format.js";
import { isOutside, resolveIn } from "../../text/paths.js";
import type { Author } from "../blame/attribute.js";
import { startBlame } from "../blame/blame.js";
import { storiesOf } from "../blame/story.js";
import { COMMIT } from "../resolve.js";
import { type Asker, mayBeAsking } from "./asker.js";
import { Bounds } from "./bounds.js";
import { type ErrorPattern, lineWith, patternsOf } from "./error-pattern.js";
import { idOf } from "./id.js";
import { mentionsOf, unnamedValuesIn } from "./mentions.js";
import { overviewOf } from "./overview.js";
import { findPassages, type PassageQuery } from "./passages.js";
import { RecentIndex, type Refresher } from "./recent-index.js";
import { repairsIn } from "./repairs.js";
import { blocksOfTurns, editsOfFile } from "./steps.js";

const MAX_LISTED = 10;

interface Sources extends Refresher {
  history: { behind(commit: string): Promise<{ sessions: Session[] }> };
}

/**
 * What an agent asks about earlier work. Every question that takes an `Asker` keeps to its project. The others read a log
 * that one of those has named.
 */
export class Recall {
  private readonly bounds = new Bounds();
  private readonly index: RecentIndex;

  readonly overview = overviewOf;
  readonly turns = blocksOfTurns;
  readonly edits = editsOfFile;
  readonly repairs = repairsIn;

  constructor(private readonly sources: Sources) {
    this.index = new RecentIndex(sources);
  }

  /** Only brings the index up to date. */
  prepare(asker: Asker) {
    return this.within(asker, () => ({}));
  }

  search(asker: Asker, query: PassageQuery) {
    if (query.file !== undefined) inProject(query.file, asker);
    return this.within(asker, (index, bounds) => ({
      ...findPassages(index, { ...query, ...bounds }, asker),
      sessions: countSessions(index, bounds),
    }));
  }

  list(asker: Asker, { offset, count, ...query }: Pick<Filters, "agent" | "since" | "until"> & Range) {
    return this.within(asker, (index, bounds) => {
      const filters = { ...query, ...bounds };
      const sessions = withStandings(index, findSessions(index, filters, { offset, limit: count })).map((session) => {
        const texts = new SessionTexts(index, session);
        const mentions = mentionsOf(session.title, texts);
        const hasUnnamedValues =
          mentions.length > 0 && unnamedValuesIn(texts).some((value) => session.title.includes(value));
        return { session, mentions, hasUnnamedValues, turns: texts.lastTurn, mayBeAsking: mayBeAsking(session, asker) };
      });
      return { sessions, matching: countSessions(index, filters) };
    });
  }

  /** For an id, its start, a commit or `latest`. Another project's session gets the same answer as one that does not exist. */
  async session(asker: Asker, name: string): Promise<Session> {
    const { all } = await this.within(asker, (index, bounds) => ({ all: findSessions(index, bounds) }));
    const wanted = name.toLowerCase();
    const namesOf = (session: Session) => [idOf(session), session.id].map((each) => each.toLowerCase());
    const exact = all.filter((session) => namesOf(session).includes(wanted));
    const fitting = all.filter((session) => namesOf(session).some((each) => each.startsWith(wanted)));
    if (exact.length === 0 && fitting.length > 1) {
      const ids = fitting.slice(0, MAX_LISTED).map(idOf).join(", ");
      throw new ExplainedError(
        `That is the start of ${plural(fitting.length, "id")}, such as ${ids}. Give more of it.`,
      );
    }
    const latest = name === "latest" ? (all.find((each) => !mayBeAsking(each, asker)) ?? all[0]) : undefined;
    const session = latest ?? exact[0] ?? fitting[0] ?? (await this.behind(name, all));
    if (session) return session;
    const where = asker.project === undefined ? "" : " in this project";
    throw new ExplainedError(`There is no such session${where}. Give an id from an answer, a commit or "latest".`);
  }

  /** Those lines of a file, each with the edit that wrote it, if that is a session's that the asker may be told of. */
  async blame(asker: Asker, file: string, first = 1, last = Number.POSITIVE_INFINITY) {
    const path = inProject(file, asker);
    if (!statOf(path))
      throw new ExplainedError("There is no such file now. history_file also knows files that are gone.");
    const attribute = startBlame({ file: path });
    const { lines, rows } = await this.within(asker, (index, bounds) => ({
      lines: attribute(index).lines,
      rows: new Set(rowsOf(index, bounds)),
    }));
    if (first > lines.length) throw new ExplainedError(`The file has only ${plural(lines.length, "line")}.`);
    return lines
      .slice(first - 1, last)
      .map((line) => (line.edit && !rows.has(line.edit.session.row) ? { ...line, edit: undefined } : line));
  }

  async stories(edits: Author[]) {
    const stories = await storiesOf(edits);
    return edits.map((edit) => stories.get(edit));
  }

  /** The logs that changed a file, in any checkout of the project. */
  changing(asker: Asker, file: string) {
    const path = inProject(file, asker);
    const top = checkoutOf(dirname(path))?.checkout ?? process.cwd();
    return this.within(asker, (index, bounds) => ({
      logs: changesOfFile(
        index,
        resolveIn(undefined, path),
        resolveIn(undefined, top),
        bounds,
        asker.project !== undefined,
      ),
    }));
  }

  /** The failures with the most telling line of this error that any has. */
  failures(asker: Asker, error: string) {
    const patterns = patternsOf(error);
    if (patterns.length === 0)
      throw new ExplainedError("Any failure could have those words. Give the line that says what went wrong.");
    return this.within(asker, (index, bounds) => {
      let best: { pattern?: ErrorPattern; logs: (FailuresInLog & { mayBeAsking: boolean })[] } = { logs: [] };
      for (const pattern of patterns) {
        const match = pattern.words.map((word) => `"${indexable(word)}"`).join(" AND ");
        const hasLine = (text: string) => !text.includes(asker.mark) && lineWith(pattern, text.split("\n")) >= 0;
        const found = failuresWith(index, match, bounds, hasLine, asker.tools);
        const logs = found.map((each) => ({ ...each, mayBeAsking: mayBeAsking(each.session, asker) }));
        if (logs.some((each) => !each.mayBeAsking)) return { pattern, logs };
        // The asker has just met the error itself, so a wider pattern may tell it more.
        if (!best.pattern && logs.length > 0) best = { pattern, logs };
      }
      return best;
    });
  }

  private async behind(commit: string, allowed: Session[]): Promise<Session | undefined> {
    if (!COMMIT.test(commit)) return undefined;
    const { sessions } = await this.sources.history.behind(commit).catch((error) => {
      if (error instanceof ExplainedError) return { sessions: [] };
      throw error;
    });
    return sessions.find(({ path }) => allowed.some((each) => each.path === path));
  }

  private async within<Answer extends object>(asker: Asker, work: (index: IndexFile, bounds: Filters) => Answer) {
    const boundsIn = await this.bounds.of(asker.project);
    return this.index.ask((index) => work(index, boundsIn(index)));
  }
}

interface Range {
  offset: number;
  count: number;
}

/** The file's real place, which need not exist. */
function inProject(file: string, { project }: Asker): string {
  const path = join(realFolder(dirname(resolve(file))), basename(resolve(file)));
  if (project === undefined) return path;
  const top = checkoutOf(realFolder(project))?.checkout ?? realFolder(project);
  if (isOutside(relative(top, realFolder(path)).replaceAll("\\", "/")))
    throw new ExplainedError("That file is outside this project. Give a path from the project's folder.");
  return path;
}
