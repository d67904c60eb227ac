import { lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ExplainedError } from "../text/explained-error.js";
import { attempt } from "./attempt.js";
import { exists } from "./processes.js";

const OWNER_IN_NAME = /^toolreel-[a-z]+-(\d+)-\w{6}$/;
/** A process in a container has an id that means nothing to us, so its folder gets time. */
const SPARED_MS = 3_600_000;

let hasSwept = false;

/** A new private folder in the system's temporary one. The caller removes it, or if that is killed, a later one does. */
export function makeTemporaryFolder(purpose: string): string {
  if (!hasSwept) removeAbandoned();
  hasSwept = true;
  try {
    return mkdtempSync(join(tmpdir(), `toolreel-${purpose}-${process.pid}-`));
  } catch (error) {
    const [cause] = (error as Error).message.split(", mkdtemp");
    throw new ExplainedError(`cannot write in the temporary folder, ${tmpdir()}: ${cause}. Mend that, or set TMPDIR.`);
  }
}

/** They can hold text from logs. */
function removeAbandoned(): void {
  for (const name of attempt(() => readdirSync(tmpdir())) ?? []) {
    const owner = OWNER_IN_NAME.exec(name)?.[1];
    if (!owner || exists(Number(owner))) continue;
    const path = join(tmpdir(), name);
    attempt(() => {
      const { uid, mtimeMs } = lstatSync(path);
      if (uid === (process.getuid?.() ?? uid) && Date.now() - mtimeMs > SPARED_MS) rmSync(path, { recursive: true });
    });
  }
}
