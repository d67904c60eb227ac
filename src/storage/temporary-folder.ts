import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ExplainedError } from "../text/explained-error.js";

/** A new private folder in the system's temporary one. The caller removes it. */
export function makeTemporaryFolder(purpose: string): string {
  try {
    return mkdtempSync(join(tmpdir(), `toolreel-${purpose}-`));
  } catch (error) {
    const [cause] = (error as Error).message.split(", mkdtemp");
    throw new ExplainedError(`cannot write in the temporary folder, ${tmpdir()}: ${cause}. Mend that, or set TMPDIR.`);
  }
}
