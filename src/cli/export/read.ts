import type { Exported } from "../../export/exported.js";
import type { LogSource } from "../../readers/read-log.js";
import { readTranscript } from "../../readers/read-transcript.js";
import { note } from "../output.js";

export async function readSession(source: LogSource, contents = false): Promise<Exported> {
  const { warnings, ...session } = await readTranscript(source, { contents });
  warnings.forEach(note);
  return session;
}

export const nameOf = (source: LogSource) => (typeof source === "string" ? source : "standard input");
