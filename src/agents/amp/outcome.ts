import { stringify } from "../../text/json.js";
import type { Outcome } from "../../transcript/blocks.js";
import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import type { ReaderContext } from "../shared/format.js";
import { checkKnown } from "../shared/unknown-values.js";
import { commandEnd } from "../shared/writer.js";

const SHELLS = new Set<unknown>(["Bash", "shell_command", "run_terminal_command"]);
const UNFINISHED = ["queued", "in-progress", "blocked-on-user", "cancellation-requested"];

/** Nothing unless the run has ended. */
export function outcomeOf(name: unknown, run: Fields, context: ReaderContext): Outcome | undefined {
  const { status, result, error, reason, progress } = run;
  switch (status) {
    case "done":
      return endOf(name, result);
    case "error":
      return { status: "error", result: asText(asFields(error).message) ?? textOf(error) };
    case "cancelled":
      return { status: "cancelled", result: asText(asFields(progress).output) ?? asText(reason) ?? "" };
    case "rejected-by-user":
      return { status: "denied", result: asText(reason) ?? "" };
    default:
      checkKnown(context, "status", status, UNFINISHED);
      return undefined;
  }
}

function endOf(name: unknown, result: unknown): Outcome {
  const { exitCode, isImage, imageInfo, content, success } = asFields(result);
  if (isImage) {
    const images = [{ mediaType: asText(asFields(imageInfo).mimeType), data: asText(content) }];
    return { status: "ok", result: "", images };
  }
  if (SHELLS.has(name)) return commandEnd(textOf(result), asNumber(exitCode));
  return { status: success === false ? "error" : "ok", result: textOf(result) };
}

/** Each tool has a shape of its own. */
function textOf(result: unknown): string {
  if (typeof result === "string" || result === undefined || result === null) return result ?? "";
  if (Array.isArray(result))
    return result.map((each) => asText(each) ?? asText(asFields(each).text) ?? stringify(each)).join("\n");
  const { output, content, diff, message, summary } = asFields(result);
  return [output, content, diff, message, summary].find((each) => typeof each === "string") ?? stringify(result);
}
