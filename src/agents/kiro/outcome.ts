import { stringify } from "../../text/json.js";
import type { Image, Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asList, asNumber, asText, type Fields } from "../../transcript/values.js";
import type { ReaderContext } from "../shared/format.js";
import { checkKnown } from "../shared/unknown-values.js";
import { commandEnd, type Writer } from "../shared/writer.js";

const CANCELLED = /^Tool use was cancelled by the user/;
const DENIED = /^(Tool use (with \S+ )?was (rejected|denied)|User denied)/;
/** Kiro logs these as the model's reply when the user stops it. */
const INTERRUPTED =
  /^(Tool uses were interrupted, waiting for the next user prompt|Response was interrupted by the user)$/;

/** A result's parts are `{kind, data}` in a session's file, and `{Text}`, `{Json}` or `{Image}` in the database. */
export function outcomeOf({ content, status }: Fields, context: ReaderContext, isCancelled = false): Outcome {
  const parts = asFieldsList(content);
  for (const part of parts)
    checkKnown(context, "content", asText(part.kind ?? Object.keys(part)[0])?.toLowerCase(), ["text", "json", "image"]);
  const ending = asText(status)?.toLowerCase();
  const exitUnknown = !checkKnown(context, "status", ending, ["success", "error"]) || undefined;
  const isImage = (part: Fields) => part.kind === "image" || "Image" in part;
  const values = parts.filter((part) => !isImage(part)).map((part) => part.data ?? part.Text ?? part.Json ?? "");
  const command = values.map(asFields).find((value) => "exit_status" in value);
  const result = command ? outputOf(command) : values.map(textOf).join("\n");
  if (isCancelled || ending === "error") {
    return {
      status: isCancelled || CANCELLED.test(result) ? "cancelled" : DENIED.test(result) ? "denied" : "error",
      result,
    };
  }
  if (!command) return { status: "ok", result, exitUnknown, images: imagesOf(parts.filter(isImage)) };
  // It is `1`, `exit status: 1`, on Windows `exit code: 1`, or else names the signal that ended it.
  const exit = asText(command.exit_status) ?? "";
  if (exit.startsWith("signal")) return { status: "error", result: result || exit };
  return commandEnd(result, asNumber(exit.replace(/^exit \w+: /, "") || command.exit_status));
}

export const imagesOf = (parts: readonly unknown[]): Image[] | undefined =>
  parts.length > 0 ? parts.map(() => ({})) : undefined;

const outputOf = ({ stdout, stderr }: Fields) => [stdout, stderr].flatMap((text) => asText(text) ?? []).join("\n");

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  const { filePaths, message } = asFields(value);
  return (filePaths ? asList(filePaths).map(asText).join("\n") || asText(message) : undefined) ?? stringify(value);
}

export function writeReply(writer: Writer, text: unknown): void {
  if (INTERRUPTED.test(asText(text) ?? "")) writer.block({ kind: "interrupt" });
  else writer.reply("text", text);
}
