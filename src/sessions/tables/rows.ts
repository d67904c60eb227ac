// The rows of the public tables, from the index's facts.
import type { PriceList } from "../../pricing/price-list.js";
import { entryOf, groupBy } from "../../text/groups.js";
import type { Filters } from "../filters.js";
import { originalPath } from "../found-log.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import { keyOf } from "../index/keys.js";
import { forEachResponse, TIME } from "../index/totals.js";
import { folderKey } from "../projects.js";
import { carriedCallsIn, indexedThreads } from "../queries/carried.js";
import { allOf, type Choice, chosenResponses } from "../queries/choose.js";
import { findIndexedLogs, type IndexedLog } from "../queries/sessions.js";
import { withStandings } from "../queries/standings.js";
import { triggersOfSubagentLogs } from "../queries/triggers.js";
import type { Session } from "../session.js";
import { type CommonRow, emptyTables, type Row, type TableName, type Tables } from "./columns.js";
import { sessionKeyOf, tableIdOf } from "./sessions.js";

type Maybe<T> = T | null;
type Own<Table extends TableName> = Omit<Row<Table>, "session_id" | "session_key" | "session_start">;

export interface SessionTables {
  session: Session;
  /** The addresses of its logs, the main one first. */
  logs: string[];
  tables: Tables;
  /** Adds a row, with the columns that say whose it is. */
  add<Table extends TableName>(table: Table, own: Own<Table>): void;
}

/** The rows that count, of these sessions and in the filters' range. Every session has its own row, wanted or not. */
export function tablesOf(
  index: IndexFile,
  sessions: Session[],
  { since, until, model }: Filters,
  prices: PriceList,
  wanted: readonly TableName[],
): SessionTables[] {
  const rows = sessions.map(({ row }) => row);
  const logs = groupBy(findIndexedLogs(index, "session", rows), ({ session }) => session);
  const all = new Map(
    withStandings(index, sessions).map((session) => [session.row, begin(session, logs.get(session.row) ?? [])]),
  );
  const reader = new RowReader(index, { rows, since, until, model }, prices, all);
  for (const table of ["responses", "calls", "changes", "checks"] as const) if (wanted.includes(table)) reader[table]();
  return [...all.values()];
}

export const lastPart = (path: string) => path.split(/[/\\]/).findLast(Boolean);

function begin(session: Session, logs: IndexedLog[]): SessionTables {
  const { agent, project, start, end, bill } = session;
  const main = logs.find(({ path }) => path === session.path) ?? session;
  const [id, key] = [tableIdOf(session), sessionKeyOf(session, originalPath(main))];
  const name = project && lastPart(project);
  const tables = emptyTables();
  const add = (table: TableName, own: object) => {
    // One by one, as `Object.assign` would turn so wide a row into a slow dictionary.
    const row = own as CommonRow;
    row.session_id = id;
    row.session_key = key;
    row.session_start = start;
    row.agent = agent;
    row.project = project;
    row.project_name = name;
    (tables[table] as CommonRow[]).push(row);
  };
  add("sessions", {
    id: key,
    time: start,
    end_time: end,
    title: session.title || null,
    branch: session.branches?.at(-1),
    outcome: session.outcome,
    counts_tokens: bill.responses > 0 || bill.unpriced.length === 0,
    records_failures: !session.lacksOutcomes,
    is_understood: !session.doubts,
  } satisfies Own<"sessions">);
  return { session, logs: [...new Set([session.path, ...logs.map(({ path }) => path)])], tables, add };
}

/** The cost, which is unknown where nothing of it has a price, and what it leaves out. */
const priced = (cost: number, unpriced: string[]): [Maybe<number>, Maybe<string>] =>
  unpriced.length === 0 ? [cost, null] : [cost || null, unpriced.toSorted().join("\n")];

class RowReader {
  constructor(
    private readonly index: IndexFile,
    private readonly choice: Choice,
    private readonly prices: PriceList,
    private readonly sessions: Map<number, SessionTables>,
  ) {}

  responses(): void {
    type Text = Maybe<string>;
    type Extra = [session: number, log: number, key: number, Maybe<number>, Text, Text, Text, Text, Maybe<1>, Maybe<1>];
    const inherited = triggersOfSubagentLogs(this.index);
    const extra = `json_array(chosen.id, log, fact.key, time, fact.branch, slash_command, subagent, miss_cause,
      modifiers -> 'sum' IS NOT NULL, modifiers ->> 'lacksInput')`;
    const visit: Parameters<typeof forEachResponse<Extra>>[3] = (row, response, { cost, unpriced }) => {
      const [session, log, id, time, branch, command, subagent, cache_miss, isSum, lacksInput] = row;
      const [cost_usd, missing] = priced(cost, unpriced);
      this.of(session).add("responses", {
        id,
        time,
        model: response.model === "unknown" ? null : response.model,
        input_tokens: lacksInput ? null : response.inputTokens,
        output_tokens: response.outputTokens,
        cache_write_tokens: lacksInput ? null : response.cacheWriteTokens,
        cache_read_tokens: lacksInput ? null : response.cacheReadTokens,
        cost_usd,
        unpriced: missing,
        is_sum: isSum === 1,
        branch,
        slash_command: command ?? inherited.get(log)?.command,
        subagent: subagent ?? inherited.get(log)?.subagent,
        cache_miss,
      });
    };
    forEachResponse(this.index, this.prices, [extra, ...chosenResponses(this.index, this.choice)], visit);
  }

