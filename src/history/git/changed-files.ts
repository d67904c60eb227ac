// The files of a range, with the lines that it added and when each of those was committed.
import { diffArrays, parsePatch } from "diff";
import { compact } from "../../insights/blame/essence.js";
import type { FileLine } from "../../insights/blame/match.js";
import { GitError, unquoted } from "../../sources/git.js";
import { GitObjects } from "../../sources/git-objects.js";
import { endOfSecond, type Repository } from "../../sources/repository.js";
import { entryOf, groupBy } from "../../text/groups.js";
import { type Range, timeOfCommit } from "./range.js";
import { linesIn, UNCOMMITTED } from "./text-file.js";

const DIFF_FLAGS = ["--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules", "-M"];
const PREFIXES = ["--src-prefix=a/", "--dst-prefix=b/"];

export interface ChangedFile {
  path: string;
  /** With those that it had in the range. */
  names: string[];
  /** Missing for a binary file. */
  lines?: FileLine[];
  /** The places in `lines` of those that are new. */
  added: Set<number>;
  removed: number;
  isDeleted: boolean;
}

type Origin = Omit<FileLine, "text">;

export function changedFilesOf(repository: Repository, range: Range) {
  const { base, head, hasWorkingTree } = range;
  const empty = () => repository.git.text(["hash-object", "-t", "tree", "--stdin"], "").trim();
  const history = new LineHistory(repository, range);
  const since = base ? timeOfCommit(repository, base) : 0;
  const until = head ? timeOfCommit(repository, head) : 0;
  const old = { commit: base, authored: since, committed: since };
  const last = { commit: head, authored: until, committed: until };

  const differences = differencesOf(repository, base ?? empty(), hasWorkingTree ? undefined : head);
  const hasCommitsToo = hasWorkingTree && base !== head;
  const uncommitted = new Map(
    (hasCommitsToo && head ? differencesOf(repository, head) : hasWorkingTree ? differences : []).map(
      ({ path, added }) => [path, added],
    ),
  );
  const files = differences.map(({ path, oldPath, texts, added, ...rest }): ChangedFile => {
    const names = history.namesOf([path, oldPath]);
    const originOf = (text: string, at: number): Origin => {
      if (!added.has(at)) return old;
      return uncommitted.get(path)?.has(at) ? UNCOMMITTED : (history.originOf(text, names) ?? last);
    };
    return { path, names, lines: texts?.map((text, at) => ({ text, ...originOf(text, at) })), added, ...rest };
  });
  return { files, commits: history.commits, since, until: uncommitted.size > 0 ? UNCOMMITTED.committed : until };
}

/** Without `to`, against the working tree and its untracked files. */
function differencesOf(repository: Repository, from: string, to?: string) {
  const { git } = repository;
  if (!to) git.disableFilters();
  const diff = (...flags: string[]) =>
    git.text([
      ...(to ? ["diff-tree", "-r"] : ["diff-index"]),
      ...DIFF_FLAGS,
      ...flags,
      from,
      ...(to ? [to] : []),
      "--",
    ]);
  const entries = [...diff("--raw", "-z").matchAll(RAW_ENTRY)].map(([, before = "", after = "", moved, path = ""]) => ({
    ...{ before, after },
    oldPath: moved ?? path,
    path,
  }));
  const untracked = to ? [] : git.text(["ls-files", "--others", "--exclude-standard", "-z"]).split("\0");
  const listed = new Set(entries.map(({ path }) => path));
  for (const path of untracked)
    if (path && !path.endsWith("/") && !listed.has(path)) entries.push({ before: "", after: "", oldPath: path, path });
  // A file that became a link has two patches. One that git no longer tracks has that of a deletion, though it is there.
  const isUntracked = new Set(untracked);
  const parsed = parsePatch(diff("-p", "-U0", ...PREFIXES)).filter((each) => !isUntracked.has(nameIn(each)));
  const patches = new Map([...groupBy(parsed, nameIn)].map(([path, all]) => [path, all.flatMap(({ hunks }) => hunks)]));
  const blobs = new GitObjects(git).contents(
    entries
      .flatMap(({ path, before, after }) => [to ? after : "", patches.get(path)?.length ? "" : before])
      .filter(Boolean),
    "blob",
  );

  return entries.flatMap(({ path, oldPath, before, after }) => {
    const bytes = to ? blobs.get(after) : inWorkingTree(repository, path);
    const hunks = patches.get(path) ?? [];
    // Git lists a file that was only touched.
    if (path === oldPath && !patches.has(path) && bytes && blobs.get(before)?.equals(bytes)) return [];
    const texts = bytes ? linesIn(bytes) : [];
    const older = blobs.get(before);
    // Git has no hunks for an untracked file, nor for UTF-16, which it takes to be binary.
    const counted = hunks.length > 0 ? hunks : texts ? hunksBetween((older && linesIn(older)) ?? [], texts) : [];
    const added = counted.flatMap(({ newStart, newLines }) =>
      Array.from({ length: newLines }, (_, at) => newStart - 1 + at),
    );
    const removed = counted.reduce((sum, { oldLines }) => sum + oldLines, 0);
    return { path, oldPath, texts, added: new Set(texts ? added : []), removed, isDeleted: !bytes };
  });
}

