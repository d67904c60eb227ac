import { stringify } from "../../../text/json.js";
import { asFieldsList, asNumber, asText, type Fields } from "../../../transcript/values.js";
import { kindOf } from "../../codex/call.js";
import { readContent } from "../../codex/content.js";
import { outcomeOf } from "../../codex/outcome.js";
import { userBlocks } from "../../codex/user.js";
import { ChatReply, chatContent } from "../api/chat-reply.js";
import type { OnPiece, ReplyBuilder } from "../api/reply.js";
import { ResponsesReply, responsesContent } from "../api/responses-reply.js";
import { type Dialect, definitionsIn, type Item, modelItem, perObject, splitSystem } from "../dialect.js";
import { IS_EVENT_OF } from "./signs.js";

const MAX_CHOICES = 128;

function textsOf(content: unknown): string[] {
  return typeof content === "string"
    ? [content]
    : asFieldsList(content).map((part) => asText(part.text) ?? stringify(part));
}

/** A message that is not the model's. Each part of a system message is a section. */
function saidItems(raw: Fields): Item[] {
  const texts = textsOf(raw.content);
  if (raw.role === "system" || raw.role === "developer") return texts.map((text) => ({ kind: "system", text, raw }));
  return [{ kind: "user", text: texts.join("\n"), raw }];
}

const chatItems = perObject((raw: Fields): Item[] => {
  if (raw.role === "assistant") return chatContent(raw).map(modelItem);
  if (raw.role !== "tool" && raw.role !== "function") return saidItems(raw);
  return [
    {
      kind: "result",
      id: asText(raw.tool_call_id),
      name: asText(raw.name),
      text: textsOf(raw.content).join("\n"),
      raw,
    },
  ];
});

/** A request can ask for several choices, whose chunks come mixed. */
function everyChoice(onPiece?: OnPiece): ReplyBuilder {
  const first = new ChatReply(onPiece);
  const replies = [first];
  return {
    push(chunk) {
      for (const { index } of asFieldsList(chunk.choices)) {
        while (replies.length <= Math.min(asNumber(index) ?? 0, MAX_CHOICES))
          replies.push(new ChatReply(undefined, replies.length));
      }
      for (const reply of replies) reply.push(chunk);
    },
    message: () => ({ ...first.message(), content: replies.flatMap((reply) => reply.message().content) }),
  };
}

export const chat: Dialect = {
  name: "OpenAI chat completions",
  path: /\/chat\/completions$/,
  recognises: IS_EVENT_OF.chat,
  parse: (body) => ({
    model: asText(body.model),
    tools: definitionsIn(body.tools ?? body.functions),
    ...splitSystem(asFieldsList(body.messages).flatMap(chatItems)),
  }),
  createReply: everyChoice,
  userBlocks: (raws) => raws.flatMap(userBlocks),
  // This API has no field for a failure.
  outcome: ({ text, raw }) => ({
    status: text.startsWith("Error: ") ? "error" : "ok",
    result: text,
    images: readContent(raw.content).images,
  }),
};

const responsesItems = perObject((raw: Fields): Item[] => {
  const type = asText(raw.type) ?? "message";
  if (type === "additional_tools") return [];
  if (type === "message" && raw.role !== "assistant") return saidItems(raw);
  if (type === "agent_message") {
    const texts = asFieldsList(raw.content).flatMap((part) => asText(part.text ?? part.encrypted_content) ?? []);
    return texts.map((text) => ({ kind: "system", text, raw }));
  }
  if (type.endsWith("_output")) {
    const text = textsOf(raw.output).join("\n") || stringify(raw.output ?? raw.tools ?? "");
    return [{ kind: "result", id: asText(raw.call_id), text, raw }];
  }
  const isFromModel = type === "message" || type === "reasoning" || type.endsWith("_call");
  return isFromModel ? responsesContent(raw).map(modelItem) : [{ kind: "system", text: stringify(raw), raw }];
});

export const responses: Dialect = {
  name: "OpenAI Responses",
  path: /\/responses$/,
  recognises: IS_EVENT_OF.responses,
  parse({ model, input, instructions, tools, previous_response_id: continues }) {
    const sent = typeof input === "string" ? [{ role: "user", content: input }] : asFieldsList(input);
    const { system, items } = splitSystem(sent.flatMap(responsesItems));
    const more = sent.filter(({ type }) => type === "additional_tools").flatMap((item) => definitionsIn(item.tools));
    return {
      model: asText(model),
      system: [...textsOf(instructions || []), ...system],
      tools: [...definitionsIn(tools), ...more],
      items,
      continues: asText(continues),
    };
  },
  createReply: (onPiece) => new ResponsesReply(onPiece),
  userBlocks: (raws) => raws.flatMap(userBlocks),
  outcome({ raw, text }, toolName) {
    const outcome = outcomeOf(raw.output ?? text, toolName);
    // Codex's own tools have their own signs of failure. Other clients mark one as in chat completions.
    const isMarked = outcome.status === "ok" && kindOf(toolName) === "other" && text.startsWith("Error: ");
    return isMarked ? { ...outcome, status: "error" } : outcome;
  },
};
