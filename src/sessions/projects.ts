// A project is a repository, whichever of its worktrees, subfolders or links a session was started in.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { attempt } from "../storage/attempt.js";
import { entryOf } from "../text/groups.js";
import { layouts } from "./layouts.js";

const ON_WINDOWS = /^([a-z]:[\\/]|\\\\)/i;
/** Programs that resolve a Windows path, as Codex does, can log it as `\\?\C:\app` or `\\?\UNC\host\share`. */
const plainPath = (folder: string) => folder.replace(/^\\\\\?\\(UNC\\)?/, (_, share) => (share ? "\\\\" : ""));
/** People keep their settings in a repository there, and it is no project of all that is below. */
const HOME_OR_ABOVE = /^([a-z]:)?(\/(root|(home|users)(\/[^/]+)?))?\/$/i;

/** The same for all spellings of a folder. It ends in a slash, so that it starts the keys of those inside. */
export function folderKey(folder: string): string {
  const slashed = ON_WINDOWS.test(folder) ? plainPath(folder).replaceAll("\\", "/").toLowerCase() : folder;
  return slashed.endsWith("/") ? slashed : `${slashed}/`;
}

/** A folder of this machine without links, as far as it still exists. */
export function realFolder(folder: string): string {
  const parent = dirname(folder);
  return (
    attempt(() => realpathSync.native(folder)) ??
    (parent === folder ? folder : join(realFolder(parent), basename(folder)))
  );
}

/** The top of the checkout that a folder is in, and that of the repository's main one. */
export function checkoutOf(folder: string): { checkout: string; repository: string } | undefined {
  for (let at = folder; at !== dirname(at) && at !== homedir(); at = dirname(at)) {
    const git = attempt(() => statSync(join(at, ".git"), { throwIfNoEntry: false }));
    if (git) return { checkout: at, repository: (git.isFile() && git.size < 4096 && mainCheckout(at)) || at };
  }
  return undefined;
}

/** As far as its path and this machine's disk tell. */
export function projectOf(folder: string): string {
  const main = layouts().reduce((path, layout) => layout.projectOf?.(path) ?? path, plainPath(folder));
  // A share's name in a log must not make us call that machine.
  if (!isAbsolute(main) || /^[\\/]{2}/.test(main)) return main;
  const real = realFolder(main);
  return checkoutOf(real)?.repository ?? real;
}

/**
 * The project of each folder. For logs from elsewhere, a folder that was on a branch is taken to be in the repository
 * of one above it that was on a branch too.
 */
export function projectsOf(sessions: { cwd?: string; branch?: string }[]): Map<string, string> {
  const projects = new Map<string, string>();
  const onBranch = new Map<string, string>();
  for (const { cwd, branch } of sessions) {
    const project = cwd && entryOf(projects, cwd, projectOf);
    // Some agents say `HEAD` outside a repository.
    if (project && branch && branch !== "HEAD") onBranch.set(folderKey(project), project);
  }
  const spellings = new Map<string, string>();
  for (const project of [...projects.values()].sort()) entryOf(spellings, folderKey(project), () => project);
  for (const [folder, project] of projects) {
    const key = folderKey(project);
    const isElsewhere = onBranch.has(key) && !attempt(() => !key.startsWith("//") && statSync(project));
    const above = isElsewhere ? [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index + 1)) : [];
    const top = above.find((each) => onBranch.has(each) && !HOME_OR_ABOVE.test(each));
    projects.set(folder, spellings.get(top ?? key) ?? project);
  }
  return projects;
}

/** A linked worktree's `.git` names its place in the repository, where `commondir` leads back. A submodule has none. */
function mainCheckout(worktree: string): string | undefined {
  return attempt(() => {
    const place = resolve(
      worktree,
      readFileSync(join(worktree, ".git"), "utf8")
        .replace(/^gitdir:/, "")
        .trim(),
    );
    const common = realpathSync.native(resolve(place, readFileSync(join(place, "commondir"), "utf8").trim()));
    return basename(common).startsWith(".") ? dirname(common) : common;
  });
}
