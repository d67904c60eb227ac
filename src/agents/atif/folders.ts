import { existsSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import type { Layout } from "../shared/adapter.js";
import { namesIn } from "../shared/folders.js";

const MAIN = "trajectory.json";
/** The rest of a run after its context was summed up, and the subagents that did so. */
const PART = /^trajectory\.(cont-\d+|summarization-[\w-]+)\.json(\.gz)?$/;

const partsIn = (folder: string) => namesIn(folder).flatMap((name) => (PART.test(name) ? join(folder, name) : []));

export const layout: Layout = {
  otherFiles: PART,
  sidecarsOf: (log) => (log.endsWith(sep + MAIN) ? partsIn(dirname(log)) : undefined),
  // Harbor keeps the agent's own logs and settings there too. They have the same work under other ids.
  wantedIn: (folder) =>
    folder.endsWith(`${sep}agent`) && existsSync(join(folder, MAIN)) ? /^trajectory\.json$/ : undefined,
};
