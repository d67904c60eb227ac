import { statSync } from "node:fs";
import { resolve } from "node:path";
import { logAt } from "../agents/reading/address.js";
import { loadPrices } from "../pricing/overrides.js";
import type { PriceList } from "../pricing/price-list.js";
import { expiringSessions } from "../sessions/archive/expiry.js";
import { type FoundLog, findLogs, logsAround, type Roots, whereWeLooked } from "../sessions/discovery.js";
import type { Filters } from "../sessions/filters.js";
import { type IndexFile, LIST } from "../sessions/index/index-file.js";
import { type IndexOptions, withIndex } from "../sessions/index/open.js";
import { DEPTH, type Depth } from "../sessions/index/schema.js";
import { changesTo } from "../sessions/queries/changes.js";
import {
  countSessions,
  doubtedSessions,
  facetsOf,
  findIndexedLogs,
  findSessions,
  rowsOf,
} from "../sessions/queries/sessions.js";
import { type Grouping, isByTrigger, spendingBefore, spendingBy } from "../sessions/queries/spending.js";
import type { Spending } from "../sessions/queries/spending-rows.js";
import { withStandings } from "../sessions/queries/standings.js";
import { type CallGrouping, toolStats } from "../sessions/queries/tools.js";
import type { SearchOptions } from "../sessions/search/search.js";
import type { Session } from "../sessions/session.js";
import type { TableName } from "../sessions/tables/columns.js";
import { LogError } from "../sources/errors.js";
import { plural } from "../text/format.js";
import { isActive } from "../transcript/state.js";
import type { BlameQuery } from "./blame/blame.js";
import type { EditInLog, Story } from "./blame/story.js";
import type { Recall } from "./recall/recall.js";
import type { ReviewQuery } from "./review/change.js";
import { scopeOf } from "./scope.js";
import { SessionStates } from "./watch/session-states.js";

export interface HistoryOptions extends Partial<Pick<IndexOptions, "warn" | "onProgress" | "onWait" | "useThreads">> {
  roots?: Roots;
}

export interface ListQuery extends Filters {
  offset?: number;
  limit?: number;
  liveOnly?: boolean;
  /** Only those that were on this branch at some time. */
  branch?: string;
  /** With each one's branch and outcome, for which its logs are read more fully. */
  withStandings?: boolean;
  withFacets?: boolean;
  withExpiring?: boolean;
}

export interface StatsQuery extends Filters {
  by: [Grouping, ...Grouping[]];
  callsBy?: CallGrouping[];
  /** Only the session of the log at this address. */
  log?: string;
}

export interface CheckupQuery extends Filters, Pick<HistoryOptions, "onProgress"> {
  /** Only the session of the log at this address. */
  log?: string;
}

type AskOptions = Pick<IndexOptions, "inMemory" | "needsFacts"> & { logs?: FoundLog[] };

/** What every front end asks about sessions. Each answer is plain data, and brings the index up to date first. */
export class History {
  private readonly warn: (message: string) => void;
  private recalling: Promise<Recall> | undefined;

  constructor(private readonly options: HistoryOptions = {}) {
    this.warn = options.warn ?? (() => {});
  }

  /**
   * The address of the log that an id, an id's prefix, a commit or `latest` stands for, or else the newest of this
   * project. With `takesNewest`, several sessions with that whole id are no error.
   */
  async resolve(session: string | undefined, { takesNewest = false } = {}): Promise<string> {
    const { resolveSession } = await import("./resolve.js");
    const ofCommit = async (commit: string) => (await this.behind(commit)).sessions[0]?.path;
    return resolveSession(session, process.cwd(), this.options.roots, { takesNewest, ofCommit });
  }

