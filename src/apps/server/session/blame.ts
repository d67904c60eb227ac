import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { SessionReport } from "../../../insights/session-report.js";
import { resolveIn } from "../../../text/paths.js";
import type { FileBlame } from "../../view-model/api.js";
import type { Catalog } from "../catalog.js";
import { refuse } from "../guard.js";

interface ChangedFile {
  /** As the client gave it. It only picks one of the report's files. */
  name: string;
  report: SessionReport;
  folder: string | undefined;
}

/** The only way from a request to a file that is no log. Nothing is read until both the session and the index have it. */
export async function blameChanged(
  catalog: Catalog,
  { name, report, folder }: ChangedFile,
  signal: AbortSignal,
): Promise<FileBlame> {
  const changed = report.files.find(({ path }) => path === name) ?? refuse(404, `this session did not change ${name}`);
  const file = resolveIn(folder, changed.path);
  const otherWay = "Run toolreel blame on the file in your own checkout.";
  if (!isAbsolute(file)) refuse(422, `the log does not say where ${name} is on this machine. ${otherWay}`);
  const { sessions } = await catalog.history.ask("changing", [file], { signal });
  if (sessions.length === 0)
    refuse(404, `no indexed session changed ${file}. Give this log's folder to serve as --root.`);
  if (!existsSync(file)) refuse(422, `there is no ${file} on this machine. ${otherWay}`);
  return catalog.blame(file, signal);
}
