import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { SessionWithSubagents } from "../shared/family.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { textIn } from "../shared/message-parts.js";
import { Writer } from "../shared/writer.js";
import { contentOf, Thread } from "./thread.js";

/** Reads the database's records, an export, and files of messages alone. */
export function createReader(context: ReaderContext): Reader {
  const writer = new Writer(context);
  const family = new SessionWithSubagents(
    writer,
    (writer, delegations) => new Thread(context, writer, delegations),
    (message) => textIn(contentOf(message)),
  );
  let hasWholeSession = false;
  let cwd: string | undefined;
  writer.session({ agent: "hermes" });

  function readWhole(session: Fields): void {
    hasWholeSession = true;
    family.readSession({ session: { id: session.session_id, started_at: session.session_start, ...session } });
    for (const message of asFieldsList(session.messages)) {
      context.attribute?.(message);
      family.readMessage(undefined, message);
    }
  }

  function readRow(row: Fields): void {
    // A dump of rows may have been joined with their session's.
    if (!cwd && asText(row._cwd)) {
      cwd = asText(row._cwd);
      writer.session({ cwd });
    }
    family.readMessage(undefined, row);
  }

  return {
    read(record) {
      if (record.type === "hermes.session") family.readSession(record);
      else if (record.type === "hermes.message") family.readMessage(record.sessionId, asFields(record.message));
      // An export of all sessions has a line for each, and a log is one session.
      else if (Array.isArray(record.messages) && hasWholeSession) context.unknown("another session", "conversation");
      else if (Array.isArray(record.messages)) readWhole(record);
      else if ("role" in record) readRow(record);
      else context.unknown(record.type);
    },
    end: () => family.end(),
  };
}
