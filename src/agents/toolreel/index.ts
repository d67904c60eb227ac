import { runsFolder } from "../../storage/folders.js";
import { lockHolder } from "../../storage/lock.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { blockLines } from "./blocks.js";
import { toolreelRun } from "./run.js";
import { tools } from "./tools.js";

/** Our own runs, and the blocks that we print and export. */
export const toolreel: AgentAdapter = {
  id: "toolreel",
  name: "toolreel",
  version: 4,
  roots: (env) => [runsFolder(env)],
  formats: [toolreelRun, blockLines],
  tools,
  resume: (id) => ["toolreel", "run", "--resume", id],
  start: (prompt) => ["toolreel", "run", "--", prompt],
  isRunning: (log) => lockHolder(`${log}.lock`) !== undefined,
};
