import { existsSync } from "node:fs";
import { join } from "node:path";
import type { AgentAdapter } from "../shared/adapter.js";
import { foldersIn, xcodeAgents } from "../shared/folders.js";
import { codexHome } from "./folders.js";
import { codexRollout, codexStream } from "./formats.js";
import { layout } from "./layout.js";
import { remedies } from "./remedies.js";
import { tools } from "./tools.js";

export const codex: AgentAdapter = {
  id: "codex",
  name: "Codex",
  version: 7,
  roots: (env) =>
    [
      ...(foldersIn(env.CODEX_HOME, env) ?? [codexHome(env)]),
      ...[join(xcodeAgents(env), "codex")].filter(existsSync),
    ].flatMap((home) => [join(home, "sessions"), join(home, "archived_sessions")]),
  formats: [codexRollout, codexStream],
  tools,
  layout,
  remedies,
  coverage: { results: true, tokens: true, edits: true, subagents: true, times: true, provedWith: "client" },
  live: async () => (await import("./live.js")).live,
  resume: (id) => ["codex", "resume", id],
  start: (prompt) => ["codex", "--", prompt],
  proxyClient: async (program, args, env) =>
    program === "codex" ? (await import("./proxy-client.js")).proxyClient(args, env) : undefined,
};
