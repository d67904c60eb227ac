import { asFieldsList, asText, type Fields } from "../../../transcript/values.js";
import { contentBlocks } from "../../claude-code/content.js";
import { outcomeOf } from "../../claude-code/outcome.js";
import { userBlocks } from "../../claude-code/user.js";
import { MessagesReply } from "../api/messages-reply.js";
import { type Dialect, definitionsIn, type Item, modelItem, perObject, withoutCacheMark } from "../dialect.js";
import { IS_EVENT_OF } from "./signs.js";

/** Claude Code's first system block, which varies and which the API takes out. */
const BILLING_HEADER = "x-anthropic-billing-header";

const textOf = (block: Fields) => asText(block.text) ?? withoutCacheMark(block);

const itemsOf = perObject(({ role, content }: Fields) =>
  contentBlocks(content).map((raw): Item => {
    if (role === "assistant") return modelItem(raw);
    if (raw.type !== "tool_result") return { kind: role === "system" ? "system" : "user", text: textOf(raw), raw };
    return {
      kind: "result",
      id: asText(raw.tool_use_id),
      text: contentBlocks(raw.content).map(textOf).join("\n"),
      raw,
    };
  }),
);

export const anthropic: Dialect = {
  name: "Anthropic Messages",
  path: /\/messages$|:(streamR|r)awPredict$/,
  recognises: IS_EVENT_OF.anthropic,
  parse(body) {
    const sections = contentBlocks(body.system).map(textOf);
    const billing = sections[0]?.startsWith(`${BILLING_HEADER}:`) ? sections.shift() : undefined;
    return {
      model: asText(body.model),
      system: sections,
      tools: definitionsIn(body.tools),
      items: asFieldsList(body.messages).flatMap(itemsOf),
      extraHeader: billing ? [BILLING_HEADER, billing.slice(BILLING_HEADER.length + 1).trim()] : undefined,
    };
  },
  createReply: (onPiece) => new MessagesReply(onPiece),
  userBlocks,
  outcome: ({ raw }) => outcomeOf(raw, {}),
};