  /** The sessions behind a commit of the current repository, in order of their lines. None if it is no commit. */
  async behind(commit: string): Promise<{ sessions: Session[] }> {
    const { Repository } = await import("../sources/repository.js");
    if (!Repository.around(process.cwd())?.findCommit(commit)) return { sessions: [] };
    const { contributors, total } = await this.change({ range: commit });
    if (contributors.length === 0)
      throw new LogError(`no edit in ${plural(total, "session")} explains the commit ${commit}`);
    return { sessions: contributors.map(({ session }) => session) };
  }

  /** The latest first. `matching` counts them before the offset and the limit. */
  async list({ offset = 0, limit, liveOnly, branch, withFacets, withExpiring, ...query }: ListQuery = {}) {
    const { filtersIn, needsFacts } = await scopeOf(query);
    const now = Date.now();
    const logs = findLogs(this.options.roots, this.warn);
    const active = liveOnly ? await this.activePaths(logs) : undefined;
    const states = await SessionStates.among(logs, this.options.roots);
    const choiceIn = (index: IndexFile) => {
      const filters = filtersIn(index);
      if (!liveOnly && !branch) return filters;
      const all = findSessions(index, filters).filter((session) => active?.has(session.path) ?? true);
      const kept = branch ? withStandings(index, all).filter(({ branches }) => branches?.includes(branch)) : all;
      return { ...filters, rows: kept.map(({ row }) => row) };
    };
    if (branch) needsFacts.push((index) => rowsOf(index, filtersIn(index)));
    else if (query.withStandings) needsFacts.push((index) => rowsOf(index, choiceIn(index), { offset, limit }));
    const list = (index: IndexFile) => {
      const choice = choiceIn(index);
      const found = findSessions(index, choice, { offset, limit });
      const sessions = query.withStandings ? withStandings(index, found) : found;
      states.want(index, sessions);
      return {
        sessions,
        matching: countSessions(index, choice),
        facets: withFacets ? facetsOf(index) : undefined,
        expiring: withExpiring ? expiringSessions(index, now) : [],
      };
    };
    const answer = await this.ask(DEPTH.counts, list, { logs, needsFacts });
    await states.fill();
    return answer;
  }

  async search(words: string, options: SearchOptions & { regex?: boolean; withStates?: boolean }) {
    const { parseQuery, parseRegex } = await import("../sessions/search/query.js");
    const { search } = await import("../sessions/search/search.js");
    const query = options.regex && words ? parseRegex(words, this.warn) : parseQuery(words);
    const { filtersIn } = await scopeOf(options);
    const logs = findLogs(this.options.roots, this.warn);
    const states = options.withStates ? await SessionStates.among(logs, this.options.roots) : undefined;
    const find = (index: IndexFile) => {
      const filters = filtersIn(index);
      const found = search(index, query, filters);
      states?.want(
        index,
        found.groups.map(({ session }) => session),
      );
      return { ...found, doubted: doubtedSessions(index, filters) };
    };
    const answer = await this.ask(DEPTH.text, find, { logs });
    await states?.fill();
    return answer;
  }

  /** A `Spending` for each of `by`, and rows of `calls` for each of `callsBy`. `named` is the session of `log`. */
  async stats({ by, callsBy = [], log, ...filters }: StatsQuery) {
    const one = log === undefined ? undefined : await this.placeOf(log);
    const { filtersIn, needsFacts } = await scopeOf(filters);
    const count = (index: IndexFile, prices: PriceList) => {
      const rows = one && sessionsOfLog(index, one.path);
      const choice = { ...filtersIn(index), rows };
      const [named] = rows ? findSessions(index, { rows }) : [];
      const spending = by.map((grouping) => spendingBy(index, grouping, choice, prices));
      const { totals } = spending[0] as Spending;
      return {
        spending,
        previous: spendingBefore(index, choice, prices, totals),
        calls: callsBy.map((grouping) => toolStats(index, grouping, choice, prices, totals)),
        matching: countSessions(index, choice),
        named,
        doubted: doubtedSessions(index, choice),
        ...(rows && { total: rows.length }),
      };
    };
    return this.ask(callsBy.length > 0 || by.some(isByTrigger) ? DEPTH.facts : DEPTH.counts, count, {
      ...one,
      needsFacts,
    });
  }

