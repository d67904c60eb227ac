import { openai } from "./openai.js";
import { piecesOf } from "./pieces.js";

const INCOMPLETE_REASONS = { max_tokens: "max_output_tokens", refusal: "content_filter" };

const event = (type, fields) =>
  `event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`;

function check({ input }) {
  const idsOf = (pattern) => [input].flat().flatMap((item) => (pattern.test(item.type) ? item.call_id : []));
  const unanswered = idsOf(/_call$/).find((id) => !idsOf(/_output$/).includes(id));
  return unanswered && `No tool output found for ${unanswered}`;
}

function events({ id, text, thinking, calls, stop, usage }, { model, instructions, tools, include }, { forRun }) {
  const output = [
    thinking !== undefined && {
      type: "reasoning",
      id: `rs_${id}`,
      summary: [{ type: "summary_text", text: thinking }],
      encrypted_content: forRun && include?.includes("reasoning.encrypted_content") ? `sealed-${id}` : undefined,
    },
    text !== undefined && {
      type: "message",
      id: `msg_${id}`,
      role: "assistant",
      content: [{ type: "output_text", text }],
    },
    ...calls.map(({ id: call_id, name, input, json }) =>
      typeof input === "string"
        ? { type: "custom_tool_call", call_id, name, input }
        : { type: "function_call", id: forRun ? `fc_${id}_${call_id}` : undefined, call_id, name, arguments: json },
    ),
  ].filter(Boolean);
  const response = { id: `resp_${id}`, object: "response", model, instructions, tools, output: [] };
  const counts = {
    input_tokens: 100,
    input_tokens_details: { cached_tokens: 30 },
    output_tokens: 20,
    total_tokens: 120,
    ...usage,
  };
  const reason = INCOMPLETE_REASONS[stop];
  const status = reason ? "incomplete" : "completed";
  return [
    event("created", { response }),
    ...output.flatMap((item, output_index) => [
      event("output_item.added", { output_index, item: item.content ? { ...item, content: [] } : item }),
      ...piecesOf(item.content ? text : "").map((delta) =>
        event("output_text.delta", { output_index, content_index: 0, delta }),
      ),
      event("output_item.done", { output_index, item }),
    ]),
    event(status, {
      response: { ...response, status, incomplete_details: reason && { reason }, output, usage: counts },
    }),
  ];
}

export const responses = {
  check,
  events,
  error: openai.error,
  closingEvents: 2,
  errorEvent: event("failed", { response: openai.error(500, "Overloaded", "server_error") }),
};
