import { asFields, type Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

const EARLY_FIELDS = /^(role|content|message_id|reasoning_\w+|tool_calls|name|tool_call_id)$/;

/** OpenAI's messages, with a flag of its own. Before that flag, only the id tells them from any program's. */
const isMessage = (record: Fields) =>
  typeof record.role === "string" &&
  !("type" in record) &&
  (typeof record.injected === "boolean" ||
    (typeof record.message_id === "string" && Object.keys(record).every((name) => EARLY_FIELDS.test(name))));

const isDocument = ({ metadata, messages }: Fields) =>
  Array.isArray(messages) && "session_prompt_tokens" in asFields(asFields(metadata).stats);

const load = () => import("./log.js");

export const vibe: AgentAdapter = {
  id: "vibe",
  name: "Mistral Vibe",
  aliases: ["mistral-vibe"],
  version: 2,
  roots,
  formats: [
    { name: "Vibe messages", needsCompanions: true, recognises: isMessage, load },
    { name: "Vibe session", recognises: isDocument, load },
  ],
  tools,
  layout,
  remedies: { instructions: "AGENTS.md" },
  resume: (id) => ["vibe", "--resume", id],
  coverage: {
    results: true,
    tokens: "a session's totals",
    edits: true,
    subagents: true,
    times: "a session's start and end",
    provedWith: "files",
    provedLess: "meta.json and subagents' logs",
  },
};
