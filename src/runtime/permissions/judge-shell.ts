import { basename, resolve } from "node:path";
import { Cautions, watchesPaths } from "./beyond-rules.js";
import { exactCommandRule } from "./command-pattern.js";
import {
  approveOrAsk,
  byRule,
  type Case,
  type Finding,
  finding,
  guarded,
  isRestrictedByRule,
  nameRule,
  RESTRICTIONS,
  refusedByPlan,
  strictest,
} from "./finding.js";
import { escapeGlob } from "./glob.js";
import { anyShellRestriction, objectionTo, RESTRICTS, type Target, TargetFinder } from "./judge-access.js";
import { judgePath, pathGuard, pathRules, unapproved } from "./judge-path.js";
import { limitedTo } from "./list-folder.js";
import { blockedRead } from "./read-block.js";
import type { Rule } from "./rule.js";
import { needsRule } from "./shell/needs-rule.js";
import type { CommandPart, Part, RedirectPart, UncheckedPart, UnknownPart } from "./shell/parts.js";
import { analyseScript } from "./shell/script.js";
import { spellOut } from "./shell/spell-out.js";
import { AN_EXPANSION } from "./shell/unchecked.js";
import type { Word } from "./shell/words.js";
import { FED_ARGUMENTS } from "./shell/wrappers.js";

const COMPUTED_PATH = "its path is known only when it runs";
/** For all the rounds of a script's loops together, as each may search a whole tree. */
const MAX_LISTED_ENTRIES = 50_000;

/** What the parts of one script share. */
interface Script {
  text: string;
  cautions: Cautions;
  /** An allow rule for all of Bash. */
  blanket: Rule | undefined;
  /** An allow rule that is this whole script. */
  exact: Rule | undefined;
}

/** One finding for each part of a script. */
export function judgeShell(call: Case, script: string): Finding[] {
  const parts = partsOf(call, script);
  const findings = judgeParts(call, script, parts);
  const isOpen = !findings.every(passes) && !findings.some(isRestrictedByRule);
  if (!isOpen || !onlyReadsKnownPaths(call, script, parts)) return findings;
  return [finding(script.trim(), "allow", "it only reads, and its variables stand for paths in the working folders")];
}

const passes = ({ decision }: Finding) => decision === "allow";
const partsOf = ({ request, policy }: Case, script: string) => analyseScript(script, resolve(request.cwd), policy.home);

/**
 * The one way in which we pass what Claude Code asks about: with `$PWD` and the variables of its `for` loops filled in,
 * each command of the script would pass in default mode, without any allow rule or hook.
 */
