import { isInOpenClawFolder, OPENCLAW_SESSION } from "../pi/dialect.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { database } from "./database.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

export const openclaw: AgentAdapter = {
  id: "openclaw",
  name: "OpenClaw",
  version: 2,
  roots,
  formats: [
    {
      name: "OpenClaw session",
      recognises: ({ type }) => type === OPENCLAW_SESSION,
      load: () => import("../pi/log.js"),
    },
  ],
  dialect: { of: "pi", owns: isInOpenClawFolder },
  tools,
  stores: [database],
  layout,
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: true,
    tokens: true,
    edits: true,
    subagents: "as sessions of their own",
    times: true,
    provedWith: "files",
    provedLess: "the database",
  },
};
