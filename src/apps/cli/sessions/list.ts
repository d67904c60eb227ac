import { sessionFields } from "../../../history/json-fields.js";
import { costText } from "../../../pricing/bill.js";
import { isNoticeDue, NOTICE_DAYS, noticeGiven } from "../../../sessions/archive/expiry.js";
import type { Session } from "../../../sessions/session.js";
import { formatWhen } from "../../../text/dates.js";
import { formatCount, plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { isActive } from "../../../transcript/state.js";
import { markedState, styleOf } from "../../view-model/states.js";
import { noteDoubted } from "../doubts.js";
import { note, Output } from "../output.js";
import { type Column, printTable } from "../table.js";
import { projectName } from "./describe.js";
import { filtersOf, type ListFlags } from "./flags.js";
import { askHistory, whyNoSessions } from "./open.js";

const TERMINAL_LIMIT = 30;
const OUTCOME_STYLES = {
  failing: "error",
  error: "error",
  interrupted: "warning",
  committed: "success",
  edited: "plain",
  answered: "dim",
} as const;

export async function list(flags: ListFlags & { branch?: string }): Promise<void> {
  const output = new Output();
  const limit = flags.limit ?? (output.isTerminal && !flags.all && !flags.json ? TERMINAL_LIMIT : undefined);
  const withExpiring = !flags.json && isNoticeDue(Date.now());
  const answer = await askHistory(flags.root, (history) =>
    history.list({ ...filtersOf(flags), branch: flags.branch, limit, withExpiring, withStandings: true }),
  );
  const { sessions, matching, expiring } = answer;

  if (flags.json)
    for (const session of sessions) output.write(jsonLine({ ...sessionFields(session), path: session.path }));
  else if (sessions.length > 0) printTable(output, columnsAt(Date.now()), sessions);
  output.flush();

  answer.printWarnings();
  noteDoubted(sessions, flags.root);
  if (sessions.length === 0) note(whyNoSessions(answer));
  if (sessions.length < matching)
    note(`${formatCount(sessions.length)} of ${plural(matching, "session")}; --all lists the rest`);
  const forks = flags.json ? [] : sessions.filter(({ copied }) => copied);
  if (forks.length > 0)
    note("* leaves out the history that it copied from another session. For both figures: toolreel stats ID");
  if (expiring.length > 0) noticeGiven();
  for (const { agent, count } of expiring)
    note(
      `${agent} will delete ${plural(count, "session")} within ${NOTICE_DAYS} days. To keep ${count > 1 ? "them" : "it"}: toolreel archive`,
    );
}

function columnsAt(now: number): Column<Session>[] {
  return [
    { heading: "ID", text: ({ shortId }) => shortId, style: () => "warning" },
    {
      heading: "TITLE",
      text: (session) => `${session.isOrphan ? "(subagent) " : ""}${session.title}`,
      flexible: { min: 20, max: 60 },
    },
    { heading: "PROJECT", text: (session) => projectName(session), flexible: { min: 12, max: 24 }, spare: 2 },
    { heading: "BRANCH", text: ({ branches }) => branches?.at(-1) ?? "", flexible: { min: 10, max: 24 }, spare: 5 },
    { heading: "AGENT", text: (session) => session.agent ?? "", style: () => "dim", spare: 7 },
    {
      heading: "WHEN",
      text: ({ liveState, end }) => (isActive(liveState) ? markedState(liveState) : formatWhen(end, now)),
      style: ({ liveState }) => (isActive(liveState) ? styleOf(liveState) : "dim"),
      spare: 1,
    },
    {
      heading: "OUTCOME",
      text: ({ outcome }) => outcome ?? "",
      style: ({ outcome }) => outcome && OUTCOME_STYLES[outcome],
      spare: 4,
    },
    {
      heading: "CALLS",
      text: ({ calls, copied }) => `${copied ? "*" : ""}${formatCount(calls)}`,
      isNumber: true,
      spare: 6,
    },
    {
      heading: "ERRORS",
      text: ({ errors, lacksOutcomes }) => (lacksOutcomes && errors === 0 ? "?" : formatCount(errors)),
      style: ({ errors }) => (errors > 0 ? "error" : "dim"),
      isNumber: true,
      spare: 8,
    },
    { heading: "COST", text: ({ bill }) => costText(bill), isNumber: true, spare: 3 },
  ];
}
