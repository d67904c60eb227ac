import { asFields, asText, type Fields, isFields, parseJson } from "../../transcript/values.js";
import type { Hook, Verdict } from "../permissions/types.js";

/** How a hook's process ended. `status` is the exit code, or else what happened. */
export interface HookExit {
  status: number | string;
  stdout: string;
  stderr: string;
}

export interface HookAnswer {
  /** After a call, `deny` means that the reason goes to the model. */
  decision?: Verdict;
  reason?: string;
  /** Why the whole run must end. */
  stop?: string;
  updatedInput?: Fields;
  updatedOutput?: unknown;
  context?: string;
  /** What went wrong with the hook itself. */
  failure?: string;
}

const TYPES = {
  continue: "boolean",
  suppressOutput: "boolean",
  stopReason: "string",
  reason: "string",
  systemMessage: "string",
};
const SPECIFIC_TYPES = { permissionDecisionReason: "string", additionalContext: "string", updatedInput: "object" };

/** An objection counts however it is written. An approval counts only from a hook that did all right. */
export function answerOf(hook: Hook, { status, stdout, stderr }: HookExit): HookAnswer {
  const json = typeof status === "number" ? parseJson(stdout) : undefined;
  const output = asFields(json);
  const specific = asFields(output.hookSpecificOutput);
  const all = { ...output, ...specific };
  const said = [output.decision, specific.decision, output.permissionDecision, specific.permissionDecision];
  const reason = asText(all.permissionDecisionReason ?? all.reason);

  let failure: string | undefined;
  if (status !== 0 && status !== 2) failure = typeof status === "number" ? `exited with ${status}` : status;
  else if (status === 0 && /^\s*\{/.test(stdout)) failure = faultIn(json, hook.event);

  const answer: HookAnswer = { failure, context: asText(all.additionalContext) };
  if (all.continue === false) answer.stop = asText(all.stopReason) || `the hook ${hook.command} ended the run`;
  else if (said.includes("defer")) answer.stop = `the hook ${hook.command} deferred a call`;
  if (status === 0) {
    answer.updatedInput = isFields(all.updatedInput) ? all.updatedInput : undefined;
    answer.updatedOutput = all.updatedToolOutput;
  }

  if (status === 2)
    return { ...answer, decision: "deny", reason: reason || stderr.trim() || `the hook ${hook.command} blocked it` };
  if (said.includes("deny") || said.includes("block")) return { ...answer, decision: "deny", reason };
  if (failure && hook.onFailure === "block") {
    return { ...answer, decision: "deny", reason: `the hook ${hook.command} ${failure}, and its onFailure is block` };
  }
  if (said.includes("ask")) return { ...answer, decision: "ask", reason };
  const approves = specific.permissionDecision === "allow" || output.decision === "approve";
  return approves && !failure && !hook.cannotAllow ? { ...answer, decision: "allow", reason } : answer;
}

/** What Claude Code would refuse in this output. */
function faultIn(output: unknown, event: Hook["event"]): string | undefined {
  if (!isFields(output)) return "printed invalid JSON";
  const specific = asFields(output.hookSpecificOutput);
  if (output.hookSpecificOutput !== undefined && specific.hookEventName !== event) {
    return `answered without "hookEventName": "${event}"`;
  }
  const wrong =
    mistyped(output, TYPES) ??
    mistyped(specific, SPECIFIC_TYPES) ??
    notAmong(output, "decision", ["approve", "block"]) ??
    notAmong(specific, "permissionDecision", ["allow", "ask", "deny", "defer"]);
  return wrong && `answered with an invalid ${wrong}`;
}

const mistyped = (fields: Fields, types: Record<string, string>) =>
  Object.keys(types).find((key) => key in fields && (fields[key] === null || typeof fields[key] !== types[key]));

const notAmong = (fields: Fields, key: string, values: unknown[]) =>
  key in fields && !values.includes(fields[key]) ? key : undefined;
