// The step after a call is its result. It is `DONE` even if the call failed, so its text has to tell.
import type { FileChange, Outcome } from "../../transcript/blocks.js";
import type { FileText } from "../../transcript/facts.js";
import { asNumber, asText, type Fields } from "../../transcript/values.js";
import { commandEnd, isoTime } from "../shared/writer.js";
import { CUT, type LoggedCall } from "./call.js";
import { chunks } from "./tools.js";

const TIMES = /^Created At: .*\n?(?:Completed At: (.*)\n?)?/;
const ENDING = /^\s*The command (?:completed successfully|(?:failed with exit code:|exited with code) (-?\d+))\.?/;
const IN_BACKGROUND = /^Tool is running as a background task with task id: (\S+)/;
const FAILURE = /^\s*(Encountered error in (step|tool) execution|Error invalid tool call)/;
const DENIAL = /user denied|denied by (the )?user|permission check failed/i;
const CANCELLATION = /^\s*Step was canceled|context canceled/;
const VIEWED = /^File Path: .*\nTotal Lines: (\d+)\n.*\nShowing lines (\d+) to (\d+)\nThe following code has been .*\n/;

export const hasTimes = (content: unknown) => TIMES.test(asText(content) ?? "");

export const withoutTimes = (content: unknown) => (asText(content) ?? "").replace(TIMES, "");

export function outcomeOf(step: Fields, call: LoggedCall | undefined, withContents: boolean): Outcome {
  const endTime = isoTime(TIMES.exec(asText(step.content) ?? "")?.[1]);
  const text = withoutTimes(step.content);
  return { ...(failureIn(step, text) ?? successIn(step, text, call, withContents)), endTime };
}

function failureIn({ status, type, error, exit_code: code }: Fields, text: string): Outcome | undefined {
  const result = text.trim() || (asText(error) ?? "");
  if (status === "CANCELED" || status === "INTERRUPTED") return { status: "cancelled", result };
  if (status !== "ERROR" && type !== "ERROR_MESSAGE" && !FAILURE.test(text)) return undefined;
  if (ENDING.test(text)) return { ...commandOutcome(text, code), status: "error" };
  const cause = (asText(error) ?? result).slice(0, 500);
  const output = asText(error)?.trim();
  return { status: DENIAL.test(cause) ? "denied" : CANCELLATION.test(cause) ? "cancelled" : "error", result, output };
}

function successIn(step: Fields, text: string, call: LoggedCall | undefined, withContents: boolean): Outcome {
  const taskId = IN_BACKGROUND.exec(text)?.[1];
  if (taskId || step.status === "RUNNING") return { ...commandEnd(text, undefined), inBackground: true, taskId };
  if (call ? call.name === "run_command" : step.type === "RUN_COMMAND") return commandOutcome(text, step.exit_code);
  const change = call && changeOf(call, text);
  if (change) return { status: "ok", result: text, output: text.split(/\n|\. If relevant/, 1)[0], changes: [change] };
  const viewed = VIEWED.exec(text);
  if (!viewed) return { status: "ok", result: text };
  const output = text.slice(viewed[0].length).replace(/\nThe above content .*\n?$/, "");
  const path = asText(call?.input.AbsolutePath);
  return {
    status: "ok",
    result: text,
    output,
    reads: withContents && path ? linesIn(path, output, viewed) : undefined,
  };
}

/** Also for the message that a command in the background has ended. */
export function commandOutcome(text: string, loggedCode?: unknown): Outcome {
  const [ending, code = "0"] = ENDING.exec(text) ?? [];
  const output = text
    .slice(ending?.length)
    .replace(/^\s*(Output|Stdout):\n\t*/, "")
    .replace(/\n?\t+Stderr:\n\t*/, "\n")
    .trimEnd();
  return commandEnd(text, asNumber(loggedCode) ?? (ending ? Number(code) : undefined), output);
}

function changeOf({ name, input, isCut }: LoggedCall, text: string): FileChange | undefined {
  const path = asText(input.TargetFile);
  if (!path) return undefined;
  if (name.startsWith("write_")) {
    const content = isCut || typeof input.CodeContent !== "string" ? undefined : input.CodeContent;
    // It says `Created file` of one that it replaced, too.
    if (input.Overwrite !== true) return { path, action: "create", content };
    return content === undefined
      ? { path, action: "update" }
      : { path, action: "create", content, mayHaveExisted: true };
  }
  if (!name.endsWith("replace_file_content")) return undefined;
  const [start, end] = [text.indexOf("[diff_block_start]\n@@"), text.lastIndexOf("[diff_block_end]")];
  const diff = start < 0 || end < start || CUT.test(text) ? undefined : text.slice(text.indexOf("@@", start), end);
  if (diff) return { path, action: "update", diff: diff.replaceAll("\r\n", "\n"), fidelity: "line-ends" };
  const replacements = isCut ? [] : chunks.replacementsIn(input);
  return { path, action: "update", ...(replacements.length > 0 && { replacements, fidelity: "line-ends" }) };
}

/** It counts what follows the last line end as a line, so the end of a file shows exactly. */
function linesIn(path: string, numbered: string, [, total, first, last]: string[]): FileText[] | undefined {
  const firstLine = Number(first);
  const rows = numbered.split(/\r?\n/);
  const isWhole = rows.every((row, at) => row.startsWith(`${firstLine + at}: `));
  if (!isWhole || firstLine + rows.length - 1 !== Number(last)) return undefined;
  const lines = rows.map((row) => row.slice(row.indexOf(" ") + 1)).join("\n");
  const reachesEnd = last === total;
  return [
    {
      path,
      text: reachesEnd ? lines : `${lines}\n`,
      firstLine,
      reachesEnd,
      fidelity: "line-ends",
    },
  ];
}