/** One that cannot be read counts as binary, so that a stray dump does not end the review. */
function inWorkingTree(repository: Repository, path: string): Buffer | undefined {
  try {
    return repository.read(path);
  } catch (error) {
    if (error instanceof GitError) return Buffer.alloc(1);
    throw error;
  }
}

const RAW_ENTRY = /:\d+ \d+ ([\da-f]+) ([\da-f]+) (?:[RC]\d+\0([^\0]+)|\w+)\0([^\0]+)\0/gy;

function nameIn({ oldFileName = "", newFileName = "" }): string {
  return (newFileName === "/dev/null" ? oldFileName : newFileName).slice("b/".length);
}

function hunksBetween(before: string[], after: string[]) {
  if (before.length === 0 || after.length === 0)
    return [{ newStart: 1, newLines: after.length, oldLines: before.length }];
  let newStart = 1;
  return diffArrays(before, after).map(({ added, removed, count }) => {
    const hunk = { newStart, newLines: added ? count : 0, oldLines: removed ? count : 0 };
    if (!removed) newStart += count;
    return hunk;
  });
}

/** One pass over the range's commits is far quicker than git's blame of each file. */
class LineHistory {
  readonly commits: { id: string; subject: string; authored: number }[] = [];
  /** By path and text, the last commit that added such a line. */
  private readonly origins = new Map<string, Map<string, Origin>>();
  private readonly earlierNames = new Map<string, string[]>();

  constructor({ git }: Repository, { base, head }: Range) {
    if (!head || base === head) return;
    const flags = [
      ...DIFF_FLAGS,
      "-U0",
      ...PREFIXES,
      "--root",
      "--output-indicator-new=>",
      "--format=%x00%H %at %ct %s",
    ];
    const log = git.text(["log", "-p", "--reverse", ...flags, head, ...(base ? [`^${base}`] : []), "--"]);
    let origin: Origin = UNCOMMITTED;
    let [lines, renamed] = [new Map<string, Origin>(), ""];
    for (const line of log.split("\n")) {
      if (line.startsWith(">")) lines.set(compact(line.slice(1)), origin);
      else if (line.startsWith("+++ "))
        lines = entryOf(this.origins, unquoted(line.slice(4).replace(/\t$/, "")).slice("b/".length), () => new Map());
      else if (line.startsWith("rename from ")) renamed = unquoted(line.slice("rename from ".length));
      else if (line.startsWith("rename to "))
        this.earlierNames.set(unquoted(line.slice("rename to ".length)), this.namesOf([renamed]));
      else if (line.startsWith("\0")) {
        const [commit = "", authored = 0, committed = 0, ...words] = line.slice(1).split(" ");
        origin = { commit, authored: endOfSecond(authored), committed: endOfSecond(committed) };
        this.commits.push({ id: commit, subject: words.join(" "), authored: origin.authored });
      }
    }
  }

  namesOf(paths: string[]): string[] {
    return [...new Set(paths.flatMap((path) => [path, ...(this.earlierNames.get(path) ?? [])]))];
  }

  originOf(text: string, names: string[]): Origin | undefined {
    const key = compact(text);
    return names.map((name) => this.origins.get(name)?.get(key)).find(Boolean);
  }
}
