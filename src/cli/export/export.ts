import { harText } from "../../export/har.js";
import { causeOf, isSystemError } from "../../readers/errors.js";
import { readExchanges } from "../../readers/traffic/read-exchanges.js";
import { writePrivateFile } from "../../storage/private-file.js";
import { plural } from "../../text/format.js";
import { note, Output, OutputError } from "../output.js";
import { sessionSource } from "../session-source.js";
import type { ExportFlags } from "./command.js";

export async function exportSession(
  session: string,
  { output: path, root }: ExportFlags,
  version: string,
): Promise<void> {
  const traffic = await readExchanges(await sessionSource(session, root), note);
  const pieces = harText(traffic, version);
  if (path === "-") {
    const output = new Output();
    for (const piece of pieces) output.write(piece);
    output.flush();
    return;
  }
  try {
    writePrivateFile(path, pieces);
  } catch (error) {
    throw isSystemError(error) ? new OutputError(`cannot write ${path}: ${causeOf(error)}`) : error;
  }
  note(`wrote ${plural(traffic.exchanges.length, "request")} to ${path}`);
}
