import { hasLoneSurrogate, piecesOf } from "./pieces.js";

const FINISH_REASONS = { max_tokens: "length", refusal: "content_filter" };

const event = (fields) => `data: ${JSON.stringify(fields)}\n\n`;

function check(body, { forRun }) {
  if (hasLoneSurrogate(body)) return "the body is not valid JSON";
  if (body.tools?.length === 0) return "tools: [] is too short";
  if (forRun && body.tools && /^gpt-6/.test(body.model))
    return "Function tools are not supported here. Use /v1/responses.";
  let open = [];
  for (const message of [...body.messages, {}]) {
    if (message.role === "tool") {
      if (!open.includes(message.tool_call_id)) return "a tool message must answer a call of the message before it";
      if (typeof message.content !== "string") return "a tool message can hold only text";
      open = open.filter((id) => id !== message.tool_call_id);
    } else if (open.length > 0) {
      return `these calls have no tool message: ${open}`;
    } else if (message.role === "assistant") {
      if (!message.content && !message.tool_calls?.length) return "an assistant message needs content or tool_calls";
      open = message.tool_calls?.map(({ id }) => id) ?? [];
      try {
        for (const call of message.tool_calls ?? []) JSON.parse(call.function.arguments);
      } catch {
        return "a call's arguments are not JSON";
      }
    }
  }
}

function events({ id, text = "", thinking = "", calls, stop, usage }, { model }) {
  const chunk = (fields) => event({ id: `chatcmpl-${id}`, object: "chat.completion.chunk", model, ...fields });
  const delta = (fields, finish = null) => chunk({ choices: [{ index: 0, delta: fields, finish_reason: finish }] });
  return [
    delta({ role: "assistant", content: "" }),
    ": a comment\n\n",
    ...piecesOf(thinking).map((piece) => delta({ reasoning_content: piece })),
    ...piecesOf(text).map((piece) => delta({ content: piece })),
    ...calls.flatMap((call, index) => [
      delta({ tool_calls: [{ index, id: call.id, type: "function", function: { name: call.name, arguments: "" } }] }),
      ...piecesOf(call.json).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
    delta({}, FINISH_REASONS[stop] ?? (calls.length > 0 ? "tool_calls" : "stop")),
    chunk({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 20, ...usage } }),
    "data: [DONE]\n\n",
  ];
}

const error = (status, message, code) => ({
  error: { message, code, type: status < 500 ? "invalid_request_error" : "server_error" },
});

export const openai = { check, events, error, closingEvents: 3, errorEvent: event(error(500, "Overloaded")) };
