import type { Places } from "./places.js";
import type { Policy } from "./policy.js";
import type { BaseRule, Rule } from "./rule.js";
import type { ListFolder, PermissionRequest, Reason, ResolvePath, Verdict } from "./types.js";

/** All that judging one call needs. */
export interface Case {
  request: PermissionRequest;
  policy: Policy;
  places: Places;
  resolvePath: ResolvePath;
  listFolder?: ListFolder;
}

/** A reason, and for a question the allow rules that would settle it. */
export interface Finding extends Reason {
  remedy?: string[];
}

export const RESTRICTIONS = ["deny", "ask"] as const;

export function finding(subject: string, decision: Verdict, why: string, rule?: BaseRule): Finding {
  return rule ? { subject, decision, why, rule: rule.text, source: rule.source } : { subject, decision, why };
}

const BY_RULE = { allow: "a rule allows it", ask: "a rule asks about it", deny: "a rule denies it" };

export const byRule = (subject: string, verdict: Verdict, rule: BaseRule) =>
  finding(subject, verdict, BY_RULE[verdict], rule);

/** Whether a deny or ask rule surely matches. One that only could match gives another reason. */
export const isRestrictedByRule = ({ why }: Finding) => why === BY_RULE.deny || why === BY_RULE.ask;

export function nameRule(rules: readonly Rule[], names: readonly string[]): Rule | undefined {
  return rules.find((rule) => rule.type === "name" && names.some((name) => rule.name.test(name)));
}

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

/** The first of the strictest. */
export function strictest<T extends { decision: Verdict }>(findings: readonly (T | undefined)[]): T | undefined {
  let first: T | undefined;
  for (const found of findings) {
    if (found && (!first || STRICTNESS[found.decision] > STRICTNESS[first.decision])) first = found;
  }
  return first;
}

export function refusedByPlan({ policy }: Case, subject: string): Finding | undefined {
  return policy.mode === "plan" ? finding(subject, "deny", "plan mode only reads") : undefined;
}

/** A question that no rule or hook settles. Only bypassPermissions mode does not ask it. */
export function guarded({ policy }: Case, subject: string, why: string): Finding | undefined {
  return policy.mode === "bypassPermissions" ? undefined : finding(subject, "ask", why);
}

export const protectedWrite = (call: Case, subject: string) =>
  guarded(call, subject, "it writes to a protected path, which no rule can approve");

/** The last steps for a part that nothing restricts and the mode does not pass by itself. */
export function approveOrAsk(
  { policy, request }: Case,
  subject: string,
  rule: BaseRule | undefined,
  why: string,
  remedy?: string[],
): Finding {
  if (rule) return byRule(subject, "allow", rule);
  if (request.hook?.decision === "allow") return finding(subject, "allow", request.hook.reason ?? "a hook allows it");
  if (policy.mode === "bypassPermissions") return finding(subject, "allow", "bypassPermissions mode does not ask");
  return { subject, decision: "ask", why, remedy };
}
