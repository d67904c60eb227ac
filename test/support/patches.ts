import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { environment } from "./cli.js";
import { folderWith } from "./files.js";

/** Every file under a folder, with its bytes as Latin-1. */
export function treeOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "latin1")]));
}

/** The tree that real git makes of these files and this patch. */
export function applied(files, patch) {
  const cwd = folderWith(files);
  if (patch) execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd, input: patch, env: environment() });
  return treeOf(cwd);
}
