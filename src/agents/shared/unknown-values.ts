// A reader that gives every other case some meaning would misread a new one in silence. These report it.
import { asFieldsList, asText } from "../../transcript/values.js";
import type { ReaderContext, Weight } from "./format.js";
import { reportPart } from "./reply-part.js";

type Context = Pick<ReaderContext, "unknown">;

const ATTACHMENT = /^(input_)?(image|audio|video|document|file|resource)(_url|_link)?$/;

/** Whether a value that says what a thing is, such as a role or a status, is a known one. Any other is reported. */
export function checkKnown(
  context: Context,
  field: string,
  value: unknown,
  known: readonly unknown[],
  weight: Weight = "conversation",
): boolean {
  const isKnown = known.includes(value);
  if (!isKnown) context.unknown(`${field}/${asText(value) ?? "none"}`, weight);
  return isKnown;
}

/** For content of which the texts are taken. Reports each part that is no text, no attachment and of no `known` type. */
export function reportOtherParts(context: Context, content: unknown, ...known: string[]): void {
  for (const part of asFieldsList(content)) {
    const type = asText(part.type);
    if (type && typeof part.text !== "string" && !ATTACHMENT.test(type) && !known.includes(type))
      reportPart(part, context);
  }
}
