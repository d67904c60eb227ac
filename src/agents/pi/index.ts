import { asFields, type Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

const isHeader = ({ type, id, timestamp, cwd }: Fields) =>
  type === "session" && typeof id === "string" && typeof timestamp === "string" && typeof cwd === "string";

/** For a log that has lost its header. */
function isReply({ type, message }: Fields): boolean {
  const { role, api, stopReason } = asFields(type === "message" && message);
  return role === "assistant" && typeof api === "string" && typeof stopReason === "string";
}

export const pi: AgentAdapter = {
  id: "pi",
  name: "pi",
  version: 2,
  roots,
  formats: [
    {
      name: "pi session",
      // Its dialects have a record of their own before these.
      isLastResort: true,
      recognises: (record) => isHeader(record) || isReply(record),
      load: () => import("./log.js"),
    },
  ],
  tools,
  layout,
  resume: (id) => ["pi", "--session", id],
  start: (prompt) => ["pi", "--", prompt],
  remedies: { instructions: "AGENTS.md" },
  coverage: { results: true, tokens: true, edits: true, times: true, provedWith: "client" },
};
