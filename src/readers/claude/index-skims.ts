// What an index needs of the commonest records. Any rare case has its record parsed whole.
import { asFields, asList, asText, type Fields } from "../../transcript/values.js";
import type { Skim } from "../bytes/splitter.js";
import type { FieldPlan } from "../skim/skimmer.js";
import { flattenContent } from "./content.js";
import { isReadAttachment } from "./system.js";

const USAGE: FieldPlan = {
  input_tokens: true,
  output_tokens: true,
  cache_creation_input_tokens: true,
  cache_read_input_tokens: true,
  cache_creation: { ephemeral_1h_input_tokens: true },
};

function planWith(content: FieldPlan, more: FieldPlan = {}): FieldPlan {
  const message: FieldPlan = {
    type: true,
    ...more,
    timestamp: true,
    isSidechain: "ifSet",
    agentId: true,
    parentCallId: true,
    isApiErrorMessage: "ifSet",
    error: true,
    isCompactSummary: true,
    isMeta: "ifSet",
    isSynthetic: true,
    origin: true,
    message: { id: true, model: true, usage: USAGE, content },
    toolUseResult: { status: true, interrupted: "ifSet" },
  };
  return { ...message, parentToolUseID: true, data: { agentId: true, message }, attachment: { type: true } };
}

function isRare(record: Fields): boolean {
  if (record.type === "attachment") return isReadAttachment(record);
  return (
    record.type === "system" ||
    record.type === "queue-operation" ||
    record.type === "custom-title" ||
    record.type === "ai-title"
  );
}

/** The whole of such a result is elsewhere in its record, or in a file. */
function isPreview(block: unknown): boolean {
  const { content } = asFields(block);
  return (asText(content) ?? flattenContent(asList(content).slice(0, 1)).text).startsWith("<persisted-output>");
}

/** Has no texts, so it is for after the first prompt, which gives a session its title. */
export const COUNTS: Skim = {
  fields: planWith({ type: true, id: true, name: true, tool_use_id: true, is_error: "ifSet" }),
  needsWhole: isRare,
};

export const TEXTS: Skim = {
  fields: planWith(
    {
      "*": true,
      signature: false,
      thinking: false,
      caller: false,
      source: { media_type: true },
      content: { "*": true, source: { media_type: true } },
    },
    { uuid: true },
  ),
  needsWhole: (record) =>
    isRare(record) || (record.type === "user" && asList(asFields(record.message).content).some(isPreview)),
};
