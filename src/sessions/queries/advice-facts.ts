// The rows that advice is drawn from. Each query takes only the few that one kind of advice needs.
import { agentOf } from "../../agents/registry.js";
import {
  type AdviceFacts,
  type CallFact,
  type FailedCall,
  type Flip,
  LARGE_OUTPUT_TOKENS,
  type Listing,
  LONG_CONTEXT_TOKENS,
  type Miss,
} from "../../insights/advice/facts.js";
import { Ledger } from "../../insights/advice/ledger.js";
import type { PriceList } from "../../pricing/price-list.js";
import { entryOf } from "../../text/groups.js";
import { type IndexFile, LIST } from "../index/index-file.js";
import { TIME } from "../index/totals.js";
import type { Session } from "../session.js";
import { indexedThreads } from "./carried.js";
import { type Choice, type Clause, chosenFacts, chosenResponses, chosenSessions } from "./choose.js";
import { spendingBy } from "./spending.js";

/** How many calls after a failure are looked at for what worked. */
const NEXT_CALLS = 5;

type Columns<Row> = Record<keyof Row, string>;

const SPOT = { session: "chosen.id", log: "fact.log", time: `coalesce(fact.time, chosen.end)` };
const CALL: Columns<CallFact> = {
  ...SPOT,
  blockId: "call_id",
  position: "position",
  tool: "tool",
  action: "action",
  target: "target",
  command: "command",
  status: "status",
  failure: "failure",
  durationMs: "duration_ms",
  server: "mcp_server",
  thread: "thread",
  tokens: "result_tokens",
  first: "first_step",
  end: "end_step",
};

function selectAs<Row>(index: IndexFile, columns: Columns<Row>, [from, ...values]: Clause): Row[] {
  const names = Object.keys(columns);
  return index.select<unknown[]>(Object.values(columns).join(), from, ...values).map((row) => {
    const named: Record<string, unknown> = {};
    for (let at = 0; at < names.length; at++) named[names[at] as string] = row[at];
    return named as Row;
  });
}

/** `sessions` are those of the choice. */
export function adviceFacts(index: IndexFile, choice: Choice, sessions: Session[], prices: PriceList): AdviceFacts {
  const callsWith = (condition: string) => selectAs(index, CALL, chosenFacts(index, "calls", choice, condition));
  const [responses, ...ofResponses] = chosenResponses(index, choice);
  const large = `result_tokens >= ${LARGE_OUTPUT_TOKENS} AND target IS NULL AND coalesce(command, mcp_server) IS NOT NULL`;
  const changed = "SELECT session, changes.path FROM changes JOIN logs ON logs.id = log WHERE session IS NOT NULL";
  const read = `action IN ('read', 'shell') AND target IS NOT NULL AND status = 'ok' AND result_tokens AND (chosen.id || target) NOT IN (SELECT session || path FROM (${changed}))`;
  const step = { ...SPOT, blockId: "block_id", thread: "thread" };
  return {
    sessions: new Map(
      sessions.map(({ row, agent, project, cwd, end }) => [
        row,
        { agent, project, cwd, end, remedies: agentOf(agent)?.remedies ?? {} },
      ]),
    ),
    bill: spendingBy(index, "agent", choice, prices).totals,
    ledger: new Ledger(indexedThreads(index, choice, prices)),
    failures: failuresIn(index, choice),
    flips: flipsIn(index, choice),
    misses: selectAs<Miss>(
      index,
      { ...step, step: "step", cause: "miss_cause", idleMs: "idle_ms", after: "miss_after" },
      [`${responses} AND miss_cause IS NOT NULL AND step IS NOT NULL`, ...ofResponses],
    ),
    largeOutputs: callsWith(large),
    reads: callsWith(read),
    listings: listingsIn(index, choice),
    used: usedNames(index, sessions),
    longContexts: selectAs<AdviceFacts["longContexts"][number]>(
      index,
      { session: "id", log: "log", time: "time", blockId: "block_id", thread: "thread" },
      [
        `(SELECT chosen.id, log, ${TIME} AS time, block_id, thread, min(step) FROM ${responses}
        AND kept_tokens > ${LONG_CONTEXT_TOKENS} GROUP BY log, thread)`,
        ...ofResponses,
      ],
    ),
  };
}

/** The latest first: those that the user would have been asked about, had no rule decided. */
export function callsOpenToQuestion(index: IndexFile, choice: Choice, limit: number): CallFact[] {
  // A subagent's log does not say the mode, and nor do old logs. Only the latter are taken to have asked.
  const withMode =
    "SELECT session FROM logs WHERE session IS NOT NULL AND EXISTS (SELECT 1 FROM calls WHERE log = logs.id AND asks_about IS NOT NULL)";
  const asks = `asks_about = 'all' OR asks_about = 'all_but_edits' AND action IS NOT 'write' OR chosen.id NOT IN (${withMode})`;
  const condition = `(${asks}) AND status IS NOT NULL AND (action IN ('shell', 'write', 'fetch', 'mcp') OR action IS NULL)`;
  const [from, ...values] = chosenFacts(index, "calls", choice, condition);
  const latest = index.select<[number, number, number, number]>(
    "log, position, id, time",
    `(SELECT log, position, chosen.id, ${TIME} AS time FROM ${from} ORDER BY time DESC, fact.key LIMIT ?)`,
    ...values,
    limit,
  );
  const calls = callsAt(
    index,
    latest.map(([log, position]) => [log, position]),
  );
  return latest.flatMap(([log, position, session, time]) => {
    const call = calls.get(`${log} ${position}`);
    return call ? Object.assign(call, { session, time }) : [];
  });
}

