import type { FileChange, Outcome } from "../../transcript/blocks.js";
import { asFields, asNumber, asText, type Fields, isFields, parseJson } from "../../transcript/values.js";
import { oneEdit } from "../shared/common-tools.js";
import { hunksOfPatch } from "../shared/hunks.js";
import { commandEnd } from "../shared/writer.js";
import { readable } from "./readable.js";

const NEVER_RAN = /^\[Tool execution (cancelled|skipped)/;
const PLAIN_FAILURE = /^(Error executing tool|Error: |Tool '[^']*' does not exist|\[TOOL_ERROR\])/;
const UNTRUSTED = /^<untrusted_tool_result[^\n]*\n[^\n]*\n\n(.*)\n<\/untrusted_tool_result>$/s;
/** A compaction leaves one line of an old result. Only a command's says how it ended. */
const CLEARED = /^\[(Old tool output cleared|Duplicate tool output)/;
const SUMMED_UP_COMMAND = /^\[terminal\] ran `.*` -> exit (-?\d+), \d+ lines output$/s;
const replacing = oneEdit("old_string", "new_string", "replace_all");

/** A result is JSON, after which Hermes may add notes to the model. */
function fieldsIn(result: string): Fields | undefined {
  const text = UNTRUSTED.exec(result)?.[1] ?? result;
  const value = text.startsWith("{")
    ? (parseJson(text) ?? parseJson(text.slice(0, text.indexOf("}\n") + 1)))
    : undefined;
  return isFields(value) ? value : undefined;
}

export function outcomeOf(result: string, name: string | undefined, input: Fields): Outcome {
  const fields = fieldsIn(result);
  if (!fields) return plainOutcome(result, name);
  const error = asText(fields.error) ?? asText(asFields(fields.error).message);
  if (fields.status === "blocked" || error?.startsWith("BLOCKED")) return { status: "denied", result, output: error };
  if (name === "terminal") return terminalEnd(result, fields, error);
  if (error || fields.success === false || fields.status === "error")
    return { status: "error", result, output: error ?? asText(fields.output) };

  const outcome: Outcome = { status: "ok", result, output: readable(fields, name) };
  if (name === "patch") outcome.changes = replacedBy(input, fields);
  const [taskId, exitCode] = [asText(fields.session_id ?? input.session_id), asNumber(fields.exit_code)];
  if (name === "process" && taskId && exitCode !== undefined) outcome.endedTask = { taskId, exitCode };
  return outcome;
}

function plainOutcome(result: string, name: string | undefined): Outcome {
  if (NEVER_RAN.test(result)) return { status: "cancelled", result };
  if (PLAIN_FAILURE.test(result)) return { status: "error", result };
  if (name === "terminal") {
    const code = SUMMED_UP_COMMAND.exec(result)?.[1];
    return code === "-1" ? { status: "error", result } : commandEnd(result, asNumber(code));
  }
  const isSummedUp = result.startsWith(`[${name}] `) || CLEARED.test(result);
  return { status: "ok", result, exitUnknown: isSummedUp || undefined };
}

function terminalEnd(result: string, fields: Fields, error: string | undefined): Outcome {
  const output = [asText(fields.output), error].filter(Boolean).join("\n");
  const taskId = asText(fields.session_id);
  if (taskId && !error) return { status: "ok", result, output, taskId, inBackground: true, exitUnknown: true };
  if (output.endsWith("[Command interrupted]")) return { status: "cancelled", result, output };
  const exitCode = asNumber(fields.exit_code);
  // It gives -1 where it could not run the command.
  return error && (exitCode ?? 0) <= 0 ? { status: "error", result, output } : commandEnd(result, exitCode, output);
}

/** A text is matched loosely, so the diff says best what changed. A whole patch is taken from the input. */
function replacedBy(input: Fields, { diff }: Fields): FileChange[] | undefined {
  const [path, hunks] = [asText(input.path), hunksOfPatch(diff)];
  if (input.mode === "patch" || !path || !hunks) return undefined;
  const replacements = replacing.replacementsIn(input);
  return [{ path, action: "update", diff: hunks, replacements, fidelity: "line-ends" }];
}
