import type { AgentAdapter } from "../shared/adapter.js";
import { layout, retention, roots } from "./folders.js";
import { geminiChat, geminiStream } from "./formats.js";
import { tools } from "./tools.js";

/** With a Google account's login it talks to another API, at an address of its own. */
const CODE_ASSIST = { variable: "CODE_ASSIST_ENDPOINT", url: "https://cloudcode-pa.googleapis.com" };

export const gemini: AgentAdapter = {
  id: "gemini",
  name: "Gemini CLI",
  aliases: ["gemini-cli"],
  version: 6,
  roots,
  formats: [geminiChat, geminiStream],
  tools,
  layout,
  retention,
  remedies: { instructions: "GEMINI.md" },
  coverage: {
    results: true,
    tokens: true,
    edits: true,
    subagents: true,
    times: true,
    provedWith: "client",
    provedLess: "subagents",
  },
  live: async () => (await import("./live.js")).live,
  resume: (id) => ["gemini", "--resume", id],
  start: (prompt) => ["gemini", `--prompt-interactive=${prompt}`],
  proxyClient: async (program) => (program === "gemini" ? { api: "gemini", alternative: CODE_ASSIST } : undefined),
};
