import { hasLoneSurrogate, piecesOf } from "./pieces.js";

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const idsOf = (blocks, type, key) => blocks.filter((block) => block.type === type).map((block) => block[key]);

/** The API joins neighbouring messages of one role. */
export function joined(messages) {
  const turns = [];
  for (const message of messages.filter(({ role }) => role !== "system")) {
    if (turns.at(-1)?.role === message.role) turns.at(-1).blocks.push(...blocksOf(message));
    else turns.push({ role: message.role, blocks: [...blocksOf(message)] });
  }
  return turns;
}

function check(body, { thoughts, forRun }) {
  if (hasLoneSurrogate(body)) return "The request body is not valid JSON: no low surrogate in string";
  if (body.tools?.some(({ name }) => !/^[\w-]{1,64}$/.test(name))) return "tools: a name does not match the pattern";
  if (JSON.stringify(body).split('"cache_control":').length > 5) return "at most 4 blocks may have cache_control";
  if (body.messages.some(({ content }) => content.length === 0)) return "all messages must have non-empty content";
  const turns = joined(body.messages);
  if (turns[0]?.role !== "user") return "the first message must use the user role";
  const callIds = turns.flatMap(({ blocks }) => idsOf(blocks, "tool_use", "id"));
  if (new Set(callIds).size < callIds.length) return "tool_use ids must be unique";

  for (const [position, { blocks }] of [...turns, { blocks: [] }].entries()) {
    const asked = idsOf(turns[position - 1]?.blocks ?? [], "tool_use", "id");
    const answered = idsOf(blocks.slice(0, asked.length), "tool_result", "tool_use_id");
    if (asked.some((id) => !answered.includes(id)))
      return `messages.${position}: a tool_use has no tool_result after it`;
    if (idsOf(blocks, "tool_result").length > asked.length) return `messages.${position}: unexpected tool_use_id`;
    for (const block of blocks) {
      if (block.type === "text" && !block.text.trim()) return "text content blocks must hold more than white space";
      if (block.type === "tool_use" && block.input?.constructor !== Object) return "tool_use.input must be an object";
      if (block.type === "thinking" && thoughts.get(block.signature) !== block.thinking) return "thinking was modified";
      // Our own loop may leave thinking out, and has its own rules on when.
      const dropsThinking = !forRun && thoughts.has(`before ${block.id}`) && blocks[0].type !== "thinking";
      if (dropsThinking) return "a thinking block must precede its tool_use";
    }
  }
}

function events({ id, text, thinking, calls, stop, usage }, { model }, { thoughts }) {
  const blocks = [];
  if (thinking !== undefined) {
    const signature = `signature-${id}`;
    for (const key of [signature, ...calls.map((call) => `before ${call.id}`)]) thoughts.set(key, thinking);
    const deltas = piecesOf(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece }));
    blocks.push([{ type: "thinking", thinking: "" }, ...deltas, { type: "signature_delta", signature }]);
  }
  if (text !== undefined) {
    blocks.push([{ type: "text", text: "" }, ...piecesOf(text).map((piece) => ({ type: "text_delta", text: piece }))]);
  }
  for (const call of calls) {
    const deltas = piecesOf(call.json).map((piece) => ({ type: "input_json_delta", partial_json: piece }));
    blocks.push([{ type: "tool_use", id: call.id, name: call.name, input: {} }, ...deltas]);
  }
  const { output_tokens = 20, ...input } = { input_tokens: 100, ...usage };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], stop_reason: null };
  return [
    event("message_start", { message: { ...message, usage: { ...input, output_tokens: 1 } } }),
    event("ping"),
    event("yet_to_be_invented"),
    ...blocks.flatMap(([start, ...deltas], index) => [
      event("content_block_start", { index, content_block: start }),
      ...deltas.map((delta) => event("content_block_delta", { index, delta })),
      event("content_block_stop", { index }),
    ]),
    event("message_delta", {
      delta: { stop_reason: stop ?? (calls.length > 0 ? "tool_use" : "end_turn") },
      usage: { output_tokens },
    }),
    event("message_stop"),
  ];
}

const error = (status, message, code) => ({
  type: "error",
  error: { type: ERROR_TYPES[status] ?? "api_error", message, details: code && { error_code: code } },
});

export const anthropic = {
  check,
  events,
  error,
  closingEvents: 2,
  errorEvent: event("error", error(529, "Overloaded")),
};
