import { asFields, asList, asText, type Fields } from "../../transcript/values.js";
import type { Skim } from "../bytes/splitter.js";
import { isReadAttachment } from "./system.js";

const NEEDS_UNWRAPPING = /^<persisted-output>|<system-reminder>/;

/** What a preview needs of the commonest records. Any rare case has its record parsed whole. */
export const PREVIEW: Skim = {
  fields: {
    type: true,
    uuid: true,
    parentUuid: true,
    requestId: true,
    isSidechain: true,
    agentId: true,
    isApiErrorMessage: true,
    isCompactSummary: true,
    isMeta: true,
    isSynthetic: true,
    origin: true,
    message: {
      id: true,
      model: true,
      content: {
        "*": true,
        signature: false,
        thinking: false,
        caller: false,
        source: { media_type: true },
        input: { "*": true, content: "head", old_string: "head", new_string: "head", edits: "head" },
        content: "head",
      },
    },
    toolUseResult: { status: true, agentId: true, runId: true, interrupted: true, answers: true },
    parentToolUseID: true,
    data: { "*": true, command: false, hookEvent: false, normalizedMessages: false, prompt: false },
    attachment: { type: true },
  },

  needsWhole(record: Fields): boolean {
    switch (record.type) {
      case "assistant":
        return asFields(record.message).model === "<synthetic>";
      case "user":
        return (
          !record.parentUuid ||
          asFields(record.toolUseResult).agentId !== undefined ||
          asList(asFields(record.message).content).some(isUnusualResult)
        );
      case "attachment":
        return isReadAttachment(record);
      case "system":
      case "queue-operation":
      case "custom-title":
      case "ai-title":
        return true;
      default:
        return false;
    }
  },
};

function isUnusualResult(block: unknown): boolean {
  const { is_error: isError, content } = asFields(block);
  if (isError) return true;
  if (typeof content === "string") return NEEDS_UNWRAPPING.test(content);
  return asList(content).some((part) => NEEDS_UNWRAPPING.test(asText(asFields(part).text) ?? ""));
}
