import type { Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { database } from "./database.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

const hasAll = (record: Fields, ...names: string[]) => names.every((name) => name in record);

const isExport = (record: Fields) =>
  Array.isArray(record.messages) && hasAll(record, "source", "started_at", "tool_call_count");
const isSnapshot = (record: Fields) =>
  Array.isArray(record.messages) && hasAll(record, "session_id", "platform", "session_start");
const isRow = (record: Fields) => hasAll(record, "tool_name", "role", "tool_calls", "tool_call_id", "finish_reason");
/** The gateway's file has a header, unless it goes on after a compression. */
const isOfGateway = (record: Fields) =>
  record.role === "session_meta"
    ? "platform" in record
    : record.role === "assistant" && !("type" in record) && hasAll(record, "finish_reason", "reasoning", "timestamp");

const load = () => import("./log.js");

export const hermes: AgentAdapter = {
  id: "hermes",
  name: "Hermes",
  version: 2,
  roots,
  formats: [
    {
      name: "Hermes session",
      recognises: (record) => record.type === "hermes.session" || record.type === "hermes.message" || isExport(record),
      load,
    },
    {
      name: "Hermes messages",
      lacks: ["usage"],
      recognises: (record) => isRow(record) || isSnapshot(record) || isOfGateway(record),
      load,
    },
  ],
  tools,
  stores: [database],
  layout,
  resume: (id) => ["hermes", "--resume", id],
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: true,
    tokens: "a session's totals",
    edits: true,
    subagents: true,
    times: true,
    provedWith: "files",
    provedLess: "subagents and exports",
  },
};
