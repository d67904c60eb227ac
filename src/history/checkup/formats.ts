// What the logs of each version of each agent had, summed.
import { mayBeGrowing, type Session } from "../../sessions/session.js";
import { entryOf, groupBy, sumBy } from "../../text/groups.js";
import { type Doubts, sumOfDoubts } from "../../transcript/doubts.js";
import type { LogCheck } from "./check-log.js";
import { safeAgent, safeId, safeVersion } from "./masks.js";
import { type Comparison, compareTotals, type Verdict } from "./own-totals.js";

/** A report is for reading, and a log can have any number of types and shapes. */
const MAX_LISTED = 20;

export interface CheckedSession {
  session: Session;
  /** Its main log first. */
  logs: LogCheck[];
}

/** The sum of the sessions with one verdict. `example` is the latest. */
type OwnTotals = Comparison & { sessions: number; example: string };

export interface FormatCheck {
  agent: string;
  version: string | null;
  sessions: number;
  records: number;
  calls: number;
  failedCalls: number;
  /** No log says of any call whether it failed. */
  lacksOutcomes?: true;
  /** The commonest first, in both lists. */
  unknownTypes: { type: string; count: number }[];
  unknownOutputs: { tool: string; shape: string; count: number }[];
  /** All of them, whether listed or not. */
  unknownRecordCount: number;
  unknownOutputCount: number;
  /** The conversation went on without them; the log ends during them; the session is live. */
  callsWithoutResult: { leftBehind: number; atEnd: number; running: number };
  /** Of the sessions whose logs state totals. */
  ownTotals: OwnTotals[];
  /** The latest first. */
  doubted: { id: string; doubts: Doubts }[];
}

/** By agent, and then the newest version first. A session goes by the version that began it. */
export function checkFormats(checked: CheckedSession[]): FormatCheck[] {
  const versionOf = ({ logs }: CheckedSession) => {
    const version = logs.find(({ info }) => info.version)?.info.version;
    return version === undefined ? null : safeVersion(version);
  };
  // An export names its own agent.
  const formats = [...groupBy(checked, ({ session }) => safeAgent(session.agent))].flatMap(([agent, ofAgent]) =>
    [...groupBy(ofAgent, versionOf)].map(([version, sessions]) => ({ agent, version, ...sumUp(sessions) })),
  );
  const { compare } = new Intl.Collator("en", { numeric: true });
  return formats.sort((a, b) => compare(a.agent, b.agent) || compare(b.version ?? "", a.version ?? ""));
}

function sumUp(sessions: CheckedSession[]): Omit<FormatCheck, "agent" | "version"> {
  const logs = sessions.flatMap((each) => each.logs);
  const types = new Map<string, { type: string; count: number }>();
  for (const [type, count] of logs.flatMap((log) => log.unknownTypes))
    entryOf(types, type, () => ({ type, count: 0 })).count += count;
  const outputs = logs.flatMap((log) => log.unknownOutputs);
  const shapes = new Map<string, FormatCheck["unknownOutputs"][number]>();
  for (const output of outputs)
    entryOf(shapes, `${output.tool} ${output.shape}`, () => ({ ...output, count: 0 })).count++;
  return {
    sessions: sessions.length,
    records: sumBy(logs, ({ records }) => records),
    calls: sumBy(sessions, ({ session }) => session.calls),
    failedCalls: sumBy(sessions, ({ session }) => session.errors),
    lacksOutcomes: sessions.every(({ session }) => session.lacksOutcomes && session.errors === 0) || undefined,
    unknownTypes: commonest(types),
    unknownOutputs: commonest(shapes),
    unknownRecordCount: sumBy([...types.values()], ({ count }) => count),
    unknownOutputCount: outputs.length,
    callsWithoutResult: openCallsOf(sessions),
    ownTotals: ownTotalsOf(sessions),
    doubted: sessions.flatMap(({ session, logs }) => {
      const doubts = sumOfDoubts(logs.map((log) => log.doubts));
      return doubts ? { id: safeId(session), doubts } : [];
    }),
  };
}

function openCallsOf(sessions: CheckedSession[]): FormatCheck["callsWithoutResult"] {
  const counts = { leftBehind: 0, atEnd: 0, running: 0 };
  for (const { session, logs } of sessions) {
    const last = mayBeGrowing(session, Date.now()) ? "running" : "atEnd";
    for (const { isLeftBehind } of logs.flatMap((log) => log.openCalls)) counts[isLeftBehind ? "leftBehind" : last]++;
  }
  return counts;
}

function ownTotalsOf(sessions: CheckedSession[]): OwnTotals[] {
  const sums = new Map<Verdict, OwnTotals>();
  for (const { session, logs } of sessions) {
    const comparison = compareTotals(session, logs);
    if (!comparison) continue;
    const { verdict } = comparison;
    const total = entryOf(sums, verdict, (): OwnTotals => ({ verdict, sessions: 0, example: safeId(session) }));
    total.sessions++;
    for (const figure of ["tokens", "costUsd"] as const) {
      const [more, { ours = 0, stated = 0 } = {}] = [comparison[figure], total[figure]];
      if (more) total[figure] = { ours: rounded(ours + more.ours), stated: rounded(stated + more.stated) };
    }
  }
  return [...sums.values()];
}

const rounded = (amount: number) => Number(amount.toFixed(8));

const commonest = <Counted extends { count: number }>(counts: Map<string, Counted>) =>
  [...counts.values()].sort((a, b) => b.count - a.count).slice(0, MAX_LISTED);
