import { anthropic } from "./model/anthropic.js";

export const said = (role, ...content) => ({
  role,
  content: content.map((part) => (typeof part === "string" ? { type: "text", text: part } : part)),
});
export const use = (id, name, input = {}) => ({ type: "tool_use", id, name, input });
export const answer = (id, content, more) => ({ type: "tool_result", tool_use_id: id, content, ...more });

/** The stream of a scripted reply. */
export function streamOf(api, reply) {
  const calls = (reply.calls ?? []).map((call) => ({ json: JSON.stringify(call.input ?? {}), ...call }));
  return api.events({ id: 1, ...reply, calls }, { model: "m" }, { thoughts: new Map() }).join("");
}

/** A HAR file's record. Each exchange is `{body, reply}` with any of `api`, `path`, `headers`, `status`, `text`, `at` and `ms`. */
export function har(exchanges) {
  const entries = exchanges.map(
    ({ api = anthropic, path = "/v1/messages", headers = {}, body, reply, status = 200, text, at, ms = 1 }, id) => ({
      startedDateTime: new Date(Date.UTC(2026, 0, 1) + (at ?? id * 10)).toISOString(),
      time: ms,
      request: {
        method: "POST",
        url: `https://api.example${path}`,
        headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
        postData: { text: JSON.stringify({ model: "m", stream: true, ...body }) },
      },
      response: { status, headers: [], content: { text: text ?? streamOf(api, { id, ...reply }) } },
    }),
  );
  return { log: { version: "1.2", creator: { name: "test", version: "1" }, entries } };
}