  calls(): void {
    const carried = this.carriedByKey();
    const rows = this.select<"calls">("calls AS fact", {
      id: "fact.key",
      tool: "tool",
      action: "action",
      mcp_server: "mcp_server",
      status: "iif(status = 'ok' AND (is_exit_unknown OR lacks_outcomes), NULL, status)",
      has_result: "json(iif(status IS NULL, 'false', 'true'))",
      exit_code: "exit_code",
      duration_ms: "duration_ms",
      output_bytes: "iif(status IS NULL, NULL, output_bytes)",
      made_commit: "made_commit",
      block_id: "call_id",
      command: "command",
      target: "target",
      failure: "failure",
    });
    for (const [session, call] of rows) {
      const { tokens, cost, unpriced } = carried.get(call.id) ?? { tokens: 0, cost: 0, unpriced: [] };
      // Without a count of tokens, nothing tells what was carried.
      if (session.tables.sessions[0]?.counts_tokens) {
        call.carried_tokens = tokens;
        [call.carried_cost_usd, call.carried_unpriced] = priced(cost, [...unpriced]);
      }
      session.add("calls", call);
    }
  }

  changes(): void {
    // A change counts where its call does.
    const from = `(WITH owners AS MATERIALIZED (
        SELECT log, key, counts_for AS owner FROM calls WHERE log IN (SELECT log FROM changes)
          AND +counts_for IN (SELECT id FROM logs WHERE session IN (${this.choice.rows}))
      ) SELECT changes.*, owner FROM changes CROSS JOIN owners USING (log, key) ORDER BY log, position) AS fact`;
    const columns = { call_id: "fact.key", path: "fact.path", action: "action", moved_to: "moved_to" };
    const lines = { added_lines: "added_lines", removed_lines: "removed_lines" };
    const counts = new Map<Maybe<number> | undefined, number>();
    for (const [session, change] of this.select<"changes">(from, { ...columns, ...lines }, "owner")) {
      const place = counts.get(change.call_id) ?? 0;
      counts.set(change.call_id, place + 1);
      const { project } = session.session;
      change.id = keyOf(`${change.call_id} ${place}`);
      change.path &&= fromProject(change.path, project);
      change.moved_to &&= fromProject(change.moved_to, project);
      session.add("changes", change);
    }
  }

  checks(): void {
    const rows = this.select<"checks">("checks AS fact", {
      id: "fact.key",
      call_id: "call_key",
      kind: "kind",
      outcome: "nullif(outcome, 'unknown')",
      source: "iif(outcome = 'unknown', NULL, source)",
      duration_ms: "duration_ms",
      command: "command",
      failure_lines: "lines",
    });
    for (const [session, check] of rows) session.add("checks", check);
  }

  private of(session: number): SessionTables {
    return this.sessions.get(session) as SessionTables;
  }

  /** `columns` has an SQL expression for each name. */
  private select<Table extends TableName>(
    from: string,
    columns: Partial<Record<keyof Own<Table>, string>>,
    owner = "counts_for",
  ): [SessionTables, Own<Table>][] {
    const { rows, since, until } = this.choice;
    const [where, ...values] = allOf([
      [`chosen.id IN ${LIST}`, JSON.stringify(rows)],
      [`${TIME} >= ?`, since],
      [`${TIME} < ?`, until],
    ]);
    const fields = Object.entries({ time: "time", ...columns }).map(([name, sql]) => `'${name}', ${sql}`);
    return this.index
      .select<[number, Own<Table>]>(
        `chosen.id, json_object(${fields})`,
        `${from} CROSS JOIN logs ON logs.id = ${owner} CROSS JOIN sessions AS chosen ON chosen.id = logs.session
          WHERE +log IN (SELECT id FROM logs WHERE session IS NOT NULL) AND ${where}`,
        ...values,
      )
      .map(([session, own]) => [this.of(session), own]);
  }

  /** A fork goes on carrying the calls that it copied, so a call has what each log paid for it. */
  private carriedByKey() {
    const { index } = this;
    const threads = indexedThreads(index, { rows: this.withForks() }, this.prices);
    const sums = new Map<number, { tokens: number; cost: number; unpriced: Set<string> }>();
    for (const { key, carriedTokens, cost, unpriced } of carriedCallsIn(index, threads)) {
      const sum = entryOf(sums, key, () => ({ tokens: 0, cost: 0, unpriced: new Set() }));
      sum.tokens += carriedTokens;
      sum.cost += cost;
      for (const gap of unpriced) sum.unpriced.add(gap);
    }
    return sums;
  }

  private withForks(): number[] {
    const ofSessions = `SELECT id FROM logs WHERE session IN (${this.choice.rows})`;
    const copies = `calls CROSS JOIN logs ON logs.id = log WHERE counts_for IS NOT log AND session IS NOT NULL
      AND (counts_for IN (${ofSessions}) OR key IN (SELECT key FROM calls WHERE log IN (${ofSessions})))`;
    const forks = this.index.select<[number]>("session", `(SELECT DISTINCT session FROM ${copies})`).flat();
    return [...new Set([...this.sessions.keys(), ...forks])];
  }
}

function fromProject(path: string, project: string | undefined): string {
  const folder = project && folderKey(project);
  return folder && folderKey(path).startsWith(folder) ? path.slice(folder.length).replaceAll("\\", "/") : path;
}
