import type { AgentAdapter } from "../shared/adapter.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

export const antigravity: AgentAdapter = {
  id: "antigravity",
  name: "Antigravity",
  aliases: ["agy"],
  version: 2,
  roots,
  formats: [
    {
      name: "Antigravity transcript",
      lacks: ["usage"],
      needsCompanions: true,
      recognises: ({ step_index: index, type }) =>
        typeof index === "number" && typeof type === "string" && /^[A-Z_]+$/.test(type),
      load: () => import("./log.js"),
    },
  ],
  tools,
  layout,
  resume: (id) => ["agy", "--conversation", id],
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: true,
    tokens: "newer versions",
    edits: true,
    subagents: true,
    times: true,
    provedWith: "files",
    provedLess: "tokens, subagents' own logs",
  },
};
