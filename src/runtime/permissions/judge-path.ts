import { sep } from "node:path";
import {
  approveOrAsk,
  byRule,
  type Case,
  type Finding,
  finding,
  guarded,
  nameRule,
  protectedWrite,
  RESTRICTIONS,
  refusedByPlan,
  strictest,
} from "./finding.js";
import { escapeGlob } from "./glob.js";
import { below, namesOf } from "./paths.js";
import type { Location } from "./places.js";
import type { PathRule, Rule } from "./rule.js";
import { namesForAllow } from "./tool-names.js";
import type { Verdict } from "./types.js";

export type Family = "Read" | "Edit";

const SETTINGS_FILE = /[\\/]\.claude[\\/]settings(?:\.local)?\.json$/i;
/** A short name such as `GIT~1`, or a final dot or space, which Windows drops. */
const WINDOWS_ALIAS = /~\d|[. ](?:[\\/]|$)/;

/** Whether a deny or ask rule is one on this family's paths. What may not be read may not be written either. */
export const restrictsPaths = (rule: Rule, verdict: Verdict, family: Family): rule is PathRule =>
  rule.type === family || (rule.type === "Read" && verdict === "deny");

/** A deny or ask rule needs only one of a link and its target. */
export function restrictionOn(
  { policy, places }: Case,
  subject: string,
  family: Family,
  { forms }: Location,
): Finding | undefined {
  for (const verdict of RESTRICTIONS) {
    const rule = policy.rules[verdict].find((rule) => {
      if (rule.type === "name") return rule.name.test(family) || (verdict === "deny" && rule.name.test("Read"));
      return restrictsPaths(rule, verdict, family) && forms.some((form) => places.covers(rule, form));
    });
    if (rule) return byRule(subject, verdict, rule);
  }
  return undefined;
}

/**
 * The forms that neither the mode nor an allow rule passes, and a rule that passed one of the others. A link that leads
 * outside needs a rule for its own name too.
 */
export function unapproved(
  { policy, places, request }: Case,
  family: Family,
  forms: string[],
): { left: string[]; rule?: Rule } {
  if ((family === "Read" || policy.mode === "acceptEdits") && places.areInside(forms)) return { left: [] };
  const names = namesForAllow(request.names, family);
  let used: Rule | undefined;
  const left = forms.filter((form) => {
    const rule = policy.rules.allow.find(
      (rule) => rule.type === family && (!rule.onlyFor || names.includes(rule.onlyFor)) && places.covers(rule, form),
    );
    used ??= rule;
    return !rule;
  });
  return { left, rule: used };
}

/** The guards on a path that outrank allow rules and hooks. */
export function pathGuard(call: Case, subject: string, family: Family, location: Location): Finding | undefined {
  const { places, policy } = call;
  const [written = "", target] = location.forms;
  if (family === "Edit" && places.isProtected(location)) return protectedWrite(call, subject);
  if (WINDOWS_ALIAS.test(below(policy.cwd, written) ?? written)) {
    return guarded(call, subject, "Windows could take its name for another, so no rule can approve it");
  }
  if (family === "Read" || !target || !places.isInside(written) || places.isInside(target)) return undefined;
  const { left } = unapproved(call, family, location.forms);
  const question =
    left.length > 0 ? guarded(call, subject, `it leads outside the working folders, to ${target}`) : undefined;
  return question && location.globs.length === 0 ? { ...question, remedy: pathRules(call, family, left) } : question;
}

/** The settings that keep file tools in the working folders, whatever the rules, the hooks and the mode. */
function blockedPath(
  { policy, places }: Case,
  subject: string,
  family: Family,
  { forms }: Location,
): Finding | undefined {
  const { blocksOutsideReads, blocksOutsideWrites } = policy.limits;
  if (!(family === "Read" ? blocksOutsideReads : blocksOutsideWrites)) return undefined;
  const setting = `block${family === "Read" ? "Reads" : "Writes"}OutsideWorkingDirectories`;
  if (!places.areInside(forms)) {
    return finding(subject, "deny", `it is outside the working folders, and ${setting} is set`);
  }
  const isSettings = family === "Edit" && forms.some((form) => SETTINGS_FILE.test(form) || places.holdsPolicy(form));
  return isSettings ? finding(subject, "deny", `it holds settings, and ${setting} is set`) : undefined;
}

/** The narrow rules that allow these paths. */
export function pathRules({ policy }: Case, family: Family, paths: string[]): string[] | undefined {
  const areNarrow = paths.every((path) => namesOf(path).length > 0);
  return areNarrow ? paths.map((path) => `${family}(${specifierFor(path, policy.cwd)})`) : undefined;
}

/** Judges a file tool's path. */
export function judgeFile(call: Case, subject: string, family: Family, location: Location): Finding {
  const objection = strictest([
    restrictionOn(call, subject, family, location),
    blockedPath(call, subject, family, location),
    family === "Edit" ? refusedByPlan(call, subject) : undefined,
    pathGuard(call, subject, family, location),
  ]);
  const names = namesForAllow(call.request.names, family);
  return objection ?? judgePath(call, subject, family, location, nameRule(call.policy.rules.allow, names));
}

/** Judges reading or writing a path that nothing objects to. `blanket` is an allow rule for the whole tool. */
export function judgePath(
  call: Case,
  subject: string,
  family: Family,
  location: Location,
  blanket: Rule | undefined,
): Finding {
  const writes = family === "Edit";
  const { left, rule } = unapproved(call, family, location.forms);
  if (left.length === 0) {
    if (rule) return byRule(subject, "allow", rule);
    const why = writes ? "acceptEdits mode allows edits" : "it only reads";
    return finding(subject, "allow", `${why} inside the working folders`);
  }
  const outside = left.find((form) => !call.places.isInside(form));
  let why = "no rule allows editing it";
  if (outside === location.forms[0]) why = "it is outside the working folders";
  else if (outside) why = `it leads outside the working folders, to ${outside}`;
  return approveOrAsk(call, subject, blanket, why, pathRules(call, family, left));
}

function specifierFor(path: string, cwd: string): string {
  const relative = below(cwd, path);
  const names = namesOf(relative || path.slice(path.indexOf(sep)));
  return (relative ? "./" : "//") + names.map(escapeGlob).join("/");
}
