import type { Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { imagesIn } from "../shared/message-parts.js";

const DENIED = /^(The user has declined to run this tool|Let the user know the tool call was skipped)/;
const INTERRUPTED = /^(-?\d+: )?(Execution failed: )?(Interrupted by the user|Command was cancelled by user)/;
const EXIT_NOTE = /\n\nCommand exited with code (-?\d+)$/;

export const errorText = (error: unknown) => asText(error) ?? asText(asFields(error).message) ?? "";

const isForModel = ({ annotations }: Fields) => {
  const { audience } = asFields(annotations);
  return !Array.isArray(audience) || asList(audience).includes("assistant");
};

/** Early versions give the result's content bare, and often twice: for the model and for the user. */
export function outcomeOf(toolResult: Fields, toolName: string | undefined): Outcome {
  const { status, error, value } = toolResult;
  const { content, isError, structuredContent } = asFields(value);
  const all = asFieldsList(content ?? value);
  const parts = all.some(isForModel) ? all.filter(isForModel) : all;
  const texts = parts.flatMap(({ text, resource }) => asText(text) ?? asText(asFields(resource).text) ?? []);
  const result = status === "error" ? errorText(error) : texts.join("\n");
  if (DENIED.test(result)) return { status: "denied", result };
  if (status === "error") return { status: INTERRUPTED.test(result) ? "cancelled" : "error", result };

  const outcome: Outcome = { status: isError === true ? "error" : "ok", result, images: imagesIn(parts) };
  if (toolName !== "shell" && toolName !== "developer__shell") return outcome;
  const [printed = ""] = texts;
  const [note, code] = (isError === true && EXIT_NOTE.exec(printed.slice(-50))) || [];
  // Only the shell without a prefix is sure to flag a command that failed.
  const exitCode =
    asNumber(asFields(structuredContent).exit_code ?? code) ?? (toolName === "shell" && !isError ? 0 : undefined);
  if (exitCode) outcome.status = "error";
  const output = (note ? printed.slice(0, -note.length) : result).replace(/^\(no output\)$/, "");
  return { ...outcome, exitCode, exitUnknown: (exitCode === undefined && !isError) || undefined, output };
}
