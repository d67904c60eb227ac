import { Anthropic } from "@anthropic-ai/sdk";
import { MessagesReply } from "../../../agents/recording/api/messages-reply.js";
import { asFields, asFieldsList, asText, type Fields } from "../../../transcript/values.js";
import { CUT_STREAM, failureOf } from "./failure.js";
import type { Connection, Failure, Message, Provider } from "./provider.js";
import { transportOptions, wellFormed } from "./transport.js";

const DEFAULT_MAX_TOKENS = 32_000;
const CACHED = { cache_control: { type: "ephemeral" } } as const;

export function anthropicProvider(connection: Connection): Provider {
  const { model, baseUrl: baseURL, apiKey, keyName, env, maxTokens = DEFAULT_MAX_TOKENS } = connection;
  const credential = keyName === "ANTHROPIC_AUTH_TOKEN" ? { authToken: apiKey } : { apiKey };
  const client = new Anthropic({ baseURL, ...credential, ...transportOptions(env), streamIdleTimeout: null });

  return {
    replyTokens: maxTokens,
    // Other makers' models behind this API bind nothing, and some refuse a call that comes back without its thinking.
    bindsThinking: /claude/i.test(model),
    async send({ system, tools, messages }, signal, onPiece) {
      const reply = new MessagesReply(onPiece);
      const body = wellFormed({
        model,
        max_tokens: maxTokens,
        // The tools come before the system prompt, so its mark caches them too.
        system: [{ type: "text" as const, text: system, ...CACHED }],
        tools: tools.length > 0 ? tools : undefined,
        messages: withCacheMarks(joined(messages)) as unknown as Anthropic.MessageParam[],
        stream: true as const,
      });
      let requestId: string | undefined;
      let failure: Failure | undefined;
      try {
        const { data: events, request_id: id } = await client.messages.create(body, { signal }).withResponse();
        requestId = id ?? undefined;
        for await (const event of events) reply.push(asFields(event));
      } catch (error) {
        failure = failureOf(error, connection);
      }
      const message = reply.message();
      return { message, requestId, failure: message.stop_reason ? undefined : (failure ?? CUT_STREAM) };
    },
  };
}

interface Turn {
  role: Message["role"];
  content: Fields[];
}

/** One message for each speaker's turn, and none that is empty. */
function joined(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const content = (message.role === "user" ? asFieldsList(message.content) : assistantContent(message)).filter(
      isSendable,
    );
    const last = turns.at(-1);
    if (last?.role === message.role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role: message.role, content });
  }
  return turns;
}

function assistantContent({ verbatim, calls }: Message & { role: "assistant" }): Fields[] {
  const ids = calls.map(({ id }) => id);
  return asFieldsList(verbatim.content).flatMap((block): Fields[] => {
    if (block.type !== "tool_use") return [block];
    return ids.length > 0 ? [{ ...block, id: ids.shift() }] : [];
  });
}

/** The API takes no blank text, and no thinking that was cut off before its signature. */
function isSendable(block: Fields): boolean {
  if (block.type === "text") return /\S/.test(asText(block.text) ?? "");
  return block.type !== "thinking" || asText(block.signature) !== undefined;
}

/** Marks the end of this request, and that of the one before, which may be further back than the API looks by itself. */
function withCacheMarks(turns: Turn[]): Turn[] {
  for (const { content } of turns.filter(({ role }) => role === "user").slice(-2)) {
    content.push({ ...content.pop(), ...CACHED });
  }
  return turns;
}
