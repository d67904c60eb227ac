import { resolve } from "node:path";
import { PolicyError } from "./errors.js";
import { absolutePath } from "./paths.js";
import { compileRules, type Rule, type RuleList } from "./rule.js";
import { MODES, type Mode, type Verdict } from "./types.js";

/** @internal The settings that restrict beyond the rules. */
export interface Limits {
  blocksOutsideReads?: boolean;
  blocksOutsideWrites?: boolean;
  deniesQuestions?: boolean;
  /** Only the managed settings may allow, so no answer adds a rule. */
  locksRules?: boolean;
}

/** Compiled rules, with the mode and the folders that they hold in. It never changes. */
export interface Policy {
  readonly mode: Mode;
  readonly cwd: string;
  readonly home: string;
  readonly projectRoot: string;
  readonly addDirs: readonly string[];
  /** @internal Files and folders that hold the policy itself. No rule approves writing to them. */
  readonly ownFiles: readonly string[];
  /** @internal */
  readonly limits: Limits;
  /** @internal The settings' `env`, for commands and hooks. */
  readonly variables: Readonly<Record<string, string>>;
  /** @internal */
  readonly rules: Readonly<Record<Verdict, readonly Rule[]>>;
  /** About rules that have no effect. */
  readonly warnings: readonly string[];
}

export interface PolicyOptions {
  cwd: string;
  home: string;
  mode?: Mode;
  allow?: readonly string[];
  ask?: readonly string[];
  deny?: readonly string[];
  addDirs?: readonly string[];
  projectRoot?: string;
  /** @internal */
  ownFiles?: readonly string[];
  /** @internal */
  limits?: Limits;
  /** @internal */
  variables?: Readonly<Record<string, string>>;
  /** @internal Further rules, each list with its source. */
  lists?: readonly RuleList[];
}

export const VERDICTS = ["deny", "ask", "allow"] as const;

/** Compiles rules without touching the disk. Throws a `PolicyError` for a malformed deny or ask rule. */
export function createPolicy(options: PolicyOptions): Policy {
  const { mode = "default" } = options;
  if (!MODES.includes(mode)) throw new PolicyError(`${mode} is not a mode. Choose from ${MODES.join(", ")}.`);
  const cwd = resolve(options.cwd);
  const home = resolve(options.home);
  const empty: Policy = {
    mode,
    cwd,
    home,
    projectRoot: resolve(options.projectRoot ?? cwd),
    addDirs: (options.addDirs ?? []).map((folder) => absolutePath(folder, cwd, home)),
    ownFiles: [...(options.ownFiles ?? [])],
    limits: options.limits ?? {},
    variables: options.variables ?? {},
    rules: { allow: [], ask: [], deny: [] },
    warnings: [],
  };
  const flags = VERDICTS.map((verdict) => ({ verdict, rules: options[verdict] ?? [], source: `--${verdict}` }));
  return [...flags, ...(options.lists ?? [])].reduce(withRules, empty);
}

/** The policy after an "always" answer. */
export function withAllowRules(policy: Policy, rules: readonly string[], source: string): Policy {
  return withRules(policy, { verdict: "allow", rules, source });
}

/** What turns this policy's questions into denials, if anything does. */
export function deniesQuestionsBy({ mode, limits }: Policy): string | undefined {
  if (mode === "dontAsk") return "dontAsk mode";
  return limits.deniesQuestions ? "denyInsteadOfPrompting" : undefined;
}

export function workingFolders(policy: Policy): string[] {
  return [...new Set([policy.cwd, ...policy.addDirs])];
}

function withRules(policy: Policy, list: RuleList): Policy {
  const warnings = [...policy.warnings];
  const anchors = { cwd: policy.cwd, home: policy.home, root: policy.projectRoot };
  const added = compileRules(list, anchors, (warning) => warnings.push(warning));
  const rules = { ...policy.rules, [list.verdict]: [...policy.rules[list.verdict], ...added] };
  return Object.freeze({ ...policy, rules, warnings });
}
