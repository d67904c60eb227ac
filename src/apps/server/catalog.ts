import type { StatsQuery } from "../../history/history.js";
import {
  adviceFields,
  billFields,
  hitFields,
  previousFields,
  sessionFields,
  spendingFields,
} from "../../history/json-fields.js";
import { HistoryThread } from "../../history/thread.js";
import { figuresOf } from "../../insights/advice/wording.js";
import type { Filters } from "../../sessions/filters.js";
import { suffixOf } from "../../sessions/ids.js";
import { isPeriod, type Period } from "../../sessions/queries/periods.js";
import type { Spending } from "../../sessions/queries/spending-rows.js";
import type { TriggerGrouping } from "../../sessions/queries/triggers.js";
import type { Session } from "../../sessions/session.js";
import { ExplainedError } from "../../text/explained-error.js";
import type { AdviceList, FileBlame, ListedSession, SearchResults, SessionList, Stats } from "../view-model/api.js";
import { type Paging, pageOf } from "./parameters.js";

/** A search ranks every match, and sorts twice this many of the best into sessions. */
const MAX_HITS = 10_000;
const MAX_WARNINGS = 20;

/** The history's answers in the API's shapes. Logs are named by ids, so that no client can ask for a path. */
export class Catalog {
  readonly history: HistoryThread;
  /** So that a listed session opens even while the index is being made. */
  private readonly paths = new Map<string, string>();

  constructor(roots: string[] | undefined) {
    this.history = new HistoryThread({ roots });
  }

  /** Gives an id to a log that the user named or the board found, which may be under no root. */
  admit(path: string, sessionId = "log"): string {
    return this.remember(sessionId + suffixOf(path), path);
  }

  /** Where the log was when its id was last given out or looked up. */
  lastPathOf(id: string): string | undefined {
    return this.paths.get(id);
  }

  async locate(id: string): Promise<string | undefined> {
    try {
      return this.paths.get(this.remember(id, await this.history.ask("resolve", [id, { takesNewest: true }])));
    } catch (error) {
      if (error instanceof ExplainedError) return undefined;
      throw error;
    }
  }

  async list(
    query: Filters & { liveOnly: boolean; branch?: string },
    paging: Paging,
    signal: AbortSignal,
  ): Promise<SessionList> {
    const warnings = new Set<string>();
    const options = { signal, warn: (warning: string) => warnings.add(warning) };
    const answer = await this.history.ask(
      "list",
      [{ ...query, ...paging, withFacets: true, withStandings: true }],
      options,
    );
    return {
      ...pageOf(answer.matching, paging, (index) => this.describe(answer.sessions[index - paging.offset] as Session)),
      facets: answer.facets as SessionList["facets"],
      warnings: [...warnings].sort().slice(0, MAX_WARNINGS),
      whereWeLooked: answer.whereWeLooked,
    };
  }

  async search(
    words: string,
    query: Filters & { errors: boolean; loose: boolean; perSession: number },
    part: Paging & { path?: string },
    signal: AbortSignal,
  ): Promise<SearchResults> {
    const options = { ...query, limit: MAX_HITS, part, withStates: true };
    const answer = await this.history.ask("search", [words, options], { signal });
    const { groups, sessionCount, hitCount, isCapped, fallback } = answer;
    // A page ends early if it has that many hits.
    const paging = { offset: part.offset, limit: groups.length };
    const page = pageOf(sessionCount, paging, (index) => groups[index - part.offset] as (typeof groups)[number]);
    const items = page.items.map(({ session, hits, count }) => ({
      session: this.describe(session),
      hits: hits.map((hit) => ({ ...hitFields(session, hit), logId: this.idOf(session, hit.viewPath) })),
      count,
    }));
    return { ...page, items, capped: isCapped, hitCount, fallback };
  }

  /** A grouping that is no period adds `rows`, and leaves the periods as days. */
  async stats(grouping: Period | TriggerGrouping | "mcp", filters: Filters, signal: AbortSignal): Promise<Stats> {
    const query: StatsQuery = {
      ...filters,
      by: [isPeriod(grouping) ? grouping : "day", "model", "project"],
      callsBy: grouping === "mcp" ? ["tool", "mcp"] : ["tool"],
    };
    if (grouping !== "mcp" && !isPeriod(grouping)) query.by.push(grouping);
    const { spending, matching, calls, previous } = await this.history.ask("stats", [query], { signal });
    const [periods = [], models = [], projects = [], rows] = spending.map(({ rows }) => rows.map(spendingFields));
    const [tools = [], servers] = calls;
    return {
      totals: billFields((spending[0] as Spending).totals),
      previous: previous && previousFields(previous),
      sessions: matching,
      periods,
      models,
      projects,
      tools,
      rows: rows ?? servers,
    };
  }

  async advice(filters: Filters, signal: AbortSignal): Promise<AdviceList> {
    const { advice, matching, bill } = await this.history.ask("advise", [[filters]], { signal });
    const items = advice.map((each) => ({
      ...adviceFields(each, ({ session, viewPath }) => ({ logId: this.idOf(session, viewPath), title: session.title })),
      figures: figuresOf(each),
      minor: each.isMinor,
    }));
    return { items, sessions: matching, totals: billFields(bill) };
  }

  async blame(file: string, signal: AbortSignal): Promise<FileBlame> {
    const { path, lines } = await this.history.ask("blame", [{ file }], { signal });
    const edits = [...new Set(lines.flatMap(({ edit }) => edit ?? []))];
    const positions = new Map(edits.map((edit, at) => [edit, at]));
    return {
      path,
      lines: lines.map(({ line, text, commit, edit, source }) => ({
        line,
        text,
        commit: commit ?? null,
        edit: (edit && positions.get(edit)) ?? null,
        source,
      })),
      edits: edits.map(({ session, viewPath, model, turn, blockId, time }) => ({
        logId: this.idOf(session, viewPath),
        sessionId: session.id,
        title: session.title,
        agent: session.agent,
        model,
        turn,
        blockId,
        time: new Date(time).toISOString(),
      })),
    };
  }

  private describe(session: Session): ListedSession {
    return { ...sessionFields(session), logId: this.idOf(session, session.path), shortId: session.shortId };
  }

  /** The session's own id, with a suffix where that would not tell this log from another. */
  private idOf(session: Session, path: string): string {
    const isPlain = path === session.path && session.id.startsWith(session.shortId);
    return this.remember(isPlain ? session.id : session.id + suffixOf(path), path);
  }

  private remember(id: string, path: string): string {
    this.paths.set(id, path);
    return id;
  }
}
