import { createWriteStream, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { LogSource } from "../../../agents/reading/read-log.js";
import { LogError } from "../../../sources/errors.js";
import { makeTemporaryFolder } from "../../../storage/temporary-folder.js";

/** The index reads only files, so standard input is kept in one for as long as `work` takes. */
export async function withLogFile<T>(source: LogSource, work: (log: string, name: string) => Promise<T>): Promise<T> {
  if (typeof source === "string") return work(resolve(source), resolve(source));
  const scratch = makeTemporaryFolder("input");
  const [path, name] = [join(scratch, "standard-input.jsonl"), "standard input"];
  try {
    await pipeline(process.stdin, createWriteStream(path));
    return await work(path, name);
  } catch (error) {
    throw error instanceof LogError ? new LogError(error.message.replace(path, name)) : error;
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
