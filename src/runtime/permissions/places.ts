import { resolve } from "node:path";
import { CLAUDE_FOLDER, WORKTREES } from "../../agents/claude-code/folders.js";
import { entryOf } from "../../text/groups.js";
import { mayExpandTo } from "./glob.js";
import { isWithin, namesOf } from "./paths.js";
import { type Policy, workingFolders } from "./policy.js";
import type { PathRule } from "./rule.js";
import type { ResolvePath } from "./types.js";

/** What is written here runs later, or changes what may run. */
const PROTECTED_NAMES = new Set(
  `.git ${CLAUDE_FOLDER} .vscode .idea .husky .gitconfig .gitmodules .npmrc .mcp.json ${CLAUDE_FOLDER}.json .ripgreprc .envrc
  .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshrc .zshenv .zprofile .zlogin .zlogout
  .kshrc .cshrc .tcshrc .login .cargo .devcontainer .devcontainer.json .yarn .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs
  .pnpmfile.cjs .pnpmfile.mjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc .mvn maven-wrapper.properties
  gradle-wrapper.properties pyrightconfig.json .pre-commit-config.yaml .pre-commit-config.yml .lefthook .lefthook-local`.split(
    /\s+/,
  ),
);
const LEFTHOOK_FILE = /^\.?lefthook(?:-local)?\.(?:ya?ml|toml|jsonc?)$/;
const PROTECTED_IN_CONFIG = /[\\/]\.config[\\/](?:fish|git)(?:[\\/]|$)/;

/** Where a path or a shell's glob leads. */
export interface Location {
  /** The path as written and, where that differs, as resolved. For a glob, the folder before its first wildcard. */
  forms: string[];
  /** The names from the first wildcard on. */
  globs: string[];
}

export function locate(
  { resolvePath }: { resolvePath: ResolvePath },
  absolute: string,
  globs: string[] = [],
): Location {
  const written = resolve(absolute);
  const resolved = resolvePath(absolute);
  return { forms: written === resolved ? [written] : [written, resolved], globs };
}

const known = new WeakMap<Policy, WeakMap<ResolvePath, Places>>();

/** The policy's own folders are resolved once, which also keeps a later change of a link from moving them. */
export function placesOf(policy: Policy, resolvePath: ResolvePath): Places {
  const byResolver = known.get(policy) ?? new WeakMap<ResolvePath, Places>();
  const places = byResolver.get(resolvePath) ?? new Places(policy, resolvePath);
  known.set(policy, byResolver.set(resolvePath, places));
  return places;
}

export class Places {
  readonly resolveBase: ResolvePath;
  private readonly working: string[];
  private readonly vital: string[];
  private readonly own: string[];

  constructor(policy: Policy, resolvePath: ResolvePath) {
    const resolved = new Map<string, string>();
    this.resolveBase = (path) => entryOf(resolved, path, resolvePath);
    const withTargets = (paths: readonly string[]) => [...new Set([...paths, ...paths.map(this.resolveBase)])];
    this.working = withTargets(workingFolders(policy));
    this.vital = [...this.working, ...withTargets([policy.home])].map((path) => path.toLowerCase());
    this.own = withTargets(policy.ownFiles).map((path) => path.toLowerCase());
  }

  isInside(path: string): boolean {
    return this.working.some((folder) => isWithin(folder, path));
  }

  areInside(paths: readonly string[]): boolean {
    return paths.every((path) => this.isInside(path));
  }

  covers({ patterns, exceptions }: PathRule, path: string): boolean {
    const isExcepted = (match: string) => exceptions.some((exception) => exception.covers(match, this.resolveBase));
    return patterns.some((pattern) => pattern.covers(path, this.resolveBase, exceptions[0] && isExcepted));
  }

  holdsPolicy(path: string): boolean {
    const folded = path.toLowerCase();
    return this.own.some((own) => isWithin(own, folded));
  }

  isProtected({ forms, globs }: Location): boolean {
    // `*` and `*.json` are everyday globs, though a few of those files fit them.
    const aimed = globs.filter((glob) => !glob.startsWith("*"));
    if (aimed.some((glob) => [...PROTECTED_NAMES].some((name) => mayExpandTo(glob, name)))) return true;
    return forms.some((form) => {
      const path = form.toLowerCase().replace(WORKTREES, "");
      if (PROTECTED_IN_CONFIG.test(path) || this.holdsPolicy(form)) return true;
      return namesOf(path).some((name) => PROTECTED_NAMES.has(name) || LEFTHOOK_FILE.test(name));
    });
  }

  /** The root, a top-level folder, home, a working folder or a parent of those; or, by a glob, all that one holds. */
  isVital({ forms, globs }: Location): boolean {
    const isEverything = globs.every((glob) => /^\*+$/.test(glob));
    return forms.some((form) => {
      const path = form.toLowerCase();
      const depth = namesOf(path).length;
      if (depth + (isEverything ? 0 : globs.length) <= 1) return true;
      return this.vital.some((folder) => {
        if (!isWithin(path, folder)) return false;
        const way = namesOf(folder).slice(depth);
        return isEverything || globs.every((glob, i) => way[i] !== undefined && mayExpandTo(glob, way[i]));
      });
    });
  }
}
