import { asFields, asText, type Fields, isFields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { layout, readBackup, roots } from "./folders.js";
import { tools } from "./tools.js";

const WIRE_TYPE = /^(context\.append_(message|loop_event)|usage\.record|turn\.prompt)$/;

const isHeader = (record: Fields) => record.type === "metadata" && typeof record.protocol_version === "string";

function isCliMessage({ message, timestamp }: Fields): boolean {
  const { type, payload } = asFields(message);
  return typeof timestamp === "number" && isFields(payload) && /^[A-Z]\w+$/.test(asText(type) ?? "");
}

export const kimi: AgentAdapter = {
  id: "kimi",
  name: "Kimi Code",
  aliases: ["kimi-code", "kimi-cli"],
  version: 2,
  roots,
  formats: [
    {
      name: "Kimi Code wire",
      needsCompanions: true,
      recognises: (record) => (isHeader(record) && "created_at" in record) || WIRE_TYPE.test(asText(record.type) ?? ""),
      load: () => import("./wire.js"),
    },
    {
      name: "Kimi CLI wire",
      needsCompanions: true,
      recognises: (record) => (isHeader(record) && Object.keys(record).length === 2) || isCliMessage(record),
      load: () => import("./cli/wire.js"),
    },
  ],
  tools,
  layout,
  readBackup,
  remedies: { instructions: "AGENTS.md" },
  resume: (id) => ["kimi", "--session", id],
  coverage: {
    results: true,
    tokens: "unpriced for Kimi CLI",
    edits: true,
    subagents: true,
    times: true,
    provedWith: "files",
  },
};
