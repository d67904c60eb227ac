import { isFields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { CONVERSATION_RECORD, database, ENTRY_RECORD, isSaved } from "./database.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

const KINDS: unknown[] = ["Prompt", "AssistantMessage", "ToolResults", "Compaction", "Clear"];

export const kiro: AgentAdapter = {
  id: "kiro",
  name: "Kiro CLI",
  aliases: ["kiro-cli"],
  version: 2,
  roots,
  formats: [
    {
      name: "Kiro session",
      lacks: ["usage"],
      needsCompanions: true,
      recognises: ({ version, kind, data }) => typeof version === "string" && KINDS.includes(kind) && isFields(data),
      load: () => import("./log.js"),
    },
    {
      name: "Kiro conversation",
      // Resuming one copies it to a session's files, and only those grow from then on.
      isPrinted: true,
      lacks: ["usage"],
      recognises: (record) => record.type === CONVERSATION_RECORD || record.type === ENTRY_RECORD || isSaved(record),
      load: () => import("./conversation.js"),
    },
  ],
  tools,
  stores: [database],
  layout,
  resume: (id) => ["kiro-cli", "chat", "--resume-id", id],
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: true,
    edits: true,
    subagents: true,
    times: "prompts and ends of turns",
    provedWith: "files",
    provedLess: "data.sqlite3, subagents",
  },
};
