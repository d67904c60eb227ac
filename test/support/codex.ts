// Builders of Codex rollout records.
const wrap = (type, payload) => ({ timestamp: "2026-01-02T03:04:05.000Z", type, payload });

export const meta = (id = "thread", fields = {}) => wrap("session_meta", { id, cwd: "/project", ...fields });
export const item = (type, fields) => wrap("response_item", { type, ...fields });
export const event = (type, fields) => wrap("event_msg", { type, ...fields });
export const other = wrap;

export const message = (role, ...texts) =>
  item("message", {
    role,
    content: texts.map((text) => ({ type: role === "assistant" ? "output_text" : "input_text", text })),
  });

export const call = (id, name = "exec_command", input = { cmd: id }) =>
  item("function_call", { call_id: id, name, arguments: JSON.stringify(input) });

export const customCall = (id, name, input) => item("custom_tool_call", { call_id: id, name, input });
export const output = (id, value) => item("function_call_output", { call_id: id, output: value });

export const tokens = (input, cached, out) => ({
  input_tokens: input,
  cached_input_tokens: cached,
  output_tokens: out,
});
export const tokenCount = (total, last) =>
  event("token_count", { info: { total_token_usage: total, last_token_usage: last } });
