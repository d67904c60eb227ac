import { dirname, resolve } from "node:path";
import { CLAUDE_FOLDER, userSettings } from "../../agents/claude-code/folders.js";
import { configFile, homeFolder } from "../../storage/folders.js";
import { PolicyError } from "./errors.js";
import { readManaged } from "./managed.js";
import { absolutePath } from "./paths.js";
import { createPolicy, type Policy, type PolicyOptions, VERDICTS } from "./policy.js";
import { existingFolder, type Project, readProject } from "./project.js";
import { readSettings, type Settings } from "./settings-file.js";
import { filterGrants, grantsOf, standInFor, trustedGrants, trustFolder } from "./trust.js";
import type { Hook, Mode } from "./types.js";

export interface LoadOptions {
  cwd?: string;
  mode?: Mode;
  allow?: readonly string[];
  ask?: readonly string[];
  deny?: readonly string[];
  /** Relative paths here and in `settings` start from the process's folder, as on a command line. */
  addDirs?: readonly string[];
  settings?: readonly string[];
  /** Leave out the user's and the project's settings. The managed ones still hold. */
  onlyGiven?: boolean;
  env?: NodeJS.ProcessEnv;
}

export interface LoadedPolicy {
  policy: Policy;
  /** @internal What it was made from, to make it again for another folder. */
  policyOptions: PolicyOptions;
  hooks: Hook[];
  warnings: string[];
}

const STRICTEST_FIRST: Mode[] = ["plan", "dontAsk", "default", "acceptEdits", "bypassPermissions"];

/** Merges the options with Claude Code's settings files. Throws a `PolicyError` if one is malformed. */
export function loadPolicy(options: LoadOptions = {}): LoadedPolicy {
  const { env = process.env } = options;
  const home = resolve(homeFolder(env));
  const fromArgument = (path: string) => absolutePath(path, process.cwd(), home);
  const cwd = existingFolder(fromArgument(options.cwd ?? "."));

  const userPath = userSettings(env);
  const managed = readManaged(env);
  const given = (options.settings ?? []).map(fromArgument).map(readGivenSettings).reverse();
  const user = options.onlyGiven ? undefined : readSettings(userPath);
  const project = readProject(cwd, env);
  const warnings = [...managed.warnings];
  const trusted = options.onlyGiven ? [] : trustedPart(project, user?.defaultMode ?? "default", env, warnings);

  // In order of precedence.
  const files = [...managed.files, ...given, ...trusted, user].filter((file) => file !== undefined);
  const rootOf = (file: Settings) => (file === user || given.includes(file) ? dirname(file.path) : project.root);
  const mode = options.mode ?? files.find((file) => file.defaultMode)?.defaultMode;
  const forbidder = mode === "bypassPermissions" && files.find((file) => file.disablesBypass);
  if (forbidder)
    throw new PolicyError(`${forbidder.path} disables bypassPermissions mode. Choose another with --mode.`);

  const isManaged = (file: Settings) => managed.files.includes(file);
  const rulesLock = managed.files.find(({ limits }) => limits.locksRules);
  const mayAllow = (file: Settings) => !rulesLock || isManaged(file);
  if (rulesLock && (options.allow?.length || files.some((file) => !mayAllow(file) && file.allow.length > 0)))
    warnings.push(`${rulesLock.path} lets only managed settings allow, so all other allow rules are ignored`);

  const policyOptions: PolicyOptions = {
    ...options,
    allow: rulesLock ? [] : options.allow,
    limits: {
      blocksOutsideReads: files.some(({ limits }) => limits.blocksOutsideReads),
      blocksOutsideWrites: files.some(({ limits }) => limits.blocksOutsideWrites),
      deniesQuestions: files.some((file) => file.limits.deniesQuestions && !trusted.includes(file)),
      locksRules: rulesLock !== undefined,
    },
    variables: Object.assign({}, ...files.map((file) => file.env).reverse()),
    cwd,
    home,
    mode,
    projectRoot: project.root,
    addDirs: [
      ...(options.addDirs ?? []).map(fromArgument).filter(existingFolder),
      ...files.flatMap((file) => file.additionalDirectories).map((path) => absolutePath(path, project.root, home)),
    ],
    ownFiles: [trustFolder(env), configFile(env), userPath, ...managed.paths, ...files.map(({ path }) => path)],
    lists: files.flatMap((file) =>
      VERDICTS.filter((verdict) => verdict !== "allow" || mayAllow(file)).map((verdict) => ({
        verdict,
        rules: file[verdict],
        source: file.path,
        root: rootOf(file),
      })),
    ),
  };
  const policy = createPolicy(policyOptions);

  const hooks = withoutUnsureApprovals(hooksOf(files, managed.files), project.settings, trusted);
  return {
    policy,
    policyOptions,
    hooks,
    warnings: [...warnings, ...files.flatMap((file) => file.warnings), ...policy.warnings],
  };
}

/** Only managed settings can turn their own hooks off. */
function hooksOf(files: Settings[], managed: Settings[]): Hook[] {
  const areOff = (among: Settings[]) => among.find((file) => file.disableAllHooks !== undefined)?.disableAllHooks;
  if (areOff(managed)) return [];
  const onlyManaged = areOff(files) || managed.some((file) => file.locksHooks);
  return (onlyManaged ? managed : files).flatMap((file) => file.hooks);
}

/** Claude Code would apply what we ignore of an untrusted project, and then a hook might have answered otherwise. */
function withoutUnsureApprovals(hooks: Hook[], written: Settings[], trusted: Settings[]): Hook[] {
  const lost = (count: (file: Settings) => number) =>
    trusted.some((file, i) => count(file) < count(written[i] ?? file));
  const kept = lost((file) => (file.disableAllHooks ? 1 : 0))
    ? hooks.map((hook) => ({ ...hook, cannotAllow: true }))
    : hooks;
  if (!lost((file) => Object.keys(file.env).length)) return kept;
  return [
    ...kept,
    ...kept.flatMap((hook) => standInFor(hook, "a hook guards it without the project's env, which is not trusted")),
  ];
}

function readGivenSettings(path: string): Settings {
  const settings = readSettings(path);
  if (!settings) throw new PolicyError(`the settings file ${path} does not exist.`);
  return settings;
}

/** Throws for a malformed deny or ask rule. */
export function checkRules({ root, settings }: Project): void {
  const lists = settings.flatMap((file) =>
    VERDICTS.map((verdict) => ({ verdict, rules: file[verdict], source: file.path })),
  );
  createPolicy({ cwd: root, home: root, lists });
}

function trustedPart(project: Project, usersMode: Mode, env: NodeJS.ProcessEnv, warnings: string[]): Settings[] {
  const tightening = STRICTEST_FIRST.slice(0, STRICTEST_FIRST.indexOf(usersMode) + 1).map((mode) => `mode ${mode}`);
  const needed = grantsOf(project.settings).filter((grant) => !tightening.includes(grant));
  if (needed.length === 0) return project.settings;
  const trusted = trustedGrants(project.root, env);
  const ignored = new Set(needed.filter((grant) => !trusted?.has(grant)));
  if (ignored.size > 0) {
    const state = trusted ? "has changed its settings since you trusted it" : "is not trusted";
    const entries =
      ignored.size === 1
        ? "1 entry that grants access or runs a hook is"
        : `${ignored.size} entries that grant access or run hooks are`;
    warnings.push(
      `${project.root} ${state}, so ${entries} ignored. Read its ${CLAUDE_FOLDER} settings, then run there: toolreel permissions trust`,
    );
  }
  return project.settings.map((file) => filterGrants(file, (grant) => !ignored.has(grant)));
}
