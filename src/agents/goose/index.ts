import type { Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { database } from "./database.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

/** An export, or the first line of an early version's file. */
const isSession = (record: Fields) =>
  typeof record.message_count === "number" &&
  ("working_dir" in record || ("description" in record && "total_tokens" in record));

const isMessage = ({ role, created, content }: Fields) =>
  (role === "user" || role === "assistant") && typeof created === "number" && Array.isArray(content);

export const goose: AgentAdapter = {
  id: "goose",
  name: "Goose",
  version: 2,
  roots,
  formats: [
    {
      name: "Goose session",
      recognises: ({ type }) => type === "goose.session" || type === "goose.message",
      load: () => import("./log.js"),
    },
    {
      name: "Goose file",
      recognises: (record) => isSession(record) || isMessage(record),
      load: () => import("./log.js"),
    },
  ],
  tools,
  stores: [database],
  layout,
  resume: (id) => ["goose", "session", "--resume", "--session-id", id],
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: "early versions have no exit codes",
    tokens: "early versions have only totals",
    edits: true,
    subagents: "as sessions of their own in early versions",
    times: true,
    provedWith: "files",
    provedLess: "JSONL files and nested subagents",
  },
};
