import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Writes a file, and its folders. A list is written as JSON Lines. */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Array.isArray(content) ? jsonl(content) : content);
  return path;
}

/** A new folder in the test's scratch home, with these files in it. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(homedir(), "case-")));
  for (const [name, content] of Object.entries(files)) write(join(folder, name), content);
  return folder;
}

/** The path of a log named `session.jsonl`, with other files beside it. */
export const logFile = (content, others = {}) =>
  join(folderWith({ "session.jsonl": content, ...others }), "session.jsonl");
