import { join } from "node:path";
import { homeFolder } from "../../storage/folders.js";
import { taskFolders } from "../cline/tasks/files.js";
import { makerOfEntry, makerOfMessage } from "../cline/tasks/makers.js";
import type { AgentAdapter } from "../shared/adapter.js";
import type { LazyFormat } from "../shared/format.js";
import { tools } from "./tools.js";

const EXTENSIONS = ["rooveterinaryinc.roo-cline", "rooveterinaryinc.roo-code-nightly"];
/** Its CLI runs the extension in a stand-in for VS Code. */
const CLI_HOME = ".vscode-mock";

const task: LazyFormat = {
  name: "Roo Code task",
  needsCompanions: true,
  recognises: (record) => makerOfMessage(record) === "roo-code",
  load: async () => (await import("./log.js")).history,
};

const panel: LazyFormat = {
  name: "Roo Code task panel",
  needsCompanions: true,
  recognises: (record) => makerOfEntry(record) === "roo-code",
  load: async () => (await import("./log.js")).panel,
};

/** Cline's layout knows its folders too. */
export const rooCode: AgentAdapter = {
  id: "roo-code",
  name: "Roo Code",
  aliases: ["roo"],
  version: 2,
  roots: (env) => [...taskFolders(env, ...EXTENSIONS), join(homeFolder(env), CLI_HOME, "global-storage", "tasks")],
  formats: [task, panel],
  tools,
  dialect: { of: "cline", owns: (address) => [...EXTENSIONS, CLI_HOME].some((name) => address.includes(name)) },
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: true,
    tokens: "not those of condensing",
    edits: true,
    subagents: "where a task names its children",
    times: true,
    provedWith: "files",
    provedLess: "native calls, subtasks and the CLI",
  },
};
