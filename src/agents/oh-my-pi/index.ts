import type { AgentAdapter } from "../shared/adapter.js";
import { isInOwnFolder, layout, roots } from "./folders.js";
import { tools } from "./tools.js";

export const ohMyPi: AgentAdapter = {
  id: "oh-my-pi",
  name: "oh-my-pi",
  aliases: ["omp"],
  version: 2,
  roots,
  formats: [
    {
      name: "oh-my-pi session",
      recognises: ({ type, v, pad }) => type === "title" && typeof v === "number" && typeof pad === "string",
      load: () => import("../pi/log.js"),
    },
  ],
  // Early versions have no line for the title.
  dialect: { of: "pi", owns: isInOwnFolder },
  tools,
  layout,
  resume: (id) => ["omp", "--resume", id],
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: true,
    tokens: true,
    edits: "all but ast_edit",
    subagents: true,
    times: true,
    provedWith: "files",
  },
};
