import { HOME } from "../../../share/redact/finding.js";
import { machineName } from "../../../share/tables/machine.js";
import { openDestination } from "../../../share/tables/open-destination.js";
import { type Pushed, pushTables } from "../../../share/tables/push.js";
import { formatBytes, formatCount, plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { oneLine } from "../../../text/sanitize.js";
import { noteDoubted } from "../doubts.js";
import { clearStatus, note, Output } from "../output.js";
import { statusLine } from "../progress.js";
import { filtersOf } from "../sessions/flags.js";
import { askHistory, whyNoSessions } from "../sessions/open.js";
import type { PushFlags } from "./flags.js";

const NAMED_PROJECTS = 20;

export async function push(given: string, flags: PushFlags): Promise<void> {
  const { content = false, dryRun = false, again, redact: patterns } = flags;
  const destination = await openDestination(given);
  const machine = machineName(flags.machine, { keep: !dryRun });
  const filters = filtersOf(flags);
  const source = await askHistory(flags.root, (history) => history.tables(filters));
  const status = statusLine();
  const unreadable: string[] = [];
  const pushed = await pushTables(source, destination, {
    ...{ filters, machine, content, patterns, again, dryRun },
    onUnreadable: (message) => unreadable.push(message),
    onProgress: (done, total) => status(() => `Pushing… ${formatCount(done)} of ${plural(total, "session")}`),
  }).finally(clearStatus);

  const output = new Output();
  const { address } = destination;
  if (flags.json)
    output.write(
      jsonLine({
        destination: address,
        machine,
        dryRun,
        content,
        ...pushed,
        redacted: Object.fromEntries(pushed.redacted),
      }),
    );
  else if ((dryRun || !flags.quiet) && source.sessions.length > 0)
    output.write(
      describe(pushed, `${address} as ${machine}`, flags)
        .map((line) => `${oneLine(line)}\n`)
        .join(""),
    );
  output.flush();
  source.printWarnings();
  unreadable.forEach(note);
  if (!flags.quiet) noteDoubted(source.doubted, flags.root);
  if (source.sessions.length === 0 && !flags.quiet) note(whyNoSessions(source));
  if (!source.isComplete || unreadable.length > 0) process.exitCode = 1;
}

function describe(pushed: Pushed, where: string, { dryRun, content }: PushFlags): string[] {
  const rows = Object.entries(pushed.rows).filter(([, count]) => count > 0);
  const all = plural(pushed.sessions + pushed.unchanged, "session");
  if (rows.length === 0) return [`Nothing new in ${all} for ${where}.`];
  const counts = rows.map(([table, count]) => plural(count, table.slice(0, -1))).join(", ");
  const lines = [
    `${dryRun ? "Would push" : "Pushed"} to ${where}: ${counts} (${formatBytes(pushed.bytes)} of Parquet).`,
  ];
  const { projects } = pushed;
  const more = projects.length > NAMED_PROJECTS ? `, and ${formatCount(projects.length - NAMED_PROJECTS)} more` : "";
  if (dryRun && projects.length > 0) lines.push(`Projects: ${projects.slice(0, NAMED_PROJECTS).join(", ")}${more}`);
  const secrets = [...pushed.redacted].filter(([kind]) => kind !== HOME).reduce((sum, [, count]) => sum + count, 0);
  if (content)
    lines.push(
      `That includes titles, prompts, replies, commands and outputs, with secrets redacted in ${plural(secrets, "place")}.`,
    );
  else if (dryRun)
    lines.push(
      "That is counts, costs and times, with the names of models, tools, branches, projects and changed files.",
      "It has no title, prompt, reply, command or output, and the home folder is ~.",
    );
  return lines;
}
