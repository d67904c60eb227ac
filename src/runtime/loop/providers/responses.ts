import type { OpenAI } from "openai";
import { type ApiMessage, inputFromJson } from "../../../agents/recording/api/reply.js";
import { ResponsesReply, responsesContent } from "../../../agents/recording/api/responses-reply.js";
import { asFields, asFieldsList, asList, asText, type Fields } from "../../../transcript/values.js";
import { functionCallOutput, inputPart } from "../../tools/openai-results.js";
import { withoutItemId } from "../thinking.js";
import { CUT_STREAM, failureOf } from "./failure.js";
import { openaiClient, soundArguments, USUAL_REPLY_TOKENS } from "./openai-shared.js";
import type { Connection, Failure, Message, Provider, UserPart } from "./provider.js";
import { wellFormed } from "./transport.js";

/** These refuse to be asked for reasoning. Any other that does so is known by its answer. */
const CANNOT_REASON = /^(ft:)?(chat)?gpt-[34]/;
const NO_REASONING = /encrypted content is not supported/i;

/** OpenAI's Responses API. The server stores nothing: reasoning comes encrypted, is logged, and is sent back. */
export function responsesProvider(connection: Connection): Provider {
  const { model, maxTokens } = connection;
  const client = openaiClient(connection);
  let reasons = !CANNOT_REASON.test(model);

  return {
    replyTokens: maxTokens ?? USUAL_REPLY_TOKENS,
    bindsThinking: false,
    async send({ system, tools, messages }, signal, onPiece) {
      const reply = new ResponsesReply(onPiece);
      // Strict schemas are this API's default, and would make every optional field a required one.
      const functions = tools.map(({ input_schema: parameters, ...tool }) => ({
        type: "function" as const,
        ...tool,
        parameters,
        strict: false,
      }));
      const input = messages.flatMap((message) =>
        message.role === "user" ? userItems(message.content) : modelItems(message, reasons),
      );
      const body = wellFormed({
        model,
        max_output_tokens: maxTokens,
        instructions: system,
        tools: functions.length > 0 ? functions : undefined,
        input: input as unknown as OpenAI.Responses.ResponseInput,
        store: false,
        include: reasons ? ["reasoning.encrypted_content" as const] : undefined,
        stream: true as const,
      });
      let requestId: string | undefined;
      let failure: Failure | undefined;
      let ending: Fields = {};
      try {
        const { data: events, request_id: id } = await client.responses.create(body, { signal }).withResponse();
        requestId = id ?? undefined;
        for await (const event of events) {
          reply.push(asFields(event));
          if (event.type === "error") failure = failureOf({ error: event }, connection);
          if (event.type === "response.incomplete") ending = asFields(asFields(event.response).incomplete_details);
          if (event.type === "response.failed") {
            const error = asFields(event.response).error;
            failure = error ? failureOf({ error }, connection) : CUT_STREAM;
          }
        }
      } catch (error) {
        failure = failureOf(error, connection);
      }
      if (failure && body.include && NO_REASONING.test(failure.message)) {
        reasons = false;
        failure = { ...failure, kind: "retry", retryAfterMs: 0 };
      }
      const output = reply.output();
      const message = translated(reply.message(), output, ending.reason);
      failure = message.stop_reason ? undefined : (failure ?? CUT_STREAM);
      return { message, providerMessage: { role: "assistant", output }, requestId, failure };
    },
  };
}

/** The API has one status for a turn's end, a call and a refusal, which the loop and the log's readers tell apart. */
function translated(message: ApiMessage, output: Fields[], whyIncomplete: unknown): ApiMessage {
  const content = output.flatMap((item): Fields[] => {
    if (item.type !== "function_call") return item.type === "custom_tool_call" ? [] : responsesContent(item);
    const input = inputFromJson(asText(item.arguments) ?? "");
    return [{ type: "tool_use", id: item.call_id, name: item.name, input }];
  });
  const refuses = output.some((item) => asFieldsList(item.content).some(({ type }) => type === "refusal"));
  let stop = message.stop_reason === "error" ? undefined : message.stop_reason;
  if (stop && (refuses || whyIncomplete === "content_filter")) stop = "refusal";
  if (stop === "end_turn" && content.some(({ type }) => type === "tool_use")) stop = "tool_use";
  return { ...message, content, stop_reason: stop };
}

function userItems(parts: UserPart[]): Fields[] {
  const outputs = parts.flatMap<Fields>((part) => (part.type === "tool_result" ? functionCallOutput(part) : []));
  const content = parts.flatMap<Fields>((part) => (part.type === "tool_result" ? [] : inputPart(part)));
  return content.length > 0 ? [...outputs, { type: "message", role: "user", content }] : outputs;
}

/** A reply's items as they came, but for what a server refuses to take back. */
function modelItems({ verbatim, calls }: Message & { role: "assistant" }, reasons: boolean): Fields[] {
  const output = verbatim.output ? asFieldsList(verbatim.output) : itemsOfChat(verbatim);
  const unsent = [...calls];
  const items = output.flatMap((item): Fields[] => {
    // Reasoning with nothing but an id would have to be stored at the server.
    if (item.type === "reasoning") return reasons && (item.encrypted_content || asList(item.content)[0]) ? [item] : [];
    if (item.type !== "function_call") return item.type === "message" && isSaid(item) ? [item] : [];
    const call = unsent.shift();
    return call ? [{ ...item, call_id: call.id, arguments: soundArguments(item.arguments, call.input) }] : [];
  });
  // Reasoning must be followed by what it led to, which a reply that was cut off may lack.
  while (items.at(-1)?.type === "reasoning") items.pop();
  const isWhole = items.length === output.length;
  return isWhole ? items : items.map((item) => (item.type === "reasoning" ? item : withoutItemId(item)));
}

function isSaid({ content }: Fields): boolean {
  return asText(content) !== undefined || asList(content).length > 0;
}

/** A reply from before the run was resumed with this API. */
function itemsOfChat({ content, tool_calls: calls }: Fields): Fields[] {
  return [
    { type: "message", role: "assistant", content },
    ...asFieldsList(calls).map((call) => ({ type: "function_call", ...asFields(call.function) })),
  ];
}
