import { bytes, columnsOf, number, text } from "../../sources/database-store.js";
import { familyStore, type StoredMessage } from "../../sources/family-store.js";
import type { Sqlite } from "../../sources/sqlite.js";
import { tableReader } from "../../sources/table-rows.js";
import { asFields, asNumber, asText, type Fields, parseJson } from "../../transcript/values.js";

const USUAL_PLACE = /[/\\](\.hermes|Local[/\\]hermes)([/\\]profiles[/\\][^/\\]+)?[/\\]state\.db$/;

export const COUNTS = [
  "input_tokens",
  "output_tokens",
  "cache_read_tokens",
  "cache_write_tokens",
  "estimated_cost_usd",
  "actual_cost_usd",
];
const SESSION_TEXTS = ["id", "source", "model", "title", "cwd", "git_branch", "parent_session_id", "model_config"];
const SESSION_NUMBERS = ["started_at", "ended_at", "message_count", "rewind_count", "transcript_revision", ...COUNTS];
const MESSAGE_TEXTS = [
  "role",
  "content",
  "tool_call_id",
  "tool_calls",
  "tool_name",
  "finish_reason",
  "reasoning",
  "reasoning_content",
  "display_kind",
];

export const database = familyStore({
  agent: "hermes",
  name: /^state\.db$/,
  isUsualPlace: (path) => USUAL_PLACE.test(path),
  hasOurTables: (db) => columnsOf(db, "sessions").has("tool_call_count") && columnsOf(db, "messages").has("tool_calls"),
  timeColumn: "timestamp",

  sessions(db) {
    const read = tableReader(db, "sessions", SESSION_TEXTS, SESSION_NUMBERS);
    return (...query) =>
      read(...query).map(({ model_config: json, ...row }) => ({ ...row, origin: originOf(row, json) }));
  },
  isSubagent,

  usageOf(db, id) {
    const read = tableReader(db, "session_model_usage", ["model", "task"], [...COUNTS, "last_seen"]);
    return read(db, "WHERE session_id = ?", id);
  },
  messagesOf,
});

/** How its settings say that it was made. A child inherits them, so a mark counts only if it names this parent. */
function originOf({ parent_session_id: parentId }: Fields, settings: unknown): string | undefined {
  if (!parentId) return undefined;
  const marks = asFields(parseJson(asText(settings) ?? ""));
  return ["delegate", "branched", "reset"].find((origin) => marks[`_${origin}_from`] === parentId);
}

/** A branch, a reset and a compression name a parent too, but they start once it has ended. */
function isSubagent({ origin, source, started_at: start }: Fields, parent: Fields): boolean {
  if (origin) return origin === "delegate";
  return source === "subagent" || (asNumber(start) ?? 0) < (asNumber(parent.ended_at) ?? Number.POSITIVE_INFINITY);
}

function messagesOf(db: Sqlite, sessionId: string): StoredMessage[] {
  const read = tableReader(db, "messages", MESSAGE_TEXTS, ["timestamp", "active", "compacted"]);
  const query = `SELECT ${number("id")}, ${number("timestamp")}, ${bytes("role")} FROM messages WHERE session_id = ? ORDER BY id`;
  return db.rows<[number, number, unknown]>(query, sessionId).map(([id, time, role]) => ({
    key: `${id}`,
    // A row that is marked later has been shown already.
    stamp: "",
    time,
    isReply: text(role) === "assistant",
    load: (db) => read(db, "WHERE id = ?", id)[0],
  }));
}
