import { absolutePath } from "../permissions/paths.js";
import { placesOf } from "../permissions/places.js";
import { type Policy, VERDICTS } from "../permissions/policy.js";
import { type Rule, splitRule } from "../permissions/rule.js";
import { familyOf } from "../permissions/tool-names.js";
import type { Reason, Verdict } from "../permissions/types.js";
import { AS_RECORDED, type Judge, type Judged } from "./judge.js";

/** A rule that decided nothing. */
export interface IdleRule {
  rule: string;
  verdict: Verdict;
  source: string;
  /** The rule that decides in its place. */
  shadowedBy?: string;
  /** Where it matched and no rule decided: what did. */
  why?: string;
}

const EFFECT_OF_RULE = { Bash: "shell", Read: "read", Edit: "write", WebFetch: "fetch", Agent: "agent" };

export function idleRules(judged: Judged[], judge: Judge): { unmatched: IdleRule[]; shadowed: IdleRule[] } {
  const keyOf = (verdict: string, source?: string, rule?: string) => `${verdict}\n${source}\n${rule}`;
  const used = new Set<string>();
  const distinct = new Map<string, { each: Judged; reason: Reason }>();
  for (const each of judged) {
    for (const reason of each.reasons) {
      // In dontAsk mode, an ask rule's answer becomes a denial.
      const verdicts = reason.decision === "allow" ? ["allow"] : ["ask", "deny"];
      if (reason.rule) for (const verdict of verdicts) used.add(keyOf(verdict, reason.source, reason.rule));
      distinct.set(`${each.call.project}\n${each.call.request.names[0]}\n${reason.subject}`, { each, reason });
    }
  }
  const parts = [...distinct.values()];
  const idle = VERDICTS.flatMap((verdict) =>
    judge.policy.rules[verdict].flatMap((rule, position): IdleRule[] => {
      if (used.has(keyOf(verdict, rule.source, rule.text))) return [];
      const about = { rule: rule.text, verdict, source: rule.source };
      const broader = broaderThan(rule, verdict, judge.policy);
      if (broader) return [{ ...about, shadowedBy: broader.text }];
      const { reason } =
        parts.find(({ each, reason }) => {
          const policy = judge.policyIn(each.call.project);
          return matches(policy.rules[verdict][position] ?? rule, each, reason, policy);
        }) ?? {};
      return [{ ...about, shadowedBy: reason?.rule, why: reason?.rule ? undefined : reason?.why }];
    }),
  );
  const isShadowed = ({ shadowedBy, why }: IdleRule) => Boolean(shadowedBy ?? why);
  return { unmatched: idle.filter((rule) => !isShadowed(rule)), shadowed: idle.filter(isShadowed) };
}

/** A rule that is at least as strict, and matches all that this one can. */
function broaderThan(rule: Rule, verdict: Verdict, { rules }: Policy): Rule | undefined {
  const { tool = "", specifier } = splitRule(rule.text) ?? {};
  const rivals = VERDICTS.slice(0, VERDICTS.indexOf(verdict) + 1).flatMap((each) => rules[each]);
  return rivals.find((rival, at) => {
    if (rival.text === rule.text) return at < rivals.indexOf(rule);
    if (rival.type === "name") return rival.name.test(tool);
    if (rival.type !== "Bash" || rule.type !== "Bash" || !specifier) return false;
    return (!rival.pattern.isExact || rule.pattern.isExact) && rival.pattern.matches(specifier.replace(/:\*$/, " *"));
  });
}

function matches(rule: Rule, { call: { request } }: Judged, { subject }: Reason, policy: Policy): boolean {
  if (rule.type === "name") return request.names.some((name) => rule.name.test(name) || rule.name.test(familyOf(name)));
  if (request.effects[0]?.type !== EFFECT_OF_RULE[rule.type]) return false;
  if (rule.type === "Bash") return rule.pattern.matches(subject);
  if ("target" in rule) return rule.target.test(subject);
  return placesOf(policy, AS_RECORDED).covers(rule, absolutePath(subject, request.cwd, policy.home));
}
