import { rmSync } from "node:fs";
import { TABLE_NAMES, type TableName } from "../../../sessions/tables/columns.js";
import { QueryError, runQuery } from "../../../share/tables/duckdb.js";
import { Folder } from "../../../share/tables/folder.js";
import { machineName } from "../../../share/tables/machine.js";
import { openDestination } from "../../../share/tables/open-destination.js";
import { type Snapshot, withSnapshot } from "../../../share/tables/snapshot.js";
import { withSources } from "../../../share/tables/views.js";
import { decodeText } from "../../../storage/encoding.js";
import { makeTemporaryFolder } from "../../../storage/temporary-folder.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { formatCount, plural } from "../../../text/format.js";
import { noteDoubted } from "../doubts.js";
import { clearStatus, note, Output } from "../output.js";
import { statusLine } from "../progress.js";
import { askHistory, whyNoSessions } from "../sessions/open.js";
import { STOP_SIGNALS } from "../signals.js";
import { readStandardInput } from "../standard-input.js";
import { screenWidth } from "../table.js";
import type { SqlFlags } from "./flags.js";
import { describeColumns } from "./overview.js";
import { printResult } from "./result.js";

const TICK_MS = 250;

export async function sql(given: string, flags: SqlFlags): Promise<void> {
  const query = given === "-" ? decodeText(await readStandardInput("query")) : given;
  if (!query.trim()) throw new ExplainedError("the query is empty");
  // Only the tables that it names are filled, which for `texts` means reading every log.
  const named = TABLE_NAMES.filter((table) => new RegExp(`(?<![a-z])${table}\\b`, "i").test(query));
  const output = new Output();
  const status = statusLine();
  const run = async (snapshot: Snapshot, scratch: string) => {
    const started = Date.now();
    const ticker = setInterval(() => status(() => `Running… ${Math.round((Date.now() - started) / 1000)}s`), TICK_MS);
    try {
      await runQuery(query, snapshot, scratch, (result) => {
        clearInterval(ticker);
        return printResult(output, result, flags);
      });
    } finally {
      clearInterval(ticker);
      clearStatus();
    }
  };
  try {
    await withScratch(async (scratch) => {
      const tables = withSources(named);
      if (flags.from === undefined) return onThisMachine(tables, flags, scratch, run);
      const options = { onProgress: status, canRepeat: () => !output.hasWritten };
      return withSnapshot(await openDestination(flags.from), tables, (snapshot) => run(snapshot, scratch), options);
    });
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const isOfFile =
      /^(IO|Invalid Input|Out of Memory) Error/.test(error.message) && /\.parquet|Memory/.test(error.message);
    const width = Math.min(screenWidth(output), 100);
    const columns = isOfFile ? "" : `\n\n${describeColumns(named.length > 0 ? named : TABLE_NAMES, width).trimEnd()}`;
    throw new ExplainedError(error.message.trimEnd() + columns);
  }
}

async function onThisMachine(
  tables: TableName[],
  flags: SqlFlags,
  scratch: string,
  run: (snapshot: Snapshot, scratch: string) => Promise<void>,
): Promise<void> {
  if (tables.length === 0) return run({ folder: new Folder(scratch), files: {} }, scratch);
  const { localSnapshot } = await import("../../../share/tables/local.js");
  const source = await askHistory(flags.root, (history) => history.tables({}));
  const status = statusLine();
  const snapshot = await localSnapshot(source, scratch, {
    tables,
    machine: machineName(),
    onUnreadable: note,
    onProgress: (done, total) => status(() => `Reading… ${formatCount(done)} of ${plural(total, "session")}`),
  });
  await run(snapshot, scratch);
  source.printWarnings();
  noteDoubted(source.doubted, flags.root);
  if (source.total === 0) note(whyNoSessions(source));
}

/** It holds the user's commands, so it goes on a signal too. */
async function withScratch(work: (folder: string) => Promise<void>): Promise<void> {
  const folder = makeTemporaryFolder("sql");
  const remove = () => rmSync(folder, { recursive: true, force: true });
  // By the signal itself, as an orderly exit would wait for the query.
  const stop = (signal: NodeJS.Signals) => {
    remove();
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    await work(folder);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    remove();
  }
}
