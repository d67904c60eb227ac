import { TEXT_LINE } from "../../sources/bytes/splitter.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { database } from "./editor/database.js";
import { BUBBLE_RECORD, COMPOSER_RECORD, isGathered } from "./editor/records.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

/** Other agents' records have these fields too, but none has only these. */
function isTranscriptRecord(record: Fields): boolean {
  const { type, status, role, message } = record;
  if (type === "turn_ended") return typeof status === "string" && Object.keys(record).length <= 3;
  if ((role !== "user" && role !== "assistant") || !Array.isArray(asFields(message).content)) return false;
  return Object.keys(record).every((name) => name === "role" || name === "message" || name === "timestamp");
}

export const cursor: AgentAdapter = {
  id: "cursor",
  name: "Cursor",
  aliases: ["cursor-agent"],
  version: 2,
  roots,
  formats: [
    {
      name: "Cursor chat",
      lacks: ["usage"],
      recognises: (record) => record.type === COMPOSER_RECORD || record.type === BUBBLE_RECORD || isGathered(record),
      load: () => import("./editor/log.js"),
    },
    // Cursor prints a transcript from its own store, so it gives way where the editor has the session.
    {
      name: "Cursor transcript",
      isPrinted: true,
      lacks: ["results", "usage"],
      recognises: isTranscriptRecord,
      load: () => import("./transcripts/log.js"),
    },
    {
      name: "Cursor text transcript",
      isPrinted: true,
      lacks: ["results", "usage"],
      recognises: ({ type, line }) => type === TEXT_LINE && asText(line)?.trimEnd() === "user:",
      load: () => import("./transcripts/log.js"),
    },
  ],
  tools,
  stores: [database],
  layout,
  resume: (id) => ["cursor-agent", "--resume", id],
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: "editor only",
    tokens: "output, in older editor sessions",
    edits: true,
    subagents: true,
    times: "editor; only prompts in transcripts",
    provedWith: "files",
    provedLess: "subagents' own logs",
  },
};
