import type { OpenAI } from "openai";
import { ChatReply } from "../../../agents/recording/api/chat-reply.js";
import { responsesContent } from "../../../agents/recording/api/responses-reply.js";
import { isOpenaiHost } from "../../../agents/shared/openai-api.js";
import { asFields, asFieldsList, asText, type Fields } from "../../../transcript/values.js";
import { type ContentPart, imagesOf } from "../../tools/messages.js";
import { chatPart, toolMessage } from "../../tools/openai-results.js";
import { CUT_STREAM, failureOf } from "./failure.js";
import { openaiClient, soundArguments, USUAL_REPLY_TOKENS } from "./openai-shared.js";
import type { Connection, Failure, Message, Provider, UserPart } from "./provider.js";
import { wellFormed } from "./transport.js";

/** Chat completions. Its servers cache a request's start by themselves, so it is enough to keep that unchanged. */
export function chatProvider(connection: Connection): Provider {
  const { model, baseUrl, maxTokens } = connection;
  const client = openaiClient(connection);
  const limitField = isOpenaiHost(baseUrl) ? "max_completion_tokens" : "max_tokens";

  return {
    replyTokens: maxTokens ?? USUAL_REPLY_TOKENS,
    bindsThinking: false,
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
      continue;
    }
    const reply = assistantMessage(message);
    if (!asText(reply.content) && !reply.tool_calls) continue;
    chat.push(...userMessages(said), reply);
    said = [];
  }
  return [...chat, ...userMessages(said)];
}

/** As it came, but for what a server refuses to take back: ids that repeat, and arguments that are not JSON. */
function assistantMessage({ verbatim, calls }: Message & { role: "assistant" }): Fields {
  const message = verbatim.output ? messageOfItems(asFieldsList(verbatim.output)) : verbatim;
  const originals = asFieldsList(message.tool_calls);
  const mended = calls.map(({ id, input }, position) => {
    const called = asFields(originals[position]?.function);
    return { ...originals[position], id, function: { ...called, arguments: soundArguments(called.arguments, input) } };
  });
  return { ...message, tool_calls: mended.length > 0 ? mended : undefined };
}

/** A reply of the Responses API, from before the run was resumed with this one. */
function messageOfItems(items: Fields[]): Fields {
  const texts = items.flatMap(responsesContent).flatMap(({ text }) => asText(text) ?? []);
  const calls = items.filter(({ type }) => type === "function_call");
  return {
    role: "assistant",
    content: texts.join("\n") || null,
    tool_calls: calls.map((call) => ({ type: "function", function: { name: call.name, arguments: call.arguments } })),
  };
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
    answers.push(toolMessage(part));
    said.push(...imagesOf(part.content));
  }
  if (said.length === 0) return answers;
  const texts = said.flatMap((part) => (part.type === "text" ? part.text : []));
  return [
    ...answers,
    { role: "user", content: texts.length === said.length ? texts.join("\n\n") : said.map(chatPart) },
  ];
}
