import { join } from "node:path";
import { homeFolder } from "../../storage/folders.js";
import { taskFolders } from "../cline/tasks/files.js";
import { databasesIn } from "../opencode/folders.js";
import { recordsFormat } from "../opencode/formats.js";
import { KILO_NAME, kiloDatabase } from "../opencode/stores/database.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { xdgData } from "../shared/folders.js";
import { tools } from "./tools.js";

const EXTENSION = "kilocode.kilo-code";
const CLI_HOME = ".kilocode";

/** It began as a fork of Roo Code, and is now one of opencode. */
export const kilo: AgentAdapter = {
  id: "kilo",
  name: "Kilo",
  aliases: ["kilo-code", "kilocode"],
  version: 2,
  roots: (env) => [
    ...databasesIn(join(xdgData(env), "kilo"), "kilo.db", env.KILO_DB, KILO_NAME),
    ...taskFolders(env, EXTENSION),
    join(homeFolder(env), CLI_HOME, "cli", "global", "tasks"),
  ],
  formats: [recordsFormat("Kilo session", "kilo")],
  tools,
  stores: [kiloDatabase],
  dialect: { of: "roo-code", owns: (address) => address.includes(EXTENSION) || address.includes(CLI_HOME) },
  remedies: { instructions: "AGENTS.md" },
  resume: (id) => ["kilo", "--session", id],
  coverage: {
    results: true,
    tokens: true,
    edits: true,
    subagents: true,
    times: true,
    provedWith: "files",
    provedLess: "tasks and subagents",
  },
};
