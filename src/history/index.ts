// The reading side of the history, for library users. Answers have the shapes that the commands print with `--json`.

import { logAt } from "../agents/reading/address.js";
import { agentIds, agentNamed } from "../agents/registry.js";
import type { FileDiff } from "../insights/files/net-diff.js";
import type { Report } from "../insights/report.js";
import type { Filters } from "../sessions/filters.js";
import type { Grouping } from "../sessions/queries/spending.js";
import type { Spending } from "../sessions/queries/spending-rows.js";
import type { CallGrouping, ToolRow } from "../sessions/queries/tools.js";
import { parsePeriod } from "../text/dates.js";
import {
  type BillFields,
  billFields,
  type HitFields,
  hitFields,
  type PreviousFields,
  previousFields,
  type SessionFields,
  type SpendingFields,
  sessionFields,
  spendingFields,
} from "./json-fields.js";

const DEFAULT_HITS = 200;

/** Which sessions a question is about. Left empty, it is all of them. */
export interface SessionQuery extends Pick<Filters, "project" | "agent" | "model"> {
  /** A time, or what `--since` takes, such as `7d` or `2026-03`. */
  since?: Date | string;
  /** A time just after the range, or what `--until` takes. */
  until?: Date | string;
  /** Folders to look in, in place of the agents' own. */
  roots?: string[];
  /** Told of each log that is damaged or cannot be read. */
  onWarning?(message: string): void;
}

/** The latest first. `readTranscript` takes a session's `path`. */
export async function listSessions(
  query: SessionQuery & { limit?: number; branch?: string } = {},
): Promise<(SessionFields & { path: string })[]> {
  const { sessions } = await (await historyFor(query)).list({
    ...filtersOf(query),
    branch: query.branch,
    limit: limitOf(query.limit),
    withStandings: true,
  });
  return sessions.map((session) => ({ ...sessionFields(session), path: session.path }));
}

/** The best hits first, 200 unless there is a `limit`. Words and options are as `toolreel search` takes them. */
export async function searchSessions(
  words: string,
  query: SessionQuery & { limit?: number; tools?: string[]; errors?: boolean; file?: string; regex?: boolean } = {},
): Promise<(HitFields & { path: string })[]> {
  const { tools, errors, file, regex } = query;
  const limit = limitOf(query.limit) ?? DEFAULT_HITS;
  const options = { ...filtersOf(query), limit, perSession: limit, tools, errors, file, regex };
  const { groups } = await (await historyFor(query)).search(words, options);
  return groups.flatMap(({ session, hits }) => hits.map((hit) => ({ ...hitFields(session, hit), path: hit.path })));
}

interface Stats<Row> {
  totals: BillFields;
  rows: Row[];
  /** With `since`: the same length of time before the range. */
  previous?: PreviousFields;
}

/** Tokens and cost by day, or by what `by` names; or the use and the cost of each tool or MCP server. */
export function sessionStats(query: SessionQuery & { by: CallGrouping }): Promise<Stats<ToolRow>>;
export function sessionStats(query?: SessionQuery & { by?: Grouping }): Promise<Stats<SpendingFields>>;
export async function sessionStats({ by = "day", ...query }: SessionQuery & { by?: Grouping | CallGrouping } = {}) {
  const { GROUPINGS } = await import("../sessions/queries/spending.js");
  const { CALL_GROUPINGS, groupsCalls } = await import("../sessions/queries/tools.js");
  const known = [...GROUPINGS, ...CALL_GROUPINGS];
  if (!known.includes(by)) throw new RangeError(`by must be one of ${known.join(", ")}`);
  const { spending, calls, previous } = await (await historyFor(query)).stats({
    ...filtersOf(query),
    ...(groupsCalls(by) ? { by: ["agent"], callsBy: [by] } : { by: [by] }),
  });
  const { totals, rows } = spending[0] as Spending;
  return {
    totals: billFields(totals),
    rows: calls[0] ?? rows.map(spendingFields),
    ...(previous && { previous: previousFields(previous) }),
  };
}

/** What `explain` finds in a session, and the files that it changed. `session` is a path, an id or its prefix, a commit or `latest`. */
export async function sessionReport(
  session: string,
  query: Pick<SessionQuery, "roots" | "onWarning"> = {},
): Promise<Report & { files: FileDiff[] }> {
  const { figuresOfLog } = await import("./examine.js");
  const isPath = /[/\\]/.test(session) || logAt(session);
  return figuresOfLog(isPath ? session : await (await historyFor(query)).resolve(session), query.onWarning);
}

/** Loaded only now, so that a program which only reads transcripts never loads SQLite. */
async function historyFor({ roots, onWarning }: SessionQuery) {
  return new (await import("./history.js")).History({ roots, warn: onWarning });
}

function limitOf(limit: number | undefined): number | undefined {
  if (limit === undefined) return undefined;
  if (!(limit >= 0 && Math.floor(limit) === limit)) throw new RangeError("limit must be a whole number, or Infinity");
  return Math.min(limit, Number.MAX_SAFE_INTEGER);
}

function filtersOf({ project, agent, model, since, until }: SessionQuery): Filters {
  const timeOf = (name: "start" | "end", given: Date | string | undefined) => {
    const time = typeof given === "string" ? (parsePeriod(given, new Date())?.[name] ?? Number.NaN) : given?.getTime();
    if (Number.isNaN(time))
      throw new RangeError(`"${given}" is no time. Give a Date, or one like 7d, today or 2026-03-15.`);
    return time;
  };
  if (agent && !agentNamed(agent)) throw new RangeError(`agent must be one of ${agentIds().join(", ")}`);
  return {
    project,
    agent: agent && agentNamed(agent)?.id,
    model,
    since: timeOf("start", since),
    until: timeOf("end", until),
  };
}
