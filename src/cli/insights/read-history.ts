import { FileHistory } from "../../insights/files/history.js";
import { backupLoader } from "../../library/backups.js";
import type { LogSource } from "../../readers/read-log.js";
import { Assembler } from "../../transcript/assembler.js";
import { feed } from "./feed.js";

/** `folder` is for a log that does not name its own. */
export async function readHistory(source: LogSource, folder?: string) {
  const history: FileHistory = new FileHistory(
    () => assembler.session.cwd ?? folder ?? hashedFolder(assembler.session.cwdHash),
  );
  const assembler = new Assembler(history);
  await feed(source, assembler, { contents: true });
  return {
    history,
    session: assembler.session,
    loadBackup: typeof source === "string" ? backupLoader(source) : undefined,
  };
}

/** Gemini CLI logs only a hash of its folder, which is most often the current one. */
function hashedFolder(hash: string | undefined): string | undefined {
  const here = process.cwd();
  return hash && process.getBuiltinModule("node:crypto").createHash("sha256").update(here).digest("hex") === hash
    ? here
    : undefined;
}