  /** For the first of these choices that any session matches, or else for the first. `choice` is its position. */
  async advise(choices: [Filters, ...Filters[]]) {
    const { adviceFor } = await import("./advice.js");
    const scopes = await Promise.all(choices.map(scopeOf));
    return this.ask(DEPTH.facts, (index, prices) => {
      const choice = Math.max(
        0,
        scopes.findIndex(({ filtersIn }) => countSessions(index, filtersIn(index)) > 0),
      );
      const filters = scopes[choice]?.filtersIn(index) as Filters;
      return { choice, ...adviceFor(index, filters, prices, this.warn), doubted: doubtedSessions(index, filters) };
    });
  }

  /** The sessions whose tools changed a file, the latest first. */
  changing(path: string) {
    return this.ask(DEPTH.facts, (index) => ({
      sessions: findSessions(index, { rows: changesTo(index, path).sessions }),
    }));
  }

  /** The edit behind each line of a file in a repository. */
  async blame(query: BlameQuery) {
    return this.ask(DEPTH.facts, (await import("./blame/blame.js")).startBlame(query));
  }

  /** What was said before one of those edits. */
  async story(edit: EditInLog): Promise<Omit<Story, "call"> | undefined> {
    const story = (await (await import("./blame/story.js")).storiesOf([edit])).get(edit);
    if (story) story.call = undefined;
    return story;
  }

  /** The sessions behind a commit, a range or this branch. `reviewOf` adds their evidence. */
  async change(query: ReviewQuery) {
    return this.ask(DEPTH.facts, (await import("./review/change.js")).startChange(query));
  }

  /** The matching sessions, with every log that was found, whether or not it is in a session. */
  async logs(filters: Filters) {
    let unreadable = 0;
    const onUnreadable = (message: string) => {
      unreadable++;
      this.warn(message);
    };
    // These are to be archived, and git already keeps its checkpoints.
    const logs = findLogs(this.options.roots, onUnreadable, { withCheckpoints: false });
    const { filtersIn, needsFacts } = await scopeOf(filters);
    const list = (index: IndexFile) => ({
      sessions: findSessions(index, filtersIn(index)),
      logs: findIndexedLogs(index),
    });
    const answer = await this.ask(DEPTH.counts, list, { logs, needsFacts });
    return { ...answer, found: logs, isComplete: unreadable === 0 && answer.logs.length === logs.length };
  }

  /** The matching sessions, and `read`, which gives the rows of some of them for the public tables. */
  async tables(filters: Filters) {
    const { sessionRevisions } = await import("../sessions/tables/sessions.js");
    let unreadable = 0;
    const logs = findLogs(this.options.roots, (message) => {
      unreadable++;
      this.warn(message);
    });
    const { filtersIn, needsFacts } = await scopeOf(filters);
    const choose = (index: IndexFile) => ({
      sessions: sessionRevisions(index, filtersIn(index)),
      doubted: doubtedSessions(index, filtersIn(index)),
      isComplete: unreadable === 0 && index.note("fingerprint") !== undefined,
    });
    const read = async (keys: string[], wanted: readonly TableName[]) => {
      const { tablesOf } = await import("../sessions/tables/rows.js");
      const rowsIn = (index: IndexFile) =>
        index.select<[number]>("id", `sessions WHERE key IN ${LIST}`, JSON.stringify(keys)).flat();
      const work = (index: IndexFile, prices: PriceList) => ({
        sessions: tablesOf(index, findSessions(index, { rows: rowsIn(index) }), filters, prices, wanted),
      });
      return (await this.ask(DEPTH.facts, work, { logs })).sessions;
    };
    return { ...(await this.ask(DEPTH.facts, choose, { logs, needsFacts })), read };
  }

