// `stats` over the tables that a team has pushed.

import { resolve } from "node:path";
import { addBill, type Bill, emptyBill } from "../../pricing/bill.js";
import { uncountedGap } from "../../pricing/gaps.js";
import { type Filters, isInRange, namesFolder, projectTest } from "../../sessions/filters.js";
import { shortIds } from "../../sessions/ids.js";
import { QUARTER_HOUR_MS } from "../../sessions/index/totals.js";
import { projectOf } from "../../sessions/projects.js";
import { isPeriod, type Range } from "../../sessions/queries/periods.js";
import { type Grouping, isByTrigger } from "../../sessions/queries/spending.js";
import {
  type Key,
  previousOf,
  previousRange,
  rankedSpending,
  spendingOverTime,
  totalOf,
} from "../../sessions/queries/spending-rows.js";
import { type CallGrouping, type Carried, groupsCalls, ToolUse, toolRows } from "../../sessions/queries/tools.js";
import { REST } from "../../sessions/queries/triggers.js";
import type { CommonRow, Row } from "../../sessions/tables/columns.js";
import { lastPart } from "../../sessions/tables/rows.js";
import { SUFFIX } from "../../sessions/tables/sessions.js";
import { entryOf } from "../../text/groups.js";
import type { Destination } from "./destination.js";
import { type Snapshot, type SnapshotOptions, withSnapshot } from "./snapshot.js";
import { forEachRow } from "./team-rows.js";

export type TeamGrouping = Grouping | CallGrouping | "machine";

const COLUMNS: Partial<Record<TeamGrouping, keyof Row<"responses">>> = {
  project: "project",
  model: "model",
  agent: "agent",
  session: "session_key",
  machine: "machine",
  branch: "branch",
  command: "slash_command",
  subagent: "subagent",
};

export function teamStats(destination: Destination, by: TeamGrouping, filters: Filters, options: SnapshotOptions) {
  const tables = groupsCalls(by) ? (["sessions", "responses", "calls"] as const) : (["sessions", "responses"] as const);
  return withSnapshot(destination, tables, (snapshot) => new TeamStats(snapshot, by, filters).count(), options);
}

