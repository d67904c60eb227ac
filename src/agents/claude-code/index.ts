import type { AgentAdapter } from "../shared/adapter.js";
import { readBackup } from "./backups.js";
import { retention, roots } from "./folders.js";
import { layout } from "./layout.js";
import { claudeLog } from "./log.js";
import { remedies } from "./remedies.js";
import { claudeStream } from "./stream.js";
import { tools } from "./tools.js";

export const claudeCode: AgentAdapter = {
  id: "claude-code",
  name: "Claude Code",
  aliases: ["claude"],
  version: 5,
  roots,
  formats: [claudeStream, claudeLog],
  tools,
  layout,
  remedies,
  coverage: { results: true, tokens: true, edits: true, subagents: true, times: true, provedWith: "client" },
  live: async () => (await import("./live.js")).live,
  resume: (id) => ["claude", "--resume", id],
  start: (prompt) => ["claude", "--", prompt],
  readBackup,
  retention,
  proxyClient: async (program, args, env) =>
    program === "claude" ? (await import("./proxy-client.js")).proxyClient(args, env) : undefined,
};
