import { decide } from "./decide.js";
import { PolicyError } from "./errors.js";
import { createPolicy, type Policy } from "./policy.js";
import { splitRule } from "./rule.js";
import { familyOf, withFamilies } from "./tool-names.js";
import type { PermissionRequest, ResolvePath } from "./types.js";

type Folders = Pick<Policy, "cwd" | "home" | "projectRoot">;

export function isCondition(text: string): boolean {
  try {
    policyOf(text, { cwd: "/", home: "/", projectRoot: "/" });
    return true;
  } catch (error) {
    if (error instanceof PolicyError) return false;
    throw error;
  }
}

/** Whether a hook's `if` holds for a call. It reads as an ask rule, so a guard also sees a call that only could match. */
export function meetsCondition(
  text: string,
  request: PermissionRequest,
  folders: Folders,
  resolvePath: ResolvePath,
): boolean {
  const { tool = "", specifier } = splitRule(text) ?? {};
  if (specifier !== undefined && !withFamilies(request.names).includes(tool)) return false;
  return decide(request, policyOf(text, folders), resolvePath).reasons.some(({ rule }) => rule !== undefined);
}

/** Unlike a rule, a condition can give a path to any file tool: `Write(*.ts)`. */
function policyOf(text: string, { cwd, home, projectRoot }: Folders): Policy {
  const { tool = "", specifier } = splitRule(text) ?? {};
  const rule = specifier === undefined ? text : `${familyOf(tool)}(${specifier})`;
  return createPolicy({ cwd, home, projectRoot, ask: [rule] });
}
