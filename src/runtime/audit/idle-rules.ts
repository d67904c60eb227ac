import { absolutePath } from "../permissions/paths.js";
import { placesOf } from "../permissions/places.js";
import { type Policy, VERDICTS } from "../permissions/policy.js";
import { type Rule, splitRule } from "../permissions/rule.js";
import { FAMILY_OF_EFFECT, withFamilies } from "../permissions/tool-names.js";
import type { Decision, Reason, Verdict } from "../permissions/types.js";
import { effectBehind, imaginedCall, type RecordedCall, runsShell } from "./calls.js";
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

interface Part {
  call: RecordedCall;
  reason: Reason;
}

export function idleRules(judged: Judged[], judge: Judge): { unmatched: IdleRule[]; shadowed: IdleRule[] } {
  const used = citedRules(judged, judge.policy);
  for (const rule of uncitedPathRules(judged, judge, used)) used.add(rule);
  let parts: Part[] | undefined;
  const idle = VERDICTS.flatMap((verdict) =>
    judge.policy.rules[verdict].flatMap((rule, position): IdleRule[] => {
      if (used.has(rule)) return [];
      const about = { rule: rule.text, verdict, source: rule.source };
      const broader = broaderThan(rule, verdict, judge);
      if (broader) return [{ ...about, shadowedBy: broader.text }];
      parts ??= distinctParts(judged);
      const { reason } =
        parts.find(({ call, reason }) => {
          const policy = judge.policyIn(call.project);
          return matches(policy.rules[verdict][position] ?? rule, call, reason, policy);
        }) ?? {};
      return [{ ...about, shadowedBy: reason?.rule, why: reason?.rule ? undefined : reason?.why }];
    }),
  );
  const isShadowed = ({ shadowedBy, why }: IdleRule) => Boolean(shadowedBy ?? why);
  return { unmatched: idle.filter((rule) => !isShadowed(rule)), shadowed: idle.filter(isShadowed) };
}

/** A reason names a rule by its text and source. Of several such rules, the strictest decided. */
function citedRules(judged: Judged[], { rules }: Policy): Set<Rule> {
  const cited = new Set<Rule>();
  const restrictions = [...rules.deny, ...rules.ask];
  for (const { reasons } of judged) {
    for (const { decision, rule: text, source } of reasons) {
      const candidates = decision === "allow" ? rules.allow : restrictions;
      const rule = text && candidates.find((each) => each.text === text && each.source === source);
      if (rule) cited.add(rule);
    }
  }
  return cited;
}

/** `Read(//etc/**)` lets `cat /etc/hosts` pass, though no reason cites it. Such a rule shows when it is taken away. */
function uncitedPathRules(judged: Judged[], judge: Judge, cited: Set<Rule>): Rule[] {
  const { allow } = judge.policy.rules;
  const isOnPaths = ({ type }: Rule) => type === "Read" || type === "Edit";
  const positions = allow.flatMap((rule, at) => (isOnPaths(rule) && !cited.has(rule) ? at : []));
  if (positions.length === 0) return [];
  const passing = ({ reasons }: Decision) => reasons.filter(({ decision }) => decision === "allow").length;
  const worseWithout = (gone: number[]) => {
    const judgeWithout = judge.without(gone);
    return (each: Judged) => passing(judgeWithout(each.call)) < passing(each);
  };
  const affected = judged.filter((each) => runsShell(each.call) && passing(each) > 0).filter(worseWithout(positions));
  const spare: number[] = [];
  for (const at of positions.toReversed()) if (!affected.some(worseWithout([...spare, at]))) spare.push(at);
  return allow.filter((_, at) => positions.includes(at) && !spare.includes(at));
}

function distinctParts(judged: Judged[]): Part[] {
  const parts = new Map<string, Part>();
  for (const { call, reasons } of judged) {
    for (const reason of reasons)
      parts.set(`${call.project}\n${call.request.names[0]}\n${reason.subject}`, { call, reason });
  }
  return [...parts.values()];
}

/** A rule that is at least as strict, and matches all that this one can. Of two that match the same, the first. */
function broaderThan(rule: Rule, verdict: Verdict, judge: Judge): Rule | undefined {
  const { rules, cwd } = judge.policy;
  const rivals = VERDICTS.slice(0, VERDICTS.indexOf(verdict) + 1).flatMap((each) => rules[each]);
  const own = rivals.indexOf(rule);
  const broader = rivals.find((rival, at) => includes(rival, rule) && (at < own || !includes(rule, rival)));
  if (!broader || verdict !== "allow" || rule.type !== "Bash" || !rule.pattern.isExact) return broader;
  // Some commands, such as `find -delete`, pass only by an exact rule.
  const call = imaginedCall(splitRule(rule.text)?.specifier ?? "", cwd);
  return judge.without([rules.allow.indexOf(rule)])(call).decision === judge.judge(call).decision ? broader : undefined;
}

function includes(broad: Rule, narrow: Rule): boolean {
  const { tool = "", specifier } = splitRule(narrow.text) ?? {};
  if (broad.text === narrow.text) return true;
  if (broad.type === "name") return broad.name.test(tool);
  if (broad.type !== "Bash" || narrow.type !== "Bash" || !specifier) return false;
  return (!broad.pattern.isExact || narrow.pattern.isExact) && broad.pattern.matches(specifier.replace(/:\*$/, " *"));
}

function matches(rule: Rule, call: RecordedCall, { subject }: Reason, policy: Policy): boolean {
  const { request } = call;
  if (rule.type === "name") return withFamilies(request.names).some((name) => rule.name.test(name));
  const effect = effectBehind(call, subject);
  if (rule.type === "input" || !effect || FAMILY_OF_EFFECT[effect.type] !== rule.type) return false;
  if (rule.type === "Bash") return rule.pattern.matches(subject);
  if ("target" in rule) return rule.target.test(subject);
  return placesOf(policy, AS_RECORDED).covers(rule, absolutePath(subject, request.cwd, policy.home));
}
