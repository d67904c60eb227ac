import { createHash } from "node:crypto";
import { hostname } from "node:os";
import { join } from "node:path";
import { dataFolder } from "../../storage/folders.js";
import { writePrivateFile } from "../../storage/private-file.js";
import { readTextFile } from "../../storage/text-file.js";
import { ExplainedError } from "../../text/explained-error.js";

/** It starts a file's name, in which each byte can take three. */
const MAX_BYTES = 63;

const savedPath = () => join(dataFolder(), "machine");

/** What this machine is called in the tables. Many can share a name, and their files are then merged. */
export function machineName(given?: string, { keep = false } = {}): string {
  const named = given ?? (process.env.TOOLREEL_MACHINE || savedName());
  if (named !== undefined) return checked(named.trim());
  // A runner has a new host name for each job, which would leave a few tiny files each time.
  if (/^(?!0$|false$)./i.test(process.env.CI ?? "")) return "ci";
  const host =
    hostname()
      .replace(/\..*|[^\w-]/g, "")
      .slice(0, 50) || "machine";
  // Laptops often have one name, and a server has many users.
  const name = `${host}-${createHash("sha256").update(`${hostname()} ${dataFolder()}`).digest("hex").slice(0, 4)}`;
  // A Mac's host name changes with its network.
  if (keep) writePrivateFile(savedPath(), `${name}\n`);
  return name;
}

const savedName = () => readTextFile(savedPath())?.trim() || undefined;

function checked(name: string): string {
  if (name && Buffer.byteLength(name) <= MAX_BYTES && !/\p{Cc}/u.test(name)) return name;
  throw new ExplainedError(`a machine's name is one line of 1 to ${MAX_BYTES} bytes, such as laptop-12 or ci`);
}
