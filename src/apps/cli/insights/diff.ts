import { fileHistoryOf } from "../../../history/examine.js";
import type { ShellChange } from "../../../insights/files/history.js";
import { namedBy } from "../../../insights/files/named-by.js";
import { type FileDiff, netDiff } from "../../../insights/files/net-diff.js";
import { isPatchable, patchOf } from "../../../insights/files/patch.js";
import { paragraph, paragraphsToText, type Style } from "../../../render/paragraph.js";
import { LogError } from "../../../sources/errors.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { isOutside, resolveIn } from "../../../text/paths.js";
import { oneLine, sanitize } from "../../../text/sanitize.js";
import { shellQuote } from "../../../text/shell-quote.js";
import { note, Output } from "../output.js";
import { sessionSource } from "../session-source.js";
import { printTable } from "../table.js";
import { withProgress } from "../with-progress.js";
import type { DiffOptions } from "./flags.js";

const MAX_COMMANDS = 20;
const STYLES: Record<string, Style> = { "+": "added", "-": "removed", "@": "hunk", d: "strong" };

export async function diff(session: string | undefined, paths: string[], options: DiffOptions): Promise<void> {
  const { history, loadBackup } = await historyOf(session, options.root);
  const cwd = history.sessionFolder();
  const { first = 1, last = Number.POSITIVE_INFINITY } = options.turns ?? {};
  const turnCount = Math.max(1, history.prompts.size);
  if (first > turnCount) throw new ExplainedError(`the session has only ${plural(turnCount, "turn")}`);

  const isWanted = pathFilter(paths, cwd);
  const files = netDiff(history.timelines(loadBackup), { first, last })
    .filter(({ path }) => isWanted(path))
    // Without a folder for paths to be outside of, they count from the root.
    .map((file) => (cwd === undefined ? { ...file, path: file.path.replace(/^\/+/, "") } : file));
  const shellCommands = history.shellChanges.filter(
    ({ turn, paths }) => turn >= first && turn <= last && (paths.length === 0 || paths.some(isWanted)),
  );
  const output = new Output();
  if (options.json) {
    const withPatches = files.map((file) => ({ ...file, hunks: undefined, patch: patchOf(file) }));
    output.write(jsonLine({ cwd, files: withPatches, shellCommands }));
  } else if (options.stat) {
    if (files.length > 0) printStat(output, files);
  } else {
    for (const patch of files.map(patchOf))
      output.write(patch && (output.isTerminal || output.color) ? drawn(patch, output.color) : patch);
  }
  output.flush();
  if (options.json) return;
  if (files.length === 0) note(`no net change is recorded${paths.length > 0 || options.turns ? " there" : ""}`);
  for (const file of files) for (const caveat of caveatsOf(file)) note(`${oneLine(file.path)}: ${caveat}`);
  if (shellCommands.length > 0) note(describeCommands(shellCommands));
}

/** `git diff FILE` is a habit, but here the first argument is the session. */
async function historyOf(session: string | undefined, roots: string[] | undefined) {
  try {
    return await withProgress(fileHistoryOf, await sessionSource(session, roots));
  } catch (error) {
    if (!(error instanceof LogError && session && /[/\\.]/.test(session)) || /\.jsonl?\b/.test(session)) throw error;
    throw new LogError(`${error.message}\nFor the changes to that path: toolreel diff -- ${shellQuote(session)}`);
  }
}

/** A filter counts from the session's folder, and also from here. Without a slash, a glob matches at any depth. */
function pathFilter(patterns: string[], folder: string | undefined): (path: string) => boolean {
  const spellings = patterns.flatMap((pattern) => [
    resolveIn(folder, pattern),
    resolveIn(process.cwd(), pattern),
    ...(/^[^/]*\*[^/]*$/.test(pattern) ? [`**/${pattern}`] : []),
  ]);
  const tests = spellings.map(namedBy);
  if (tests.length === 0) return () => true;
  return (path) => tests.some((test) => test(resolveIn(folder, path)));
}

/** A pipe gets the exact bytes, which git needs. A terminal gets only text. */
function drawn(patch: string, color: boolean): string {
  const rows = patch.slice(0, -1).split("\n");
  const lines = rows.map((row) => paragraph(sanitize(row.replaceAll("\r", "")), STYLES[row.charAt(0)]));
  return paragraphsToText(lines, color);
}

function printStat(output: Output, files: FileDiff[]): void {
  type Row = Pick<FileDiff, "path" | "added" | "removed"> & Partial<FileDiff>;
  const sum = (side: "added" | "removed") => files.reduce((total, file) => total + file[side], 0);
  const count = (row: Row, text: string) => (row.status === "unknown" ? "?" : text);
  printTable<Row>(
    output,
    [
      { heading: "FILE", text: ({ path }) => path, flexible: { min: 20, max: 200 } },
      { heading: "CHANGE", text: ({ action = "" }) => action },
      { heading: "ADDED", text: (row) => count(row, `+${row.added}`), style: () => "added", isNumber: true },
      { heading: "REMOVED", text: (row) => count(row, `-${row.removed}`), style: () => "removed", isNumber: true },
      { heading: "KNOWN", text: ({ status = "" }) => status, style: ({ reason }) => (reason ? "warning" : "dim") },
    ],
    files,
    { total: { path: plural(files.length, "file"), added: sum("added"), removed: sum("removed") } },
  );
}

function caveatsOf({ path, status, reason, outsideEdits }: FileDiff): string[] {
  const turns = [...new Set(outsideEdits.map(({ turn }) => turn))];
  return [
    reason && `${status}: ${reason}`,
    turns.length > 0 && `changed by something other than the recorded edits, as seen in turn ${turns.join(", ")}`,
    !isPatchable(path) &&
      `not in the patch, as it is ${isOutside(path) ? "outside the session's folder" : "git's own"}`,
  ].filter((caveat) => typeof caveat === "string");
}

function describeCommands(commands: ShellChange[]): string {
  const rows = commands.slice(0, MAX_COMMANDS).map(({ turn, command }) => `  turn ${turn}  ${command}`);
  if (commands.length > rows.length) rows.push(`  and ${commands.length - rows.length} more, which --json lists`);
  return [
    `${plural(commands.length, "shell command")} may have changed files in ways that the log does not record:`,
    ...rows,
  ].join("\n");
}
