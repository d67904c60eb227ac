// Builders of Gemini CLI chat records.
export const header = (fields = {}) => ({ sessionId: "chat", projectHash: "hash", ...fields });
export const user = (id, ...texts) => ({ id, type: "user", content: texts.map((text) => ({ text })) });
export const reply = (id, content, fields = {}) => ({ id, type: "gemini", content, ...fields });
export const response = (id, body) => ({ functionResponse: { id, name: "tool", response: body } });

export const call = (id, body, fields = {}) => ({
  id,
  name: "run_shell_command",
  args: { command: id },
  status: body ? "success" : "scheduled",
  result: body && [response(id, body)],
  ...fields,
});
