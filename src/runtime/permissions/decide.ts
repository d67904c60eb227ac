import {
  approveOrAsk,
  byRule,
  type Case,
  type Finding,
  finding,
  nameRule,
  RESTRICTIONS,
  refusedByPlan,
  strictest,
} from "./finding.js";
import { escapeGlob } from "./glob.js";
import { canonicalHost, hostOf } from "./host-pattern.js";
import { matchesInput } from "./input-rule.js";
import { judgeFile } from "./judge-path.js";
import { judgeShell } from "./judge-shell.js";
import { absolutePath } from "./paths.js";
import { locate, placesOf } from "./places.js";
import { deniesQuestionsBy, type Policy } from "./policy.js";
import { type PathRule, type Rule, splitRule } from "./rule.js";
import { FAMILY_OF_EFFECT, familyOf, namesForAllow, withFamilies } from "./tool-names.js";
import type { Decision, Effect, PermissionRequest, Reason, ResolvePath, Verdict } from "./types.js";

/** Decides on one call. It runs nothing, and learns of the disk only through `resolvePath`. */
export function decide(request: PermissionRequest, policy: Policy, resolvePath: ResolvePath): Decision {
  return decideOn(request, policy, { resolvePath });
}

/** With `listFolder`, a search that is seen to reach no restricted file need not ask. */
export function decideOn(
  request: PermissionRequest,
  policy: Policy,
  { resolvePath, listFolder }: Pick<Case, "resolvePath" | "listFolder">,
): Decision {
  const call: Case = { request, policy, resolvePath, listFolder, places: placesOf(policy, resolvePath) };
  const { effects, hook } = request;
  const tool = request.names[0] ?? "";
  const findings = effects.length > 0 ? effects.flatMap((effect) => judgeEffect(call, effect)) : [judgeName(call)];

  const names = [...withFamilies(request.names), ...effects.map(({ type }) => FAMILY_OF_EFFECT[type])];
  const byName = restriction(
    tool,
    (verdict) =>
      nameRule(policy.rules[verdict], names) ??
      policy.rules[verdict].find(({ input }) => input && matchesInput(input, names, request.input)),
  );
  if (byName && !findings.some(({ rule, decision }) => rule === byName.rule && decision === byName.decision))
    findings.unshift(byName);
  if (hook && hook.decision !== "allow") {
    const why = hook.reason || (hook.decision === "deny" ? "a hook denies it" : "a hook asks about it");
    findings.unshift(finding(tool, hook.decision, why));
  }

  const open = findings.filter(({ decision }) => decision !== "allow");
  const denier = deniesQuestionsBy(policy);
  const suggestions =
    !policy.limits.locksRules && open.every(({ remedy }) => remedy)
      ? [...new Set(open.flatMap(({ remedy = [] }) => remedy))]
      : [];
  const reasons = findings.map(({ subject, decision, why, rule, source }): Reason => {
    const reason = rule === undefined ? { subject, decision, why } : { subject, decision, why, rule, source };
    if (reason.decision !== "ask" || !denier) return reason;
    return { ...reason, decision: "deny" as const, why: `${reason.why}, and ${denier} denies what would ask` };
  });
  return { decision: strictest(reasons)?.decision ?? "ask", reasons, suggestions };
}

/** Whether a bare deny rule keeps the tool from the model. */
export function isToolHidden(names: readonly string[], policy: Policy): boolean {
  return nameRule(policy.rules.deny, withFamilies(names)) !== undefined;
}

/** Whether an allow rule names this host, rather than every host. */
export function allowsHostByName(host: string, policy: Policy): boolean {
  const name = canonicalHost(host);
  return policy.rules.allow.some(
    (rule) => rule.type === "WebFetch" && !rule.matchesAll && name !== undefined && rule.target.test(name),
  );
}

const AS_WRITTEN: ResolvePath = (path) => path;

/**
 * Tells which results a search may show, or is undefined when it may show all. It takes paths as given.
 * With `resolvePath`, a rule whose own path goes through a link also covers that link's target.
 */
export function readFilter(policy: Policy, resolvePath = AS_WRITTEN): ((absolutePath: string) => boolean) | undefined {
  if (nameRule(policy.rules.deny, ["Read"])) return () => false;
  const rules = [...policy.rules.deny, ...policy.rules.ask].filter((rule): rule is PathRule => rule.type === "Read");
  if (rules.length === 0) return undefined;
  const places = placesOf(policy, resolvePath);
  return (path) => !rules.some((rule) => places.covers(rule, path));
}

function restriction(subject: string, find: (verdict: Verdict) => Rule | undefined): Finding | undefined {
  for (const verdict of RESTRICTIONS) {
    const rule = find(verdict);
    if (rule) return byRule(subject, verdict, rule);
  }
  return undefined;
}

function judgeEffect(call: Case, effect: Effect): Finding | Finding[] {
  switch (effect.type) {
    case "read":
    case "write": {
      const location = locate(call, absolutePath(effect.path, call.request.cwd, call.policy.home));
      return judgeFile(call, effect.path, FAMILY_OF_EFFECT[effect.type], location);
    }
    case "shell":
      return judgeShell(call, effect.command);
    case "fetch":
      return judgeFetch(call, effect.url);
    case "agent": {
      const find = targetRule(call, "Agent", effect.name);
      const remedy = effect.name.trim() ? [`Agent(${escapeGlob(effect.name)})`] : undefined;
      return judgeWhole(call, effect.name, find, remedy);
    }
  }
}

function targetRule({ policy, request }: Case, type: "WebFetch" | "Agent", target: string) {
  return (verdict: Verdict) =>
    policy.rules[verdict].find((rule) => rule.type === type && rule.target.test(target)) ??
    nameRule(policy.rules[verdict], [...request.names, type]);
}

function judgeFetch(call: Case, url: string): Finding {
  const host = hostOf(url);
  if (host === undefined) return finding(url, "deny", "it is not a URL with a host");
  const find = targetRule(call, "WebFetch", host);
  const remedy = !host.includes("*") && canonicalHost(host) === host ? [`WebFetch(domain:${host})`] : undefined;
  return restriction(host, find) ?? approveOrAsk(call, host, find("allow"), "no rule allows this host", remedy);
}

function judgeName(call: Case): Finding {
  const { names } = call.request;
  const tool = names[0] ?? "";
  const find = (verdict: Verdict) =>
    nameRule(
      call.policy.rules[verdict],
      verdict === "allow" ? namesForAllow(names, familyOf(tool)) : withFamilies(names),
    );
  return judgeWhole(call, tool, find, splitRule(tool)?.tool === tool && !tool.includes("*") ? [tool] : undefined);
}

/** For a call of which we know only whether it reads. */
function judgeWhole(call: Case, subject: string, find: (verdict: Verdict) => Rule | undefined, remedy?: string[]) {
  const restricted = restriction(subject, find);
  if (call.request.readOnly) return restricted ?? finding(subject, "allow", "it only reads");
  const objection = strictest([restricted, refusedByPlan(call, subject)]);
  return objection ?? approveOrAsk(call, subject, find("allow"), "no rule allows it", remedy);
}
