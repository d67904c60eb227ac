import { basename } from "node:path";
import { type Case, type Finding, finding } from "./finding.js";
import type { Target } from "./judge-access.js";
import { joinAsWritten } from "./paths.js";
import { locate } from "./places.js";
import type { CommandPart, Part } from "./shell/parts.js";

const READS = "blockReadsOutsideWorkingDirectories";
const INTERPRETER = /^(?:python[\d.]*|node|deno|bun|ruby|perl|php|lua|osascript|(?:ba|da|z|k)?sh|fish)$/;
const INLINE_CODE = /^(?:-[a-zA-Z]*[cepEr]|--(?:eval|print)(?:=.*)?|eval|-)$/s;

/** Under that setting a part of a script asks, whatever the rules and the mode, unless it is seen to name no path outside. */
export function blockedRead(call: Case, part: Part, targets: Target[]): Finding | undefined {
  if (!call.policy.limits.blocksOutsideReads) return undefined;
  const leaves = ({ family, location }: Target) =>
    family === "Read" && !(location && call.places.areInside(location.forms));
  const mayLeave =
    part.type === "unknown" ||
    part.type === "unchecked" ||
    targets.some(leaves) ||
    (part.type === "redirect" ? part.access.action === "read" && targets.length === 0 : mayReadAnywhere(call, part));
  return mayLeave
    ? finding(part.subject, "ask", `it could read outside the working folders, and ${READS} is set`)
    : undefined;
}

function mayReadAnywhere(call: Case, { words: [name, ...args], effect, folders }: CommandPart): boolean {
  const program = basename(name?.value ?? "");
  if (program === "cd") return !args[0]?.value.startsWith("/");
  if (INTERPRETER.test(program) && (args.length === 0 || args.some(({ value }) => INLINE_CODE.test(value))))
    return true;
  if (effect !== "runs") return false;
  return args.some(({ value, isComputed }) => {
    const path = value.replace(/^(?:-[\w-]*=|-[a-zA-Z]+(?=[/.~])|\w+=|@)/, "");
    if (isComputed || path.startsWith("~")) return true;
    const isInside = (folder: string) => call.places.areInside(locate(call, joinAsWritten(folder, path)).forms);
    return !folders.every((folder) => folder !== undefined && isInside(folder));
  });
}
