import { readLog } from "../../../agents/reading/read-log.js";
import { audit } from "../../../runtime/audit/audit.js";
import { type RecordedCall, recordedCall } from "../../../runtime/audit/calls.js";
import { Judge } from "../../../runtime/audit/judge.js";
import { type LoadOptions, loadPolicy } from "../../../runtime/permissions/settings.js";
import { type Filters, isInRange } from "../../../sessions/filters.js";
import type { Session } from "../../../sessions/session.js";
import { LogError } from "../../../sources/errors.js";
import { plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { Assembler } from "../../../transcript/assembler.js";
import type { ToolCallBlock } from "../../../transcript/blocks.js";
import { lastingId } from "../../../transcript/usage.js";
import { clearStatus, note, Output } from "../output.js";
import { statusLine } from "../progress.js";
import { filtersOf } from "../sessions/flags.js";
import { askHistory, whyNoSessions } from "../sessions/open.js";
import { printAudit } from "./audit-output.js";
import type { AuditOptions } from "./flags.js";

export async function auditHistory(options: AuditOptions): Promise<void> {
  const { allow, ask, deny, mode, settings, addDir: addDirs, cwd, root: roots } = options;
  const flags = { allow, ask, deny, mode, addDirs, cwd };
  const judge = judgeOf({ ...flags, settings });
  const against =
    options.against === undefined ? undefined : judgeOf({ ...flags, settings: [options.against], onlyGiven: true });

  const filters = filtersOf(options);
  const answer = await askHistory(roots, (history) => history.logs(filters));
  const { sessions, logs } = answer;
  const pathsOf = ({ isOrphan, row, path }: Session) =>
    isOrphan ? logs.flatMap((log) => (log.session === row ? log.path : [])) : [path];
  const calls = await latestCalls(sessions, pathsOf, filters, options.limit, judge.policy.cwd);
  const report = audit(calls, judge, { against, suggest: options.suggest });

  const output = new Output();
  if (options.json) output.write(jsonLine(report));
  else if (calls.length > 0) printAudit(output, report, options.against);
  output.flush();
  answer.printWarnings();
  if (sessions.length === 0) note(whyNoSessions(answer));
  else if (calls.length === 0) note(`no calls in ${plural(sessions.length, "session")}`);
  else if (calls.length === options.limit)
    note(`these are the latest ${plural(calls.length, "call")}; --limit takes more`);
}

function judgeOf(options: LoadOptions): Judge {
  const { policyOptions, warnings } = loadPolicy(options);
  for (const warning of warnings) note(warning);
  return new Judge(policyOptions);
}

/** `sessions` are the latest first. A call that a fork copied counts once. */
async function latestCalls(
  sessions: Session[],
  pathsOf: (session: Session) => string[],
  filters: Filters,
  limit: number,
  fallback: string,
): Promise<RecordedCall[]> {
  const status = statusLine();
  const seen = new Set<string>();
  let calls: { time: number; call: RecordedCall }[] = [];
  const latest = () => calls.sort((a, b) => b.time - a.time).slice(0, limit);
  for (const [position, session] of sessions.entries()) {
    if (calls.length >= limit) {
      calls = latest();
      if (session.end < (calls.at(-1)?.time ?? 0)) break;
    }
    status(() => `Reading… ${position} of ${plural(sessions.length, "session")}`);
    const take = (call: ToolCallBlock) => {
      if (call.status === "running") return;
      const time = Date.parse(call.time ?? "") || session.end;
      const id = lastingId({ id: call.id, time: call.time ?? session.id });
      if (seen.has(id) || !isInRange(time, filters)) return;
      seen.add(id);
      calls.push({ time, call: recordedCall(call, session.shortId, session.cwd ?? fallback) });
    };
    const assembler = new Assembler({ updated: take });
    for (const path of pathsOf(session)) {
      await readLog(path, { emit: assembler.push, needs: "calls" }).catch((error) => {
        if (!(error instanceof LogError)) throw error;
        note(error.message);
      });
    }
    assembler.end();
  }
  clearStatus();
  return latest().map(({ call }) => call);
}
