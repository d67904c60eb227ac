import { stringify } from "../../text/json.js";
import type { FileChange, Outcome } from "../../transcript/blocks.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { imagesOf, partsOf, textsOf, unwrapped } from "./parts.js";
import { readShellReport, SHELL_TOOL } from "./shell-report.js";

const FINAL_STATUSES = new Set<unknown>(["success", "error", "cancelled"]);
const DENIED = /denied by policy|User (denied|did not allow)/;

/** The outcome in a `toolCalls` entry, or nothing while the call waits or runs. */
export function outcomeOfCall(call: Fields): Outcome | undefined {
  if (!FINAL_STATUSES.has(call.status) && !call.result) return undefined;
  const parts = partsOf(call.result);
  // After a `$patch`, each call holds the responses of all the calls that ran with it.
  const responses = parts.map((part) => asFields(part.functionResponse)).filter((response) => response.response);
  const response = asFields((responses.find(({ id }) => id === call.id) ?? responses[0])?.response);
  const display = asText(call.resultDisplay);

  const text = responseText(response) ?? (textsOf(call.result).join("\n") || display) ?? "";
  const status = response.error && call.status !== "cancelled" ? "error" : call.status;
  const outcome = outcomeOf(call.name, text, status, display);
  if (display && text.startsWith("Output too large.") && display.length > text.length) {
    outcome.shownLength = text.length;
    outcome.result = display;
    outcome.output = undefined;
  }
  outcome.images = imagesOf(parts);
  outcome.changes = outcome.status === "ok" ? changesOf(asFields(call.resultDisplay)) : undefined;
  outcome.endTime = asText(call.timestamp);
  return outcome;
}

function responseText(response: Fields): string | undefined {
  const value = response.error ?? response.output ?? (Object.keys(response).length > 0 ? response : undefined);
  return value === undefined || typeof value === "string" ? value : stringify(value);
}

export function outcomeOf(toolName: unknown, result: string, status: unknown, display?: string): Outcome {
  const output = unwrapped(result);
  const outcome: Outcome = { status: "ok", result, output };
  if (status === "error" || status === "cancelled")
    outcome.status = DENIED.test(result.slice(0, 200)) ? "denied" : status;
  else if (toolName === SHELL_TOOL) Object.assign(outcome, readShellReport(output, display));
  if (outcome.output === result) outcome.output = undefined;
  return outcome;
}

function changesOf(display: Fields): FileChange[] | undefined {
  const path = asText(display.filePath) ?? asText(display.fileName);
  const patch = asText(display.fileDiff);
  if (!path || !patch) return undefined;
  const content = typeof display.newContent === "string" ? display.newContent : undefined;
  if (content !== undefined && !display.originalContent && (content === "" || patch.includes("\n@@ -0,0 ")))
    return [{ path, action: "create", content }];
  const firstHunk = patch.search(/^@@ /m);
  const diff = firstHunk < 0 ? undefined : patch.slice(firstHunk);
  return [{ path, action: "update", diff, before: asText(display.originalContent), after: content }];
}
