import { basename } from "node:path";
import { stemOf } from "../../sources/log-names.js";
import { asFields, asFieldsList, type Fields } from "../../transcript/values.js";
import { SessionWithSubagents } from "../shared/family.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { textIn } from "../shared/message-parts.js";
import { Writer } from "../shared/writer.js";
import { Thread } from "./thread.js";

/** Reads the database's records, an export, and the files of early versions. */
export function createReader(context: ReaderContext): Reader {
  const writer = new Writer(context);
  const family = new SessionWithSubagents(
    writer,
    (writer, delegations) => new Thread(context, writer, delegations),
    ({ content }) => textIn(content),
  );
  writer.session({ agent: "goose" });

  function readFileStart(session: Fields): void {
    // An early version's file has its id only as its name.
    const id = session.id ?? (context.address && basename(stemOf(context.address)));
    family.readSession({ session: { ...session, id } });
    for (const message of asFieldsList(session.conversation)) {
      context.attribute?.(message);
      family.readMessage(undefined, message);
    }
  }

  return {
    read(record) {
      if (record.type === "goose.session") family.readSession(record);
      else if (record.type === "goose.message") family.readMessage(record.sessionId, asFields(record.message));
      else if ("role" in record) family.readMessage(undefined, record);
      else if ("message_count" in record) readFileStart(record);
      else context.unknown(record.type);
    },
    end: () => family.end(),
  };
}
