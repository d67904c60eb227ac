import type { Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asList, asNumber, asText } from "../../transcript/values.js";
import { delegates, isShell, type LoggedCall } from "./call.js";
import { changesOf } from "./changes.js";
import { errorText, imagesIn, isAbort, isoTime } from "./message.js";

const DENIED = /^(Error: )?The user (has specified a rule which prevents|rejected permission|declined|dismissed)/;
const ABORTED = /^(Error: )?(Tool execution (aborted|was interrupted|interrupted)|Cancelled$)/;

/** Version 1 ends a command's output with these notes, and version 2 has them as a piece of their own. */
const SHELL_NOTES = /(?<!\n)\n*<((?:shell_|bash_)?metadata)>\n([^<]*)<\/\1>\s*$/;
const NOTE_PIECE = /^(Exited with code -?\d+|Timed out before completion|You will be notified automatically.*)$/s;

/** For a call that has ended. */
export function outcomeOf(call: LoggedCall, withContents: boolean): Outcome {
  const outcome = call.stage === "error" ? failureOf(call) : completionOf(call);
  if (outcome.output === outcome.result) outcome.output = undefined;
  if (outcome.status === "ok") outcome.changes = changesOf(call, withContents);
  outcome.images = imagesIn(call.files);
  outcome.endTime = isoTime(call.end);
  return outcome;
}

function failureOf({ error, metadata }: LoggedCall): Outcome {
  const result = errorText(error);
  if (asFields(error).type === "permission.rejected" || DENIED.test(result)) return { status: "denied", result };
  return { status: isAbort(error) || metadata.interrupted || ABORTED.test(result) ? "cancelled" : "error", result };
}

function completionOf(call: LoggedCall): Outcome {
  const { name, metadata, texts } = call;
  // opencode turns a call that it cannot make into one of this tool, which then completes.
  const outcome: Outcome = { status: name === "invalid" ? "error" : "ok", result: texts.join("\n") };
  if (metadata.truncated && (metadata.outputPath || name === "shell")) outcome.truncated = true;
  if (metadata.status === "running" || metadata.background === true) outcome.inBackground = true;
  if (isShell(call)) return { ...outcome, ...endOfCommand(call) };
  if (delegates(call)) outcome.output = subagentReply(outcome.result);
  if (name === "read") outcome.output = withoutFileTags(outcome.result);
  if (name === "question") outcome.answers = answersOf(call);
  return outcome;
}

/** A command completes however it exits. */
function endOfCommand({ texts, metadata }: LoggedCall): Partial<Outcome> {
  const text = texts.filter((piece, at) => at === 0 || !NOTE_PIECE.test(piece)).join("\n");
  const notes = SHELL_NOTES.exec(text.slice(-1000));
  const printed = notes ? text.slice(0, -notes[0].length) : text;
  const exitCode = asNumber(metadata.exit);
  const isKilled = metadata.exit === null || metadata.timeout === true || Boolean(metadata.signal);
  const isAborted = notes?.[2]?.includes("User aborted the command");
  return {
    status: isAborted ? "cancelled" : exitCode || isKilled ? "error" : "ok",
    // Without an exit code, only the notes say why it ended.
    output: isKilled ? undefined : printed === "(no output)" ? "" : printed,
    exitCode,
    exitUnknown: (exitCode === undefined && !isKilled && !isAborted) || undefined,
    taskId: metadata.status === "running" ? asText(metadata.shellID) : undefined,
  };
}

export function subagentReply(result: string): string {
  const [start, end] = [result.indexOf("<task_result>"), result.lastIndexOf("</task_result>")];
  if (start >= 0 && end > start) return result.slice(start + "<task_result>".length, end).trim();
  const wrapped = /^<subagent [^\n]*>\n(.*)\n<\/subagent>$/s.exec(result)?.[1];
  return wrapped ?? result.replace(/<task_metadata>[^<]*<\/task_metadata>\s*$/, "").trimEnd();
}

/** Also without the instructions that opencode appends after them. */
function withoutFileTags(result: string): string {
  const [opening, tag] =
    /^<path>[^\n]*\n<type>\w+<\/type>\n<(content|entries)>\n?/.exec(result) ?? /^<(file)>\n/.exec(result) ?? [];
  if (!opening) return result.replace(/^Read (file|directory) [^\n]*\n/, "");
  const end = result.indexOf(`\n</${tag}>`);
  return result.slice(opening.length, end < 0 ? undefined : end);
}

function answersOf({ input, metadata }: LoggedCall): Outcome["answers"] {
  const answers = asFieldsList(asFields(input).questions).flatMap(({ question }, at) => {
    const answer = asList(asList(metadata.answers)[at]).filter(asText).join(", ");
    return answer ? [{ question: asText(question) ?? "", answer }] : [];
  });
  return answers.length > 0 ? answers : undefined;
}
