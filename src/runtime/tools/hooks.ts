import { spawn } from "node:child_process";
import { stringify } from "../../text/json.js";
import { asFields, asText, type Fields, isFields } from "../../transcript/values.js";
import { strictest } from "../permissions/finding.js";
import { familyOf } from "../permissions/tool-names.js";
import type { Hook, PermissionRequest } from "../permissions/types.js";
import { answerOf, type HookAnswer, type HookExit } from "./hook-answer.js";
import type { ToolContext } from "./tool.js";

const DEFAULT_TIMEOUT_MS = 600_000;
/** How long a hook that has ended may still answer through a process that it left running. */
const LATE_ANSWER_MS = { PreToolUse: 3000, PostToolUse: 100 };
const MAX_OUTPUT_LENGTH = 32 * 2 ** 20;

export interface HookedCall {
  toolName: string;
  context: ToolContext;
  /** Takes what hooks have to say to the model. */
  notes: string[];
  warn(text: string): void;
}

/** A command that is listed twice runs once, on its strictest terms. */
export function withoutRepeats(hooks: Hook[]): Hook[] {
  const byCommand = new Map<string, Hook>();
  for (const hook of hooks) {
    const key = hook.whyNotRun ?? hook.command;
    const first = byCommand.get(key) ?? hook;
    byCommand.set(key, {
      ...first,
      onFailure: hook.onFailure === "block" ? "block" : first.onFailure,
      cannotAllow: first.cannotAllow || hook.cannotAllow,
      timeoutMs: Math.max(first.timeoutMs ?? DEFAULT_TIMEOUT_MS, hook.timeoutMs ?? DEFAULT_TIMEOUT_MS),
    });
  }
  return [...byCommand.values()];
}

/** Runs the PreToolUse hooks together, each on what the model wrote. The strictest answer and the last rewrite win. */
export async function runPreHooks(
  hooks: Hook[],
  call: HookedCall,
  original: unknown,
): Promise<{ input: unknown; verdict: PermissionRequest["hook"] }> {
  const answers = await Promise.all(hooks.map((hook) => runHook(hook, call, { tool_input: original })));
  for (const answer of answers) applyAnswer(answer, call);
  const rewriter = answers.findLast(({ updatedInput }) => updatedInput);
  const verdicts = answers.map((answer) => {
    const decision = answer.stop ? "deny" : answer.decision;
    // An approval is of the input that its hook saw or made.
    if (!decision || (decision === "allow" && rewriter && rewriter !== answer)) return undefined;
    return { decision, reason: answer.reason ?? answer.stop };
  });
  return { input: rewriter?.updatedInput ?? original, verdict: strictest(verdicts) };
}

/** Runs the PostToolUse hooks, which cannot undo the call. Returns the text that one put in place of the result. */
export async function runPostHooks(hooks: Hook[], call: HookedCall, input: unknown, output: unknown) {
  let replacement: string | undefined;
  for (const hook of hooks) {
    const answer = await runHook(hook, call, { tool_input: input, tool_response: replacement ?? output });
    applyAnswer(answer, call);
    if (answer.decision === "deny" && answer.reason) call.notes.push(answer.reason);
    const updated = asFields(answer.updatedOutput).stdout ?? answer.updatedOutput;
    if (updated !== undefined) replacement = typeof updated === "string" ? updated : stringify(updated);
  }
  return replacement;
}

/** Acts on the parts of an answer that mean the same before and after a call. */
function applyAnswer({ failure, context: note, stop }: HookAnswer, { context, notes, warn }: HookedCall): void {
  if (failure && !context.signal.aborted) warn(failure);
  if (note) notes.push(note);
  if (stop) context.session.stopReason ??= stop;
}

async function runHook(hook: Hook, { toolName, context }: HookedCall, fields: Fields): Promise<HookAnswer> {
  if (hook.whyNotRun) return { decision: "ask", reason: hook.whyNotRun };
  const { session, callId } = context;
  const payload = {
    session_id: session.id,
    transcript_path: session.transcriptPath ?? "",
    cwd: toolName === "Bash" ? session.shell.cwd : context.cwd,
    permission_mode: session.policy.mode,
    hook_event_name: hook.event,
    tool_name: toolName,
    tool_use_id: callId,
    ...fields,
    tool_input: withAbsolutePath(toolName, fields.tool_input, context),
  };
  const exit = await runCommand(hook, stringify(payload), context);
  const answer = answerOf(hook, exit);
  return {
    ...answer,
    failure: answer.failure && `The ${hook.event} hook ${hook.command} ${answer.failure}\n${exit.stderr}`.trim(),
  };
}

/** Hooks written for Claude Code compare a file tool's path with absolute ones. */
function withAbsolutePath(toolName: string, input: unknown, { resolve }: ToolContext): unknown {
  if (!isFields(input) || !["Read", "Edit"].includes(familyOf(toolName))) return input;
  const field = "notebook_path" in input ? "notebook_path" : "file_path";
  const path = asText(input[field]);
  return path ? { ...input, [field]: resolve(path) } : input;
}

function runCommand(hook: Hook, input: string, { session, cwd, signal }: ToolContext) {
  return new Promise<HookExit>((resolve) => {
    const env = { ...session.env, ...session.policy.variables, CLAUDE_PROJECT_DIR: session.policy.projectRoot };
    // On Windows, a detached child gets a console window rather than a process group.
    const how = process.platform === "win32" ? { shell: true } : { shell: "bash", detached: true };
    const child = spawn(hook.command, { ...how, cwd, env });
    const group = session.groups.track(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        if (output[name].length < MAX_OUTPUT_LENGTH) output[name] += text;
      });
    }

    const finish = (status: number | string) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ status, ...output });
    };
    const stop = (why: string) => {
      void group.end();
      finish(why);
    };
    const cancel = () => stop("was cancelled");
    let timer = setTimeout(stop, hook.timeoutMs ?? DEFAULT_TIMEOUT_MS, "timed out");
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    child.on("error", (error) => finish(`could not start: ${error.message}`));
    child.on("close", (code) => finish(code ?? "was killed"));
    child.on("exit", (code) => {
      // A process that the hook left running keeps its output open.
      clearTimeout(timer);
      timer = setTimeout(() => setImmediate(finish, code ?? "was killed"), LATE_ANSWER_MS[hook.event]);
    });
    child.stdin.on("error", () => {}).end(input);
  });
}
