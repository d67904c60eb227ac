import { asFields, type Fields, isFields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

/** The envelope is Claude Code's, and the message Gemini's. */
const isChatRecord = (record: Fields) =>
  "parentUuid" in record &&
  (Array.isArray(asFields(record.message).parts) || (record.type === "system" && isFields(record.systemPayload)));

export const qwen: AgentAdapter = {
  id: "qwen",
  name: "Qwen Code",
  aliases: ["qwen-code"],
  version: 2,
  roots,
  formats: [
    { name: "Qwen Code chat", recognises: isChatRecord, load: () => import("./chat.js") },
    {
      name: "Qwen Code stream-json",
      isPrinted: true,
      recognises: (record) => record.type === "system" && "qwen_code_version" in record,
      load: () => import("./stream.js"),
    },
  ],
  tools,
  layout,
  remedies: { instructions: "QWEN.md" },
  resume: (id) => ["qwen", "--resume", id],
  start: (prompt) => ["qwen", `--prompt-interactive=${prompt}`],
  coverage: {
    results: true,
    tokens: "cache writes count as input",
    edits: true,
    subagents: true,
    times: true,
    provedWith: "client",
  },
};
