import { findingsOf } from "../../../history/checkup/findings.js";
import { History } from "../../../history/history.js";
import { formatBytes } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { clearStatus, Output } from "../output.js";
import { statusLine } from "../progress.js";
import { isPath, sessionSource } from "../session-source.js";
import { type FilterFlags, filtersOf } from "../sessions/flags.js";
import { withLogFile } from "../sessions/log-file.js";
import { printCheckup } from "./output.js";

export async function doctor(session: string | undefined, flags: FilterFlags, version: string): Promise<void> {
  const status = statusLine();
  const progress = (work: string) => (done: number, total: number) =>
    status(() => `${work}… ${formatBytes(done)} of ${formatBytes(total)}`);
  // No warning is taken, and no note made of the log that was chosen: both name files.
  const history = new History({
    roots: flags.root,
    useThreads: true,
    onProgress: progress("Indexing"),
    onWait: () => status(() => "Waiting for another toolreel, which is indexing…"),
  });
  const check = (log?: string) => history.checkup({ ...filtersOf(flags), log, onProgress: progress("Checking") });
  const checkOne = async (name: string) =>
    withLogFile(name === "-" || isPath(name) ? await sessionSource(name) : await history.resolve(name), check);
  const checkup = await (session === undefined ? check() : checkOne(session)).finally(clearStatus);

  const setUp = { toolreel: version, node: process.versions.node, platform: `${process.platform} ${process.arch}` };
  const report = { findings: findingsOf(checkup), ...setUp, ...checkup };
  const output = new Output();
  if (flags.json) output.write(jsonLine(report));
  else printCheckup(output, report);
  output.flush();
}
