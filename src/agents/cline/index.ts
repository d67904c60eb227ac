import { asText, type Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import type { LazyFormat } from "../shared/format.js";
import { layout, roots } from "./folders.js";
import { makerOfEntry, makerOfMessage } from "./tasks/makers.js";
import { tools } from "./tools.js";

const isSessionFile = ({ sessionId, updated_at, messages }: Fields) =>
  asText(sessionId) !== undefined && typeof updated_at === "string" && Array.isArray(messages);

const session: LazyFormat = {
  name: "Cline session",
  needsCompanions: true,
  recognises: (record) => typeof record.version === "number" && isSessionFile(record),
  isEnvelope: (start) => /^\{\s*"version"\s*:\s*\d+,\s*"updated_at"/.test(start) && /"messages"\s*:\s*\[$/.test(start),
  load: () => import("./sessions/log.js"),
};

const task: LazyFormat = {
  name: "Cline task",
  needsCompanions: true,
  recognises: (record) => makerOfMessage(record) === "cline",
  load: async () => (await import("./tasks/cline.js")).history,
};

const panel: LazyFormat = {
  name: "Cline task panel",
  needsCompanions: true,
  recognises: (record) => makerOfEntry(record) === "cline",
  load: async () => (await import("./tasks/cline.js")).panel,
};

export const cline: AgentAdapter = {
  id: "cline",
  name: "Cline",
  version: 2,
  roots,
  formats: [session, task, panel],
  tools,
  layout,
  remedies: { instructions: "AGENTS.md" },
  resume: (id) => ["cline", "--id", id],
  // Given a prompt, it would approve every call by itself.
  start: (prompt) => ["cline", "--tui", "--auto-approve", "false", "--", prompt],
  coverage: {
    results: true,
    tokens: "not the CLI's reasoning",
    edits: true,
    subagents: "in tasks, only their tokens",
    times: true,
    provedWith: "client",
    provedLess: "tasks",
  },
};