class TeamStats {
  private readonly sessions = new Map<number, Row<"sessions">>();
  /** The keys of those that used the model of the filters. */
  private readonly withModel = new Set<number>();
  /** By the start of a stretch of time that no range asked for cuts, and then by the grouping's key. */
  private readonly slices = new Map<number, Map<Key, Bill>>();
  private readonly before: Range | undefined;
  private readonly cuts: number[];
  private readonly isOfProject: (row: CommonRow) => boolean;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly by: TeamGrouping,
    private readonly filters: Filters,
  ) {
    this.before = previousRange(filters);
    this.cuts = [this.before?.since, filters.since, filters.until]
      .filter((time) => time !== undefined)
      .sort((a, b) => a - b);
    this.isOfProject = teamProjectTest(filters.project);
  }

  async count() {
    const { by, filters, before } = this;
    await this.readSessions();
    await this.readResponses();
    const { since = -Infinity, until = Infinity, model } = filters;
    const chosen = [...this.sessions.values()].filter(
      (session) => this.isChosen(session) && (model === undefined || this.withModel.has(session.session_key)),
    );
    const isIn = (session: Row<"sessions">, { since = -Infinity, until = Infinity }: Partial<Range>) =>
      (session.end_time ?? 0) >= since && session.session_start < until;
    /** Sessions whose logs count no tokens add nothing to a bill but that it is incomplete. */
    const uncounted = (range: Partial<Range>) =>
      chosen
        .filter((session) => !session.counts_tokens && isIn(session, range))
        .map((session): [number, Key, Bill] => [
          Math.min(session.end_time ?? 0, (range.until ?? Infinity) - 1),
          by === "branch" ? REST.branch : this.keyOf(session),
          { ...emptyBill(), unpriced: [uncountedGap(session.agent ?? "unknown")] },
        ]);
    const slicesIn = (range: Partial<Range>) => [
      ...[...this.slices]
        .filter(([time]) => isInRange(time, range))
        .flatMap(([time, bills]) => Array.from(bills, ([key, bill]): [number, Key, Bill] => [time, key, bill])),
      ...uncounted(range),
    ];
    const billsIn = (range: Partial<Range>) => {
      const bills = new Map<Key, Bill>();
      for (const [, key, bill] of slicesIn(range)) addBill(entryOf(bills, key, emptyBill), bill);
      return bills;
    };

    const spending = isPeriod(by)
      ? spendingOverTime(by, filters, (range) => slicesIn(range).map(([time, , bill]) => [time, bill]))
      : rankedSpending(billsIn(filters), { rest: isByTrigger(by) ? REST[by] : undefined, sessions: this.names() });
    const matching = chosen.filter((session) => isIn(session, { since, until }));
    return {
      spending,
      previous: before && previousOf(before, totalOf(billsIn(before)), spending.totals),
      calls: groupsCalls(by) ? await this.readCalls(by, spending.totals) : [],
      total: this.sessions.size,
      matching: matching.length,
      doubted: matching.filter(({ is_understood }) => !is_understood).length,
    };
  }

  private readSessions(): Promise<void> {
    const columns = [
      "session_id",
      "project",
      "project_name",
      "title",
      "end_time",
      "counts_tokens",
      "is_understood",
    ] as const;
    return forEachRow(this.snapshot, "sessions", [...columns], (session) =>
      this.sessions.set(session.session_key, session),
    );
  }

  private readResponses(): Promise<void> {
    const { by, filters } = this;
    const model = filters.model?.toLowerCase();
    const columns: (keyof Row<"responses">)[] = [
      ...(["input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens"] as const),
      ...(["cost_usd", "unpriced", "is_sum", COLUMNS[by] ?? "id"] as const),
      ...(model === undefined ? [] : (["model"] as const)),
      ...(filters.project === undefined ? [] : (["project", "project_name"] as const)),
    ];
    return forEachRow(this.snapshot, "responses", columns, (row) => {
      if (!this.isChosen(row)) return;
      if (model !== undefined) {
        if (!(row.model ?? "unknown").toLowerCase().includes(model)) return;
        this.withModel.add(row.session_key);
      }
      const time = this.timeOf(row);
      const cut = this.cuts.findLast((each) => each <= time) ?? -Infinity;
      const start = isPeriod(by) ? Math.max(cut, Math.floor(time / QUARTER_HOUR_MS) * QUARTER_HOUR_MS) : cut;
      const bills = entryOf(this.slices, start, () => new Map<Key, Bill>());
      addBill(entryOf(bills, this.keyOf(row), emptyBill), {
        responses: 1,
        inputTokens: row.input_tokens ?? 0,
        outputTokens: row.output_tokens ?? 0,
        cacheWriteTokens: row.cache_write_tokens ?? 0,
        cacheReadTokens: row.cache_read_tokens ?? 0,
        cost: row.cost_usd ?? 0,
        unpriced: row.unpriced?.split("\n") ?? [],
      });
    });
  }

  private async readCalls(by: CallGrouping, totals: Bill) {
    const calls = new Map<string | null, ToolUse>();
    const carried = new Map<string | null, [Carried]>();
    const column = by === "tool" ? "tool" : "mcp_server";
    const columns: (keyof Row<"calls">)[] = [
      ...([column, "project", "project_name", "status", "has_result", "duration_ms", "output_bytes"] as const),
      ...(["carried_tokens", "carried_cost_usd", "carried_unpriced"] as const),
    ];
    await forEachRow(this.snapshot, "calls", columns, (row) => {
      if (!this.isChosen(row) || !isInRange(this.timeOf(row), this.filters)) return;
      if (this.filters.model !== undefined && !this.withModel.has(row.session_key)) return;
      const key = row[column] ?? null;
      const status = row.has_result ? (row.status ?? "unknown") : null;
      entryOf(calls, key, () => new ToolUse()).add(status, row.duration_ms ?? null, row.output_bytes ?? null);
      const [sum] = entryOf(carried, key, (): [Carried] => [{ cost: 0, carriedTokens: 0, unpriced: [] }]);
      sum.cost += row.carried_cost_usd ?? 0;
      sum.carriedTokens += row.carried_tokens ?? 0;
      if (row.carried_unpriced) sum.unpriced = [...new Set([...sum.unpriced, ...row.carried_unpriced.split("\n")])];
    });
    return toolRows(by, calls, carried, totals);
  }

  private isChosen(row: CommonRow): boolean {
    const { agent = row.agent } = this.filters;
    return agent === row.agent && this.isOfProject(row);
  }

  /** As in the index, a row without a time has its session's end. */
  private timeOf(row: CommonRow): number {
    return row.time ?? this.sessions.get(row.session_key)?.end_time ?? row.session_start;
  }

  private keyOf(row: CommonRow): Key {
    const { by } = this;
    const column = COLUMNS[by];
    const value = column && ((row as Row<"responses">)[column] as Key | undefined);
    return value ?? (isByTrigger(by) ? REST[by] : null);
  }

  private names() {
    if (this.by !== "session") return undefined;
    const sessions = [...this.sessions.values()];
    const short = shortIds(sessions.map(({ session_id }) => session_id));
    return new Map(
      sessions.map(({ session_key, session_id: id, title, project_name }) => [
        session_key,
        { id: id.replace(SUFFIX, ""), shortId: short.get(id) ?? id, title: title ?? project_name ?? undefined },
      ]),
    );
  }
}

/** Each machine has its clone somewhere else, so a folder stands for the projects of its name. */
function teamProjectTest(wanted: string | undefined): (row: CommonRow) => boolean {
  if (wanted === undefined) return () => true;
  const name = namesFolder(wanted) ? lastPart(projectOf(resolve(wanted))) : undefined;
  if (name) return ({ project_name }) => project_name === name;
  const isWanted = projectTest(wanted);
  const known = new Map<string, boolean>();
  return ({ project }) => !!project && entryOf(known, project, isWanted);
}
