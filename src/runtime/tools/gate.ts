import type { FileChange } from "../../transcript/blocks.js";
import { decideOn } from "../permissions/decide.js";
import { listFolder } from "../permissions/list-folder.js";
import { deniesQuestionsBy, withAllowRules } from "../permissions/policy.js";
import { resolvePath } from "../permissions/resolve-path.js";
import type { Decision, Effect, PermissionRequest, Reason } from "../permissions/types.js";
import { ToolError } from "./errors.js";
import type { Tool, ToolContext } from "./tool.js";

/** A call that needs the user's approval, as data that any front end can show. */
export interface Question {
  callId: string;
  tool: string;
  input: unknown;
  /** The parts of the call that need approval. */
  reasons: Reason[];
  /** The rules that `always` adds. Without any, `always` means `once`. */
  suggestions: string[];
  /** For an edit, its diff. */
  changes?: FileChange[];
}

/** The user's answer to a question. `always` lasts as long as the runtime. */
export type Answer = { type: "once" } | { type: "always" } | { type: "no"; reason?: string };

/** Puts a question to the user. Resolves to nothing if nobody is there to answer. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<Answer | undefined> | Answer | undefined;

export interface GateRequest {
  tool: Tool;
  input: unknown;
  context: ToolContext;
  ask: Ask | undefined;
  hook?: PermissionRequest["hook"];
  /** In place of the tool's own, for an effect that was found while running. */
  effects?: Effect[];
}

/** The one gate: the policy, the tool's own check, and then the user. Throws unless the call may run. */
export async function passGate(request: GateRequest): Promise<void> {
  const { tool, input, context, ask } = request;
  const { session } = context;
  const decision = await judge(request);
  if (decision.decision === "allow") return;
  if (decision.decision === "deny") throw denial("Permission denied", decision);

  const { suggestions } = decision;
  const reasons = decision.reasons.filter((reason) => reason.decision === "ask");
  const changes = ask && (await tool.previewChanges?.(input, context));
  const answer = await ask?.(
    { callId: context.callId, tool: tool.name, input, reasons, suggestions, changes },
    context.signal,
  );
  if (!answer) throw denial("Permission denied, as this needs approval and nobody is there to give it", decision);
  if (answer.type !== "once" && answer.type !== "always") {
    throw new ToolError(
      `The user denied this call.${answer.reason ? ` Their reason: ${answer.reason}` : ""}`,
      "denied",
      answer.reason ?? "",
    );
  }

  // A link may have been pointed elsewhere while the question was open.
  const now = await judge(request);
  if (now.decision === "deny") throw denial("Permission denied", now);
  if (answer.type === "always") session.policy = withAllowRules(session.policy, suggestions, "an earlier answer");
}

/** A call as the rules see it. */
export function permissionRequestOf({
  tool,
  input,
  context,
  hook,
  effects: found,
}: Omit<GateRequest, "ask">): PermissionRequest {
  const { policy, shell, outputs } = context.session;
  const effects = (found ?? tool.effects?.(input, context) ?? []).filter(
    (effect) => !(effect.type === "read" && outputs.has(effect.path)),
  );
  return {
    names: [tool.name, ...tool.aliases],
    effects,
    readOnly: !tool.needsApproval || tool.isReadOnly(input),
    cwd: effects.some((effect) => effect.type === "shell") ? shell.cwd : policy.cwd,
    input,
    hook,
  };
}

async function judge(request: GateRequest): Promise<Decision> {
  const { tool, input, context, effects: found } = request;
  const { policy } = context.session;
  const central = decideOn(permissionRequestOf(request), policy, { resolvePath, listFolder });
  const own = found ? undefined : await tool.checkPermissions(input, context);
  if (!own || own.decision === "allow" || central.decision === "deny") return central;

  const decision = deniesQuestionsBy(policy) ? "deny" : own.decision;
  const reason = { subject: tool.name, decision, why: own.reason ?? "the tool itself requires it" };
  return { decision, reasons: [...central.reasons, reason], suggestions: [] };
}

function denial(opening: string, { decision, reasons, suggestions }: Decision): ToolError {
  const causes = reasons.filter((reason) => reason.decision === decision).map((reason) => describeReason(reason));
  const rules = suggestions.length > 1 ? "These allow rules" : "This allow rule";
  const remedy = suggestions.length > 0 ? [`${rules} would permit it: ${suggestions.join(", ")}`] : [];
  return new ToolError(
    [`${opening}:`, ...causes.map((cause) => `- ${cause}`), ...remedy].join("\n"),
    "denied",
    [...causes, ...remedy].join("\n"),
  );
}

export function describeReason({ subject, why, rule, source }: Reason): string {
  return `${subject}: ${why}${rule ? ` (${rule}${source ? `, from ${source}` : ""})` : ""}`;
}