function onlyReadsKnownPaths(call: Case, script: string, parts: readonly Part[]): boolean {
  if (!/\$\{?PWD\b|\bfor\s/.test(script) || parts.some(({ type }) => type === "unknown")) return false;
  if (!parts.some((part) => part.type === "unchecked" && part.what === AN_EXPANSION)) return false;
  const { policy, request } = call;
  const listFolder = call.listFolder && limitedTo(MAX_LISTED_ENTRIES, call.listFolder);
  const unaided: Case = {
    ...call,
    listFolder,
    policy: { ...policy, mode: "default", rules: { ...policy.rules, allow: [] } },
    request: { ...request, hook: undefined },
  };
  const commands = spellOut(script, request.cwd, policy.home, listFolder);
  return commands?.every((command) => judgeParts(unaided, command, partsOf(call, command)).every(passes)) ?? false;
}

function judgeParts(call: Case, script: string, parts: readonly Part[]): Finding[] {
  const { policy, request } = call;
  const blanket =
    nameRule(policy.rules.allow, [...request.names, "Bash"]) ??
    policy.rules.allow.find((rule) => rule.type === "Bash" && rule.pattern.matchesAll);
  const text = script.trim();
  const exact = policy.rules.allow.find(
    (rule) => rule.type === "Bash" && rule.pattern.isExact && rule.pattern.matches(text),
  );
  const whole: Script = { text, cautions: new Cautions(call, text, parts), blanket, exact };
  const finder = new TargetFinder(call, parts);
  const findings: (Finding | undefined)[] = [];

  for (const part of parts) {
    let targets: Target[] = [];
    if (part.type === "unknown") {
      findings.push(judgeUnknown(call, part));
    } else if (part.type === "unchecked") {
      findings.push(judgeUnchecked(call, part, whole));
    } else if (part.type === "redirect") {
      targets = finder.find([part.access], part.folders);
      findings.push(...judgeRedirect(call, part, targets, whole));
    } else {
      targets = finder.find(part.accesses, part.folders);
      findings.push(judgeCommand(call, part, targets, whole));
    }
    findings.push(blockedRead(call, part, targets));
  }
  for (const verdict of RESTRICTIONS) {
    const rule = policy.rules[verdict].find(
      (rule) => rule.type === "Bash" && rule.pattern.spansCommands && rule.pattern.occursIn(script),
    );
    if (rule && !findings.some((found) => found?.rule === rule.text)) findings.push(byRule(script, verdict, rule));
  }
  const found = findings.filter((found) => found !== undefined);
  return found.length > 0 ? found : [finding(script, "allow", "it runs no command")];
}

function judgeUnknown(call: Case, { subject, why, isCovered }: UnknownPart): Finding | undefined {
  const refused = refusedByPlan(call, subject);
  if (refused) return { ...refused, why: `${why}, and ${refused.why}` };
  const rule = anyShellRestriction(call);
  if (rule) return finding(subject, "ask", `${why}, so it could hide what a rule restricts`, rule);
  return isCovered ? undefined : approveOrAsk(call, subject, undefined, why);
}

function judgeUnchecked(call: Case, { subject, what, passesBy }: UncheckedPart, script: Script): Finding | undefined {
  if (passesBy === "bypass") return guarded(call, subject, `it has ${what}, which no rule can approve`);
  const takesExact = passesBy === "exact";
  const why = `it has ${what}, so it needs a rule for ${takesExact ? "this whole script or " : ""}all of Bash`;
  const remedy =
    takesExact && !/\$[^(]/.test(script.text) && script.text === subject ? [exactCommandRule(subject)] : undefined;
  const found = approveOrAsk(call, subject, (takesExact && script.exact) || script.blanket, why, remedy);
  return found.decision === "allow" ? undefined : found;
}

function objectionsTo(call: Case, subject: string, targets: Target[], { cautions }: Script) {
  const objections: (Finding | undefined)[] = [];
  for (const target of targets) {
    objections.push(objectionTo(call, subject, target), cautions.objection(subject, target));
    const guard = target.family === "Edit" && target.location && pathGuard(call, subject, "Edit", target.location);
    // A rule for the path might leave the command itself unapproved.
    if (guard) objections.push({ ...guard, remedy: undefined });
  }
  return objections;
}

function judgeRedirect(call: Case, part: RedirectPart, targets: Target[], script: Script): Finding[] {
  const { subject, access } = part;
  const { blanket } = script;
  const writes = access.action !== "read" && targets.length > 0;
  const plan = writes ? refusedByPlan(call, subject) : undefined;
  const objection = strictest([...objectionsTo(call, subject, targets, script), plan]);
  if (objection) return [objection];
  if (part.isCovered) return [];
  const caution = script.cautions.ofRedirect(access);
  if (caution) return [approveOrAsk(call, subject, blanket, caution)];
  const isExpanded = access.word.glob !== undefined || (writes && access.word.usesHome);
  const findings = targets.map(({ family, location }) => {
    if (location && !isExpanded) return judgePath(call, subject, family, location, blanket);
    return approveOrAsk(call, subject, blanket, location ? "the shell expands its target" : COMPUTED_PATH);
  });
  // After a `cd` that may fail there are several targets, and each needs its own rule.
  const questions = findings.filter(({ decision }) => decision !== "allow");
  return questions.length > 0 ? questions : findings.slice(0, 1);
}

function judgeCommand(call: Case, part: CommandPart, targets: Target[], script: Script): Finding | undefined {
  const { subject } = part;
  const objection = strictest([
    commandRestriction(call, part),
    ...objectionsTo(call, subject, targets, script),
    part.effect === "reads" ? undefined : refusedByPlan(call, subject),
  ]);
  if (objection || part.isCovered) return objection;

  const outside = outsideOf(call, targets);
  const caution = script.cautions.ofCommand(part);
  const obstacle = obstacleToMode(call, part);
  if (!outside && !caution && !obstacle) {
    const why = part.effect === "reads" ? "it only reads" : "acceptEdits mode allows edits inside the working folders";
    return finding(subject, "allow", why);
  }
  // A path that is not known could be a protected one.
  const hidesWrite = targets.some(({ family, location }) => family === "Edit" && !location);
  if (hidesWrite || caution) return approveOrAsk(call, subject, script.blanket, caution ?? COMPUTED_PATH);

  const rule = commandRule(call, part, script);
  const { narrowSpelling } = part;
  // A rule is trimmed, so none spells a command that ends in an escaped space.
  const canSpell = narrowSpelling && narrowSpelling === narrowSpelling.trim() && script.text.includes(narrowSpelling);
  const remedy = canSpell ? [exactCommandRule(narrowSpelling)] : undefined;
  if (!outside?.binds || !watchesPaths(part)) {
    return approveOrAsk(call, subject, rule ?? script.blanket, obstacle ?? outside?.why ?? "", remedy);
  }
  // The command and its paths each need their own rule.
  const forCommand = obstacle && !rule ? remedy : [];
  return approveOrAsk(
    call,
    subject,
    script.blanket,
    outside.why,
    forCommand && outside.remedy && [...forCommand, ...outside.remedy],
  );
}

/** An exact rule goes by the script's own spelling, with its spaces and quotes. */
function commandRule({ policy }: Case, part: CommandPart, script: Script): Rule | undefined {
  const asWritten = [part.spellings[0], part.wrappedSpelling];
  const rule = policy.rules.allow.find((rule) => {
    if (rule.type !== "Bash") return false;
    const { pattern } = rule;
    if (pattern.isExact) return asWritten.some((text) => text && pattern.matches(text) && script.text.includes(text));
    return !part.needsExactRule && part.spellings.some((spelling) => pattern.matches(spelling));
  });
  return rule ?? script.exact;
}

/** Why the command does not pass without a Bash rule, wherever its paths lead. */
function obstacleToMode(call: Case, part: CommandPart): string | undefined {
  if (part.effect === "runs" || (part.effect === "edits" && call.policy.mode !== "acceptEdits")) {
    if (part.needsExactRule) return "only a rule for this exact command can allow it";
    return part.doubt ? `${part.doubt}, and no rule allows it` : "no rule allows it";
  }
  return needsRule(part) ? "Claude Code asks about it in this form, and no rule allows it" : undefined;
}

/** The paths that leave the working folders with no path rule. If that `binds`, a rule for the command is not enough. */
function outsideOf(call: Case, targets: Target[]): { why: string; binds: boolean; remedy?: string[] } | undefined {
  let why: string | undefined;
  let binds = false;
  let remedy: string[] | undefined = [];
  for (const { access, family, location } of targets) {
    if (location && call.places.areInside(location.forms)) continue;
    const left = location ? unapproved(call, family, location.forms).left : [];
    if (location && left.length === 0) continue;
    why ??= location ? `${left.at(-1)} is outside the working folders` : COMPUTED_PATH;
    if (access.word === FED_ARGUMENTS) continue;
    binds = true;
    const rules: string[] | undefined = location?.globs.length === 0 ? pathRules(call, family, left) : undefined;
    remedy = remedy && rules && [...remedy, ...rules];
  }
  return why === undefined ? undefined : { why, binds, remedy };
}

function commandRestriction({ policy }: Case, { subject, forms }: CommandPart): Finding | undefined {
  let texts: string[] | undefined;
  let globs: string[] | undefined;
  let suspicion: Finding | undefined;
  for (const verdict of RESTRICTIONS) {
    for (const rule of policy.rules[verdict]) {
      if (rule.type !== "Bash") continue;
      texts ??= [...new Set([subject, ...forms.flatMap(spellingsOf)])];
      globs ??= forms.filter((words) => words.some(({ glob }) => glob !== undefined)).map(globOf);
      if (texts.some((text) => rule.pattern.matches(text))) return byRule(subject, verdict, rule);
      if (!suspicion && !rule.pattern.spansCommands && globs.some((glob) => rule.pattern.mayMatch(glob))) {
        suspicion = finding(subject, "ask", `it could expand to what a rule ${RESTRICTS[verdict]}`, rule);
      }
    }
  }
  return suspicion;
}

/** As written, without quotes, and without the program's folder. */
function spellingsOf(words: readonly Word[]): string[] {
  const [program = "", ...values] = words.map(({ value }) => value);
  const written = words.map(({ text }) => text);
  const name = basename(program).toLowerCase();
  return [written, [name, ...written.slice(1)], [program, ...values], [name, ...values]].map((all) => all.join(" "));
}

function globOf(words: readonly Word[]): string {
  const pieces = words.map(({ value, glob, isComputed }, index) => {
    if (index === 0) return glob ?? escapeGlob(basename(value).toLowerCase());
    // A word that expands to nothing takes its space with it.
    return isComputed && /^\*+$/.test(glob ?? "") ? "*" : ` ${glob ?? escapeGlob(value)}`;
  });
  return pieces.join("");
}