  /** How well the logs are understood. It reads each of them whole, and its answer has none of their content. */
  async checkup({ log, onProgress, ...filters }: CheckupQuery = {}) {
    const { checkUp } = await import("./checkup/checkup.js");
    const { roots } = this.options;
    const one = log === undefined ? undefined : await this.placeOf(log);
    let unreadablePlaces = 0;
    const found = one?.logs ?? findLogs(roots, () => unreadablePlaces++);
    const { filtersIn, needsFacts } = await scopeOf(filters);
    const choose = (index: IndexFile) => ({
      sessions: findSessions(index, { ...filtersIn(index), rows: one && sessionsOfLog(index, one.path) }),
      indexed: findIndexedLogs(index),
    });
    const { sessions, indexed } = await this.ask(DEPTH.counts, choose, { ...one, logs: found, needsFacts });
    return checkUp({ sessions, indexed, onProgress, search: one ? undefined : { roots, found, unreadablePlaces } });
  }

  /** The findings and the net changes of a session that may still be going on. */
  async report(log: string) {
    return (await import("./examine.js")).reportOfLog(log);
  }

  /** One of an agent's questions about earlier work. Unlike the others, these may go by a look at the logs that is seconds old. */
  async recall(name: keyof Recall, args: unknown[]): Promise<unknown> {
    this.recalling ??= import("./recall/recall.js").then(
      ({ Recall }) =>
        new Recall({
          history: this,
          findLogs: () => findLogs(this.options.roots, this.warn),
          ask: (logs, work) => this.ask(DEPTH.text, work, { logs }),
        }),
    );
    const recall = await this.recalling;
    return Reflect.apply(recall[name], recall, args);
  }

  /** Every answer says how many sessions there are in all, and where none were found if none were. */
  private async ask<Answer extends object>(
    depth: Depth,
    work: (index: IndexFile, prices: PriceList) => Answer,
    { logs = findLogs(this.options.roots, this.warn), ...options }: AskOptions = {},
  ): Promise<Answer & { total: number; whereWeLooked?: string }> {
    const prices = loadPrices();
    return withIndex(logs, { ...this.options, warn: this.warn, depth, prices, ...options }, (index) => {
      const total = countSessions(index);
      return {
        total,
        whereWeLooked: total === 0 ? whereWeLooked(this.options.roots) : undefined,
        ...work(index, prices),
      };
    });
  }

  private async activePaths(logs: FoundLog[]): Promise<Set<string>> {
    const states = await SessionStates.among(logs, this.options.roots);
    const list = (index: IndexFile) => {
      const sessions = findSessions(index, {});
      states.want(index, sessions);
      return { sessions };
    };
    const { sessions } = await this.ask(DEPTH.counts, list, { logs });
    await states.fill();
    return new Set(sessions.flatMap(({ path, liveState }) => (isActive(liveState) ? path : [])));
  }

  /** A log under the roots is counted among the others, as it may have copied from them. Any other has only its subagents. */
  private async placeOf(address: string): Promise<{ path: string; logs: FoundLog[]; inMemory?: boolean }> {
    const { readStart } = await import("./peek.js");
    const { session } = await readStart(address, () => true);
    const state = logAt(resolve(address))?.state();
    if (!state) throw new LogError(`cannot read ${address} a second time. Save it to a file, or pipe it in as -`);
    const logs = findLogs(this.options.roots, this.warn);
    const inodeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.ino ?? path;
    const twin =
      logs.find(({ path }) => path === state.path) ??
      logs.find(({ path, size }) => size === state.size && inodeOf(path) === inodeOf(state.path));
    return twin ? { path: twin.path, logs } : { path: state.path, logs: logsAround(state, session.id), inMemory: true };
  }
}

/** Printed output stands for its session's proper log, where there is one. */
function sessionsOfLog(index: IndexFile, path: string): number[] {
  const [log] = findIndexedLogs(index, "path", [path]);
  if (log?.session) return [log.session];
  return index.select<[number]>("id", "sessions WHERE session_id = ?", log?.loggedId ?? null).flat();
}
