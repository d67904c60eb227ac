import { join } from "node:path";
import { homeFolder } from "../../storage/folders.js";
import { isFields } from "../../transcript/values.js";
import type { AgentAdapter, Layout } from "../shared/adapter.js";
import { foldersIn } from "../shared/folders.js";
import type { LazyFormat } from "../shared/format.js";
import { tools } from "./tools.js";

const UUID = "[\\da-f]{8}(-[\\da-f]{4}){3}-[\\da-f]{12}";
const IN_HOME = /^(.*[/\\]\.factory)[/\\]sessions[/\\]/;

const log: LazyFormat = {
  name: "Droid session",
  recognises: (record) =>
    (record.type === "session_start" && typeof record.id === "string" && ("owner" in record || "title" in record)) ||
    (record.type === "todo_state" && isFields(record.todos)),
  load: () => import("./log.js"),
};

const layout: Layout = {
  otherFiles: new RegExp(`^${UUID}\\.settings\\.json$`),
  // A copy elsewhere has its settings beside it too, but only here can a path tell that the log is Droid's.
  sidecarsOf: (log) =>
    log.includes(".factory") && log.endsWith(".jsonl") ? [log.replace(/\.jsonl$/, ".settings.json")] : undefined,
  filesWith: (log) => (log.endsWith(".jsonl") ? [log.replace(/\.jsonl$/, ".settings.json")] : []),
  homeOf: (log) => (log.includes(".factory") ? IN_HOME.exec(log)?.[1] : undefined),
};

export const droid: AgentAdapter = {
  id: "droid",
  name: "Droid",
  aliases: ["factory"],
  version: 2,
  roots: (env) =>
    (foldersIn(env.FACTORY_HOME_OVERRIDE, env) ?? [homeFolder(env)]).map((home) => join(home, ".factory", "sessions")),
  formats: [log],
  tools,
  layout,
  remedies: { instructions: "AGENTS.md" },
  resume: (id) => ["droid", "--resume", id],
  coverage: {
    results: true,
    tokens: "one total a session",
    edits: true,
    subagents: true,
    times: true,
    provedWith: "files",
  },
};
