import { OpenAI } from "openai";
import { ChatReply } from "../../../agents/recording/api/chat-reply.js";
import { stringify } from "../../../text/json.js";
import { asFields, asFieldsList, asText, type Fields, isFields, parseJson } from "../../../transcript/values.js";
import { type ContentPart, partsOf, textOf } from "../../tools/messages.js";
import { CUT_STREAM, failureOf } from "./failure.js";
import type { Connection, Failure, Message, Provider, UserPart } from "./provider.js";
import { transportOptions, wellFormed } from "./transport.js";

/** Without `--max-tokens` the server chooses, and this much room is kept for it. */
const USUAL_REPLY_TOKENS = 8000;

/** The SDK drops an error's body unless it is under `error`, which vLLM's and FastAPI's may not be. */
class ChatClient extends OpenAI {
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    const wrapped = isFields(body) && body.error === undefined ? { error: body } : body;
    return super.makeStatusError(status, wrapped, message, headers);
  }
}

/** Chat completions. Its servers cache a request's start by themselves, so it is enough to keep that unchanged. */
export function openaiProvider(connection: Connection): Provider {
  const { model, baseUrl: baseURL, apiKey, maxTokens, env } = connection;
  // The SDK insists on a key, which a local server does not.
  const client = new ChatClient({ baseURL, apiKey: apiKey ?? "none", ...transportOptions(env) });
  const limitField = new URL(baseURL).hostname === "api.openai.com" ? "max_completion_tokens" : "max_tokens";

  return {
    replyTokens: maxTokens ?? USUAL_REPLY_TOKENS,
    async send({ system, tools, messages }, signal, onPiece) {
      const reply = new ChatReply(onPiece);
      const functions = tools.map(({ input_schema: parameters, ...tool }) => ({
        type: "function" as const,
        function: { ...tool, parameters },
      }));
      const body = wellFormed({
        model,
        [limitField]: maxTokens,
        messages: [
          { role: "system", content: system },
          ...chatMessages(messages),
        ] as unknown as OpenAI.ChatCompletionMessageParam[],
        tools: functions.length > 0 ? functions : undefined,
        stream: true as const,
        stream_options: { include_usage: true },
      });
      let requestId: string | undefined;
      let failure: Failure | undefined;
      try {
        const { data: chunks, request_id: id } = await client.chat.completions.create(body, { signal }).withResponse();
        requestId = id ?? undefined;
        for await (const chunk of chunks) reply.push(asFields(chunk));
      } catch (error) {
        failure = failureOf(error, connection);
      }
      const message = reply.message();
      failure = message.stop_reason ? undefined : (failure ?? CUT_STREAM);
      return { message, providerMessage: reply.chatMessage(), requestId, failure };
    },
  };
}

/** Neighbouring messages of the user are joined, as many models' templates insist that the speakers take turns. */
function chatMessages(messages: Message[]): Fields[] {
  const chat: Fields[] = [];
  let said: UserPart[] = [];
  for (const message of messages) {
    if (message.role === "user") {
      said.push(...message.content);
    } else if (asText(message.verbatim.content) || message.calls.length > 0) {
      chat.push(...userMessages(said), assistantMessage(message));
      said = [];
    }
  }
  return [...chat, ...userMessages(said)];
}

/** As it came, but for what a server refuses to take back: ids that repeat, and arguments that are not JSON. */
function assistantMessage({ verbatim, calls }: Message & { role: "assistant" }): Fields {
  const originals = asFieldsList(verbatim.tool_calls);
  const mended = calls.map(({ id, input }, position) => {
    const called = asFields(originals[position]?.function);
    const isSound = isFields(parseJson(asText(called.arguments) ?? ""));
    return { ...originals[position], id, function: isSound ? called : { ...called, arguments: stringify(input) } };
  });
  return { ...verbatim, tool_calls: mended.length > 0 ? mended : undefined };
}

/** A tool's message can hold only text, so its images follow in one of the user's. */
function userMessages(parts: UserPart[]): Fields[] {
  const answers: Fields[] = [];
  const said: ContentPart[] = [];
  for (const part of parts) {
    if (part.type !== "tool_result") {
      said.push(part);
      continue;
    }
    const text = textOf(part.content) || "(the image follows)";
    answers.push({ role: "tool", tool_call_id: part.tool_use_id, content: part.is_error ? `Error: ${text}` : text });
    said.push(...partsOf(part.content).filter(({ type }) => type === "image"));
  }
  if (said.length === 0) return answers;
  const texts = said.flatMap((part) => (part.type === "text" ? part.text : []));
  return [
    ...answers,
    { role: "user", content: texts.length === said.length ? texts.join("\n\n") : said.map(chatPart) },
  ];
}

function chatPart(part: ContentPart): Fields {
  if (part.type === "text") return part;
  return { type: "image_url", image_url: { url: `data:${part.source.media_type};base64,${part.source.data}` } };
}
