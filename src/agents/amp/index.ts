import { join } from "node:path";
import { asText } from "../../transcript/values.js";
import type { AgentAdapter, Env } from "../shared/adapter.js";
import { editorFolders, xdgData } from "../shared/folders.js";
import type { LazyFormat } from "../shared/format.js";
import { tools } from "./tools.js";

const THREAD_FILE = /[/\\](T-[\da-f-]{36})\.json$/;

/** Its folder comes after its messages, so it is read as one record. */
const thread: LazyFormat = {
  name: "Amp thread",
  recognises: ({ id, messages }) => Array.isArray(messages) && asText(id)?.startsWith("T-") === true,
  load: () => import("./log.js"),
};

function roots(env: Env): string[] {
  return [
    join(xdgData(env), "amp", "threads"),
    ...editorFolders(env).map((user) => join(user, "globalStorage", "sourcegraph.amp", "threads3")),
  ];
}

export const amp: AgentAdapter = {
  id: "amp",
  name: "Amp",
  version: 2,
  roots,
  formats: [thread],
  tools,
  layout: { idOf: (log) => (log.includes("T-") ? THREAD_FILE.exec(log)?.[1] : undefined) },
  remedies: { instructions: "AGENTS.md" },
  resume: (id) => ["amp", "threads", "continue", id],
  coverage: { results: true, tokens: "not subagents'", edits: true, times: true, provedWith: "files" },
};