/** By `${log} ${position}`, and without their sessions. */
function callsAt(index: IndexFile, places: [log: number, position: number][], count = 1): Map<string, CallFact> {
  const from = `json_each(?) AS place CROSS JOIN calls AS fact ON log = place.value ->> 0
    AND position BETWEEN place.value ->> 1 AND (place.value ->> 1) + ${count - 1}`;
  const calls = selectAs<CallFact>(index, { ...CALL, session: "0", time: "time" }, [from, JSON.stringify(places)]);
  return new Map(calls.map((call) => [`${call.log} ${call.position}`, call]));
}

/** A slip with a file's tools, such as an edit that does not match, has no one cause that a line could remove. */
function failuresIn(index: IndexFile, choice: Choice): FailedCall[] {
  const isCheck = "json(iif(fact.key IN (SELECT call_key FROM checks WHERE outcome = 'failed'), 'true', 'false'))";
  const condition = "failure IS NOT NULL AND (command IS NOT NULL OR action IN ('skill', 'agent', 'mcp', 'fetch'))";
  const failures = selectAs<Omit<FailedCall, "next">>(
    index,
    { ...CALL, isCheck },
    chosenFacts(index, "calls", choice, condition),
  );
  const calls = callsAt(
    index,
    failures.map(({ log, position }) => [log, position + 1]),
    NEXT_CALLS,
  );
  return failures.map((failure) => {
    const after = Array.from({ length: NEXT_CALLS }, (_, at) =>
      calls.get(`${failure.log} ${failure.position + 1 + at}`),
    );
    const next = after.flatMap((call) =>
      call && (call.thread ?? failure.thread) === (failure.thread ?? call.thread) ? call : [],
    );
    return Object.assign(failure, { next: next.map((call) => Object.assign(call, { session: failure.session })) });
  });
}

/** Each at the run that failed. */
function flipsIn(index: IndexFile, choice: Choice): Flip[] {
  const ofFailed = (column: string) =>
    `iif(outcome = 'failed', fact.${column}, (SELECT ${column} FROM checks WHERE log = fact.log AND position = fact.flipped_from))`;
  const rerunAt = "(SELECT position FROM calls WHERE log = fact.log AND key = fact.call_key)";
  const flips = selectAs<Omit<Flip, "rerun"> & { rerunAt: number }>(
    index,
    { ...SPOT, blockId: ofFailed("call_id"), command: "command", lines: ofFailed("lines"), rerunAt },
    chosenFacts(index, "checks", choice, "flipped_from IS NOT NULL"),
  );
  const calls = callsAt(
    index,
    flips.map(({ log, rerunAt }) => [log, rerunAt]),
  );
  return flips.map(({ rerunAt, ...flip }) => ({ ...flip, rerun: calls.get(`${flip.log} ${rerunAt}`) }));
}

/** From every log of a session: the ledger knows which of their steps count. */
function listingsIn(index: IndexFile, choice: Choice): Listing[] {
  const [sessions, ...values] = chosenSessions(index, choice);
  const columns = { ...SPOT, blockId: "block_id", thread: "thread", first: "first_step", end: "end_step" };
  const rows = selectAs<Omit<Listing, "servers" | "skills"> & Record<"servers" | "skills", string | null>>(
    index,
    { ...columns, servers: "servers", skills: "skills" },
    [
      `offers AS fact CROSS JOIN logs ON logs.id = log CROSS JOIN ${sessions} AS chosen ON chosen.id = logs.session`,
      ...values,
    ],
  );
  // Most sessions have the same.
  const parsed = new Map<string, Record<string, number>>();
  const tokensIn = (json: string | null) => entryOf(parsed, json ?? "{}", (text) => JSON.parse(text));
  return rows.map((row) => ({ ...row, servers: tokensIn(row.servers), skills: tokensIn(row.skills) }));
}

/** At any time in these sessions. Some agents use a skill by reading its file. */
function usedNames(index: IndexFile, sessions: Session[]): Set<string> {
  const inSessions = `log IN (SELECT id FROM logs WHERE session IN ${LIST})`;
  const rows = JSON.stringify(sessions.map(({ row }) => row));
  const ofCall = `coalesce(mcp_server, CASE WHEN action IN ('skill', 'agent') OR instr(target, 'SKILL.md') THEN target
    WHEN instr(command, 'SKILL.md') THEN command END)`;
  const texts = index.select<[string]>(
    "name",
    `(SELECT DISTINCT ${ofCall} AS name FROM calls WHERE ${inSessions}
      UNION SELECT DISTINCT slash_command FROM responses WHERE ${inSessions}) WHERE name IS NOT NULL`,
    rows,
    rows,
  );
  return new Set(
    texts.flatMap(([text]) =>
      text.includes("SKILL.md")
        ? Array.from(text.matchAll(/([\w.-]+)[/\\]SKILL\.md/g), ([, name = ""]) => name)
        : text.replace(/^\//, ""),
    ),
  );
}
