import { isAbsolute, sep } from "node:path";
import { type Case, type Finding, finding, nameRule, RESTRICTIONS } from "./finding.js";
import { hasWildcard, mayExpandTo, unescapeGlob } from "./glob.js";
import { type Family, restrictionOn, restrictsPaths } from "./judge-path.js";
import { below, joinAsWritten } from "./paths.js";
import { type Location, locate } from "./places.js";
import type { PathRule } from "./rule.js";
import { searchAvoids } from "./search-reach.js";
import type { Access, Folders, Part } from "./shell/parts.js";

const HARMLESS_DEVICES = new Set(["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"]);
/** These lead somewhere else for the command than for us. */
const PER_PROCESS = /^\/(?:proc\/[^/]+\/(?:task|cwd|root|fd)|dev\/fd)(?:\/|$)/;

/** A path that a script names, and where it leads: undefined where only running the script would tell. */
export interface Target {
  access: Access;
  family: Family;
  location: Location | undefined;
  /** What the script is sure to leave as the disk has it now: everything, or only whether a path is a file. */
  stays: "everything" | "kind" | undefined;
}

/** Finds the targets of one script, in its order. */
export class TargetFinder {
  /** What earlier commands put in place. It may be or hold links that the disk does not show yet. */
  private readonly placed: { path: string; isLink: boolean }[] = [];

  private readonly stays: Target["stays"];

  constructor(
    private readonly call: Case,
    parts: readonly Part[],
  ) {
    const mayLink = parts.some(
      (part) => part.type === "unknown" || (part.type === "command" && part.accesses.some(({ creates }) => creates)),
    );
    const changes = parts.some((part) => part.type === "command" && part.effect !== "reads");
    this.stays = mayLink ? undefined : changes ? "kind" : "everything";
  }

  find(accesses: readonly Access[], folders: Folders): Target[] {
    const targets: Target[] = [];
    const { stays } = this;
    for (const access of accesses.some(({ word }) => word.paths) ? this.spelledOut(accesses) : accesses) {
      const { word, action } = access;
      if (word.isPipe || (HARMLESS_DEVICES.has(word.value) && action !== "remove" && !access.creates)) continue;
      const family = action === "read" ? "Read" : "Edit";
      for (const folder of isAbsolute(word.value) ? ["/"] : folders) {
        const location = folder === undefined || word.isComputed ? undefined : this.locate(access, folder);
        targets.push({ access, family, location, stays });
        if (location && this.mayLeadElsewhere(location)) targets.push({ access, family, location: undefined, stays });
      }
    }
    for (const { access, location } of targets) {
      if (!access.creates) continue;
      for (const path of location?.forms ?? []) this.placed.push({ path, isLink: access.creates === "link" });
    }
    return targets;
  }

  /** Puts the paths that a variable stands for in its place, unless a command might change that variable unseen. */
  private spelledOut(accesses: readonly Access[]): readonly Access[] {
    if (this.stays !== "everything") return accesses;
    return accesses.flatMap((access) => access.word.paths?.map((word) => ({ ...access, word })) ?? access);
  }

  private locate({ word }: Access, folder: string): Location | undefined {
    if (word.glob === undefined) return locate(this.call, joinAsWritten(folder, word.value));
    const names = word.glob.split("/");
    const firstWild = names.findIndex(hasWildcard);
    if (firstWild < 0) return undefined;
    const globs = names.slice(firstWild).filter((name) => name !== "" && name !== ".");
    // Older shells expand `.*` to `..` too.
    if (globs.some((glob) => glob.startsWith(".") && mayExpandTo(glob, ".."))) return undefined;
    const fixed = unescapeGlob([...names.slice(0, firstWild), "."].join("/"));
    return locate(this.call, joinAsWritten(folder, fixed), globs);
  }

  private mayLeadElsewhere({ forms, globs }: Location): boolean {
    return forms.some((form) => {
      if (PER_PROCESS.test(form)) return true;
      const whole = [form, ...globs].join(sep);
      return this.placed.some(({ path, isLink }) => {
        const rest = below(path, whole);
        return isLink ? rest !== undefined : Boolean(rest);
      });
    });
  }
}

/** What the Read and Edit rules, and the guard on removals, have against a target. */
export function objectionTo(call: Case, subject: string, target: Target): Finding | undefined {
  const { access, family, location } = target;
  const restricted = restrictionOn(call, subject, family, location ?? { forms: [], globs: [] });
  if (restricted) return restricted;
  if (access.action === "remove" && (location ? call.places.isVital(location) : access.depth !== "none")) {
    const why = location
      ? "it removes a vital folder or all in it"
      : "it removes folders that are known only when it runs";
    return finding(subject, "ask", `${why}, which only a person can approve`);
  }
  if (location && location.globs.length === 0 && access.depth === "none") return undefined;

  const reaches = (rule: PathRule) =>
    !location ||
    location.forms.some((form) =>
      rule.patterns.some((pattern) => pattern.mayReach(form, location.globs, access.depth, call.places.resolveBase)),
    );
  for (const verdict of RESTRICTIONS) {
    const rule = call.policy.rules[verdict].find(
      (rule) => restrictsPaths(rule, verdict, family) && reaches(rule) && !isShownClear(call, target, rule),
    );
    if (rule) return finding(subject, "ask", `it could reach a path that a rule ${RESTRICTS[verdict]}`, rule);
  }
  return undefined;
}

function isShownClear(call: Case, { access: { search }, location, stays }: Target, rule: PathRule): boolean {
  if (!search || !location || !stays) return false;
  const { forms, globs } = location;
  if (stays === "kind") return globs.length === 0 && forms.every((form) => call.listFolder?.(form) === "file");
  // A file that the shell's glob names is searched whatever its ending.
  return forms.every((form) => searchAvoids(call, rule, form, globs.length > 0 ? undefined : search.endings));
}

export const RESTRICTS = { deny: "denies", ask: "asks about" };

/** A deny or ask rule that a shell command of any kind could break. */
export function anyShellRestriction({ policy }: Case) {
  const rules = [...policy.rules.deny, ...policy.rules.ask];
  return rules.find(({ type }) => ["Bash", "Read", "Edit"].includes(type)) ?? nameRule(rules, ["Read", "Edit"]);
}
