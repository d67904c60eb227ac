import type { Outcome } from "../../transcript/blocks.js";
import type { Action } from "../../transcript/facts.js";
import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { todoOf } from "../shared/actions.js";
import { imagesIn, textIn } from "../shared/message-parts.js";
import { editedBy } from "./changes.js";

export interface OpenCall {
  /** In the transcript. */
  id: string;
  name: string;
  input: Fields;
}

const SHELLS = new Set(["bash", "powershell", "exec"]);

const FAILED = new Set<unknown>(["error", "failed", "timeout"]);
const DENIED = /^(Tool execution was blocked|Tool call denied by user|Blocked by user|Exec denied \()/;
const NEVER_FINISHED = /^(Operation aborted|Tool execution was aborted|Skipped due to|\[Command cancelled\])/;
const COMMAND_ABORTED = /(^|\n)\[?Command aborted\]?$/;
/** OpenClaw puts it in brackets. */
const EXIT_NOTE = /(?:^|\n\n?)\(?Command exited with code (-?\d+)\)?$/;
const TIME_NOTE = /(?:^|\n\n?)Wall time: [\d.]+ seconds$/;
const LONGEST_NOTE = 60;

/** `actions` and `changes` are empty, so that nothing is taken from its input. */
export const neverRan = (): Outcome => ({ status: "unanswered", result: "", actions: [], changes: [] });

export function outcomeOf(message: Fields, call: OpenCall | undefined, withContents: boolean): Outcome {
  const [result, details] = [textIn(message.content), asFields(message.details)];
  const name = call?.name ?? asText(message.toolName) ?? "";
  // OpenClaw's tools fail by their details alone.
  const error = asText(details.error);
  const hasFailed = message.isError === true || FAILED.has(details.status) || error !== undefined;
  const status = details.status === "forbidden" ? "denied" : hasFailed ? failureIn(result) : "ok";
  const outcome: Outcome = { status, result, images: imagesIn(message.content) };
  // Its text is then only those details, as JSON.
  if (error && result.startsWith("{")) return { ...outcome, output: asText(details.message) ?? error };
  if (SHELLS.has(name)) return { ...outcome, ...endOfCommand(outcome, details) };
  if (name === "edit" && call && !hasFailed) outcome.changes = editedBy(call.input, details, withContents);
  if (name.startsWith("todo") && Array.isArray(details.phases)) outcome.actions = [todosIn(details.phases)];
  if (name === "process") outcome.endedTask = endedTaskIn(details);
  return outcome;
}

function failureIn(result: string): Outcome["status"] {
  if (DENIED.test(result)) return "denied";
  return NEVER_FINISHED.test(result) || COMMAND_ABORTED.test(result.slice(-LONGEST_NOTE)) ? "cancelled" : "error";
}

function endOfCommand({ status, result }: Outcome, details: Fields): Partial<Outcome> {
  const truncated = asText(details.fullOutputPath) ? true : undefined;
  if (details.status === "running" || asFields(details.async).state === "running")
    return { inBackground: true, exitUnknown: true, taskId: asText(details.sessionId) };
  if (asText(details.status)?.startsWith("approval-")) return { exitUnknown: true };

  // A command that succeeds may print such a note itself.
  const mayHaveNote = status !== "ok" || Boolean(asNumber(details.exitCode));
  const [note = "", code] = (mayHaveNote && EXIT_NOTE.exec(result.slice(-LONGEST_NOTE))) || [];
  const rest = result.slice(0, result.length - note.length);
  const printed = rest.slice(0, rest.length - (TIME_NOTE.exec(rest.slice(-LONGEST_NOTE))?.[0].length ?? 0));
  const logged = asNumber(details.exitCode) ?? asNumber(code);
  // OpenClaw logs 0 for a command that it killed.
  const exitCode = status === "ok" ? (logged ?? 0) : logged || undefined;
  const output = printed === "(no output)" ? "" : printed;
  return { status: exitCode && status === "ok" ? "error" : status, exitCode, output, truncated };
}

/** oh-my-pi's calls change single tasks, and each result has the whole list. */
function todosIn(phases: unknown): Action {
  return { type: "internal", todos: asFieldsList(phases).flatMap(({ tasks }) => asFieldsList(tasks).map(todoOf)) };
}

function endedTaskIn({ sessionId, exitCode }: Fields): Outcome["endedTask"] {
  const taskId = asText(sessionId);
  return taskId && typeof exitCode === "number" ? { taskId, exitCode } : undefined;
}

/** A script's own calls have no results, but only how each ended. */
export function nestedOutcome({ status, error }: Fields): Outcome {
  if (status === "ok") return { status, result: "", reads: [] };
  const result = asText(error) ?? "";
  return status === "error" ? { status: failureIn(result), result } : neverRan();
}
