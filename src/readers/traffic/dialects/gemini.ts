import { stringify } from "../../../text/json.js";
import type { BlockDraft } from "../../../transcript/events.js";
import { asFields, asFieldsList, asText, type Fields, isFields } from "../../../transcript/values.js";
import { GeminiReply, geminiContent } from "../../api/gemini-reply.js";
import { MessageWriter } from "../../gemini/messages.js";
import { outcomeOfCall } from "../../gemini/outcome.js";
import { partsOf, textsOf } from "../../gemini/parts.js";
import { type Dialect, definitionsIn, type Item, modelItem, perObject } from "../dialect.js";

const itemsOf = perObject(({ role, parts }: Fields): Item[] => {
  if (role === "model") return partsOf(parts).flatMap(geminiContent).map(modelItem);
  return partsOf(parts).map((raw) => {
    const { functionResponse: result } = raw;
    if (!isFields(result)) return { kind: "user", text: asText(raw.text) ?? stringify(raw), raw };
    return { kind: "result", id: asText(result.id), name: asText(result.name), text: stringify(result.response), raw };
  });
});

export const gemini: Dialect = {
  name: "Gemini generateContent",
  path: /:(streamG|g)enerateContent$/,
  recognises: (event) => ["candidates", "usageMetadata"].some((field) => field in asFields(event.response ?? event)),
  parse(wrapped, path) {
    const body = asFields(wrapped.request ?? wrapped);
    const instruction = body.systemInstruction ?? body.system_instruction;
    return {
      model: /\/models\/([^/:]+):/.exec(path)?.[1] ?? asText(wrapped.model),
      system: textsOf(asFields(instruction).parts ?? instruction),
      tools: definitionsIn(body.tools),
      items: asFieldsList([body.contents].flat()).flatMap(itemsOf),
    };
  },
  createReply: (onPiece) => new GeminiReply(onPiece),
  userBlocks(content) {
    const blocks: BlockDraft[] = [];
    const writer = new MessageWriter(
      (event) => event.type === "block" && blocks.push({ ...event.block, id: undefined }),
      () => {},
    );
    writer.write("", { type: "user", content });
    return blocks;
  },
  outcome: ({ id, name, raw, text }) => outcomeOfCall({ id, name, result: raw }) ?? { status: "ok", result: text },
};
