// Builders of Claude Code records.
let count = 0;

export const record = (type, fields = {}) => ({
  parentUuid: `uuid-${count}`,
  isSidechain: false,
  type,
  uuid: `uuid-${++count}`,
  sessionId: "session",
  cwd: "/project",
  ...fields,
});

export const user = (content, fields) => record("user", { message: { role: "user", content }, ...fields });

/** One line of a response. Lines with the same `response` belong together. */
export function assistant(content, { response = `r${count}`, message, ...fields } = {}) {
  const blocks = [content].flat().map((block) => (typeof block === "string" ? text(block) : block));
  return record("assistant", {
    requestId: `req_${response}`,
    message: { id: `msg_${response}`, role: "assistant", model: "claude-test", content: blocks, ...message },
    ...fields,
  });
}

export const text = (words) => ({ type: "text", text: words });
export const thinking = (words = "") => ({ type: "thinking", thinking: words, signature: "c2ln" });
export const image = () => ({ type: "image", source: { type: "base64", media_type: "image/png", data: "aGk=" } });
export const toolUse = (id, name, input = {}) => ({ type: "tool_use", id, name, input });

export const call = (id, name = "Bash", input = { command: id }, fields = {}) =>
  assistant(toolUse(id, name, input), fields);

export const result = (id, content = "done", fields = {}) =>
  user([{ type: "tool_result", tool_use_id: id, content }], fields);

export const failure = (id, content, fields) =>
  user([{ type: "tool_result", tool_use_id: id, content, is_error: true }], fields);

export const progress = (id, data) => record("progress", { parentToolUseID: id, data });
export const system = (subtype, fields) => record("system", { subtype, ...fields });
export const attachment = (fields) => record("attachment", { attachment: fields });
export const queue = (operation, content) => ({ type: "queue-operation", operation, content, sessionId: "session" });

/** Marks records as a subagent's, each the child of the one before. */
export const sidechain = (records, fields = {}) =>
  records.map((each, n) => ({ ...each, isSidechain: true, parentUuid: records[n - 1]?.uuid ?? null, ...fields }));
