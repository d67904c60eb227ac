import type { FileChange, Outcome } from "../../transcript/blocks.js";
import type { Action, ShellAction } from "../../transcript/facts.js";
import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import { shellAction } from "../shared/actions.js";
import { pathOfUri } from "../shared/file-uri.js";
import { readContent } from "./content.js";
import { joinOutputs } from "./outcome.js";

/** One thing that a call really did. A script can do several, and "completes" even when they fail. */
export interface Effect {
  output: string;
  failed: boolean;
  declined?: boolean;
  exitCode?: number;
  changes?: FileChange[];
  ran?: ShellAction;
  processId?: string;
}

/** The effect in an `item_completed` item or an `…_end` event, or nothing for any other type. */
export function effectOf(item: Fields): Effect | undefined {
  const declined = item.status === "declined";
  const failed = declined || item.status === "failed" || item.success === false;
  const printed = (asText(item.stdout) ?? "") + (asText(item.stderr) ?? "");
  switch (item.type) {
    case "CommandExecution":
    case "command_execution":
    case "exec_command_end": {
      const exitCode = asNumber(item.exit_code);
      const output = asText(item.aggregated_output) ?? printed;
      // Newer versions give the folder as a URI.
      const action = shellAction(item.command, pathOfUri(item.cwd) ?? item.cwd);
      const [ran, processId] = [action && { ...action, exitCode }, asNumber(item.process_id)?.toString()];
      return { output, failed: failed || Boolean(exitCode), declined, exitCode, ran, processId };
    }
    case "FileChange":
    case "file_change":
    case "patch_apply_end":
      return { output: printed, failed, declined, changes: failed ? undefined : changesOf(item.changes) };
    case "McpToolCall":
    case "mcp_tool_call":
    case "mcp_tool_call_end": {
      const { Ok: result = item.result, Err: error = asFields(item.error).message } = asFields(item.result);
      const { content, isError } = asFields(result);
      const output = asText(error) ?? readContent(content).texts.join("\n");
      return { output, failed: failed || isError === true || asText(error) !== undefined };
    }
    case "DynamicToolCall":
    case "dynamic_tool_call_response":
      return { output: readContent(item.content_items).texts.join("\n"), failed };
    default:
      return undefined;
  }
}

/** Completes an outcome. What Codex recorded of a command outranks what was read from a text. */
export function withEffects(outcome: Outcome, effects: Effect[], isScript: boolean): Outcome {
  if (effects.length === 0) return outcome;
  const codes = effects.flatMap(({ exitCode }) => exitCode ?? []);
  const hasFailed = effects.some(({ failed }) => failed);
  const isRunning = isScript && outcome.inBackground && !hasFailed;
  if (codes.length > 0 && !isRunning) {
    if (outcome.exitCode && outcome.status === "error") outcome.status = "ok";
    outcome.exitCode = codes.find(Boolean) ?? (outcome.status === "ok" && !hasFailed ? 0 : undefined);
  }
  if (effects.some(({ declined }) => declined)) outcome.status = "denied";
  else if (hasFailed && outcome.status === "ok") outcome.status = "error";

  const changes = effects.flatMap((effect) => effect.changes ?? []);
  const isPartial = isScript
    ? !outcome.output || outcome.result.includes("Warning: truncated output")
    : outcome.inBackground;
  if (isPartial) outcome.output = (isScript ? joinOutputs(effects) : effects[0]?.output) || outcome.output;
  if (!isRunning && (codes.length > 0 || changes.length > 0 || hasFailed))
    Object.assign(outcome, { exitUnknown: undefined, inBackground: undefined, taskId: undefined });
  if (changes.length > 0) outcome.changes = changes;
  const actions = isScript ? effects.flatMap(actionsIn) : [];
  if (actions.length > 0) outcome.actions = actions;
  return outcome;
}

function actionsIn({ ran, changes = [] }: Effect): Action[] {
  return ran ? [ran] : changes.map(({ path }) => ({ type: "write", path }));
}

/** Rollouts key changes by path. `codex exec --json` lists them, without their text. */
function changesOf(changes: unknown): FileChange[] {
  return Object.entries(Array.isArray(changes) ? changes : asFields(changes)).map(([key, value]) => {
    const change = asFields(value);
    const kind = change.type ?? change.kind;
    return {
      path: asText(change.path) ?? key,
      action: kind === "add" ? "create" : kind === "delete" ? "delete" : "update",
      diff: asText(change.unified_diff),
      content: typeof change.content === "string" ? change.content : undefined,
      movedTo: asText(change.move_path),
    };
  });
}
