import type { AgentAdapter } from "../shared/adapter.js";
import { layout, storesIn } from "./folders.js";
import { opencodeExport, recordsFormat } from "./formats.js";
import { database } from "./stores/database.js";
import { tree } from "./stores/tree.js";
import { tools } from "./tools.js";

export const opencode: AgentAdapter = {
  id: "opencode",
  name: "opencode",
  version: 5,
  roots: storesIn,
  formats: [recordsFormat("opencode session", "opencode"), opencodeExport],
  tools,
  stores: [database, tree],
  layout,
  coverage: {
    results: true,
    tokens: true,
    edits: true,
    subagents: true,
    times: true,
    provedWith: "client",
    provedLess: "the older JSON tree",
  },
  resume: (id) => ["opencode", "--session", id],
  start: (prompt) => ["opencode", `--prompt=${prompt}`],
};
