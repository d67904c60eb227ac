import { randomBytes } from "node:crypto";
import { asFields, asList, asText, type Fields } from "../../transcript/values.js";
import { TAG_INSTRUCTIONS } from "../tags/instructions.js";
import { planReply } from "../tags/plan.js";
import { formatResults } from "../tags/results.js";
import { proseOf } from "../tags/scanner.js";
import { imagesOf } from "../tools/messages.js";
import type { Tool } from "../tools/tool.js";
import type { Step } from "./history.js";
import type { Message, Reply, ToolSpec } from "./providers/provider.js";

/** How calls and their results pass between the model and us. */
export interface Protocol {
  /** How the model is told of its tools: in the system prompt, or in the request's own list. */
  offer(tools: Tool[]): Promise<{ instructions?: string; specs: ToolSpec[] }>;
  /** The reply with each call as a `tool_use` block, and what the model must be told of those that are none. */
  interpret(reply: Reply): { reply: Reply; notes: string[] };
  messagesOf(step: Step): Message[];
}

/** Some servers parse a function call out of a reply even when no tools were offered. */
const NO_FUNCTION_CALLS = "A function call was not run: here the tools are used only by tags and <run> blocks.";

const newCallId = () => `call_${randomBytes(9).toString("hex")}`;

/** Function calling. `usedIds` is the run's, as some local servers repeat their ids or give none. */
export function nativeProtocol(usedIds: Set<unknown>): Protocol {
  const withUniqueId = (block: Fields): Fields => {
    if (block.type !== "tool_use") return block;
    const id = asText(block.id) && !usedIds.has(block.id) ? block.id : newCallId();
    usedIds.add(id);
    return { ...block, id };
  };
  const specOf = async (tool: Tool) => ({
    name: tool.name,
    description: await tool.prompt(),
    input_schema: tool.inputJsonSchema,
  });
  return {
    offer: async (tools) => ({ specs: await Promise.all(tools.map(specOf)) }),
    interpret(reply) {
      const message = { ...reply.message, content: reply.message.content.map(withUniqueId) };
      return { reply: { ...reply, message }, notes: [] };
    },
    messagesOf: ({ verbatim, calls, results }) => [
      { role: "assistant", verbatim, calls },
      { role: "user", content: calls.flatMap(({ id }) => results.get(id) ?? []) },
    ],
  };
}

export function tagsProtocol(realPath: (path: string) => string): Protocol {
  return {
    async offer(tools) {
      const signatures = await Promise.all(tools.filter(({ name }) => name !== "Run").map(signatureOf));
      return {
        instructions: `${TAG_INSTRUCTIONS}\n\nThe tools for <run> blocks:\n${signatures.join("\n")}`,
        specs: [],
      };
    },
    interpret(reply) {
      const { content } = reply.message;
      const text = content.map((block) => (block.type === "text" && asText(block.text)) || "").join("");
      const { calls, notes } = planReply(text, newCallId, { realPath });
      if (content.some(({ type }) => type === "tool_use")) notes.push(NO_FUNCTION_CALLS);
      const shown = [
        ...content.filter(({ type }) => type !== "text" && type !== "tool_use"),
        { type: "text", text: calls.length > 0 ? proseOf(text) : text },
        ...calls.map((call) => ({ type: "tool_use", ...call })),
      ];
      const providerMessage = reply.providerMessage ?? { role: "assistant", content };
      return { reply: { ...reply, message: { ...reply.message, content: shown }, providerMessage }, notes };
    },
    messagesOf(step) {
      const results = [...step.results.values()];
      const images = results.flatMap(({ content }) => imagesOf(content));
      const text = formatResults(step, results);
      return [
        { role: "assistant", verbatim: step.verbatim, calls: [] },
        { role: "user", content: text ? [{ type: "text", text }, ...images] : [] },
      ];
    },
  };
}

/** `tools.Read({file_path, offset?, limit?}): Reads a text file.` */
async function signatureOf(tool: Tool): Promise<string> {
  return `tools.${tool.name}(${shapeOf(tool.inputJsonSchema) || "{}"}): ${await tool.description()}`;
}

/** Only as much of a schema as a name cannot tell: what is nested, and the choices. */
function shapeOf(schema: Fields): string {
  if (schema.enum)
    return asList(schema.enum)
      .map((choice) => JSON.stringify(choice))
      .join("|");
  if (schema.items) return `[${shapeOf(asFields(schema.items))}]`;
  const fields = Object.entries(asFields(schema.properties)).map(([name, field]) => {
    const shape = shapeOf(asFields(field));
    const key = /^\w+$/.test(name) ? name : JSON.stringify(name);
    return `${key}${asList(schema.required).includes(name) ? "" : "?"}${shape && `: ${shape}`}`;
  });
  return fields.length > 0 ? `{${fields.join(", ")}}` : "";
}
