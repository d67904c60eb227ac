import type { LogSource } from "../../../agents/reading/read-log.js";
import { byClaim } from "../../../sessions/session.js";
import { withoutBodies } from "../../../share/filters.js";
import { Collector } from "../../../share/otlp/collector.js";
import { credentialsOf, placeOf } from "../../../share/otlp/place.js";
import { withSentRecord } from "../../../share/otlp/sent-record.js";
import { otlpSettings } from "../../../share/otlp/settings.js";
import { totalOf, traceIdOf, traceOf } from "../../../share/otlp/trace.js";
import { Unsent } from "../../../share/otlp/unsent.js";
import { type PrepareOptions, prepare } from "../../../share/prepare.js";
import { LogError } from "../../../sources/errors.js";
import { HeapFull } from "../../../storage/heap.js";
import { formatCount, plural } from "../../../text/format.js";
import { clearStatus, note } from "../output.js";
import { statusLine } from "../progress.js";
import { nameOf, sessionSource } from "../session-source.js";
import { filtersOf } from "../sessions/flags.js";
import { askHistory, whyNoSessions } from "../sessions/open.js";
import type { ExportContext, ExportFlags } from "./flags.js";
import { readSession, requireBlocks } from "./read.js";
import type { Delivery } from "./report.js";

export async function exportTraces(
  session: string | undefined,
  flags: ExportFlags,
  options: PrepareOptions,
  { version }: ExportContext,
): Promise<Delivery> {
  const settings = otlpSettings(flags.otlp === true ? undefined : flags.otlp, process.env);
  const sources = session ? [await sessionSource(session, flags.root)] : await matchingLogs(flags);
  const withContent = flags.content === true;
  const traceIn = async (source: LogSource) => {
    try {
      return await readTrace(source, options, withContent);
    } catch (error) {
      // One log that is gone or has no times must not hold back a machine's others.
      if (session || !(error instanceof LogError || error instanceof HeapFull)) throw error;
      note(error.message);
      return undefined;
    }
  };

  return withSentRecord(placeOf(settings), note, async (record) => {
    const collector = new Collector(settings, record, version);
    const unsent = new Unsent(record, flags.resend ? "all" : flags.resendUnconfirmed ? "unconfirmed" : "none");
    const status = statusLine();
    let sessions = 0;
    try {
      for (const [position, source] of sources.entries()) {
        status(() => `Sending… ${position} of ${plural(sources.length, "session")}`);
        const trace = await traceIn(source);
        const parcels = trace ? unsent.among(trace.spans, trace.total) : [];
        await collector.add(parcels);
        if (parcels.length > 0) sessions++;
      }
      await collector.flush();
    } finally {
      clearStatus();
      await collector.close();
      for (const warning of collector.warnings) note(`the collector warns: ${warning}`);
      noteSkipped(unsent, credentialsOf(settings).length > 0);
    }
    const { sent: spans, address } = collector;
    const { updated, skipped, unconfirmed } = unsent;
    const content = withContent ? "with their content" : "without their content (--content adds it)";
    const updates = updated > 0 ? `; ${plural(updated, "span")} had changed since the last export` : "";
    const sent = `sent ${plural(sessions, "session")} as ${plural(spans, "span")} to ${address}, ${content}${updates}`;
    return {
      summary: spans === 0 && skipped > 0 ? `nothing new to send to ${address}` : sent,
      fields: { output: address, format: "otlp", sessions, spans, updated, skipped, unconfirmed, content: withContent },
    };
  });
}

async function readTrace(source: LogSource, options: PrepareOptions, withContent: boolean) {
  const whole = await readSession(source);
  const exported = prepare(withContent ? whole : withoutBodies(whole), options);
  requireBlocks(exported, whole, source);
  const spans = traceOf(exported, traceIdOf(whole), withContent);
  if (spans.length === 0) throw new LogError(`${nameOf(source)} has no messages with times to make spans of`);
  return { spans, total: totalOf(whole) };
}

function noteSkipped({ skipped, unconfirmed }: Unsent, hasCredentials: boolean): void {
  if (skipped === 0) return;
  const keys = hasCredentials ? ", with this key or another" : "";
  note(
    `skipped ${plural(skipped, "span")} that this machine has already sent there${keys}. ` +
      "--resend sends them again, and a store may then count their tokens twice",
  );
  if (unconfirmed === 0) return;
  note(
    `the collector never answered for ${formatCount(unconfirmed)} of them. ` +
      "If it lacks those, --resend-unconfirmed sends them",
  );
}

async function matchingLogs(flags: ExportFlags): Promise<LogSource[]> {
  const answer = await askHistory(flags.root, (history) => history.list(filtersOf(flags)));
  answer.printWarnings();
  if (answer.matching === 0) note(whyNoSessions(answer));
  return answer.sessions.sort(byClaim).map(({ path }) => path);
}
