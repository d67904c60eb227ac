import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { homeFolder } from "../../storage/folders.js";
import { readTextFile } from "../../storage/text-file.js";
import { asFields, type Fields } from "../../transcript/values.js";
import type { Env } from "./adapter.js";

/** The folders that a variable names, with commas between. Nothing if it is not set. */
export function foldersIn(value: string | undefined, env: Env): string[] | undefined {
  if (!value?.trim()) return undefined;
  // A folder's own name may have a comma.
  const names = value.includes(",") && !existsSync(value) ? value.split(",").map((name) => name.trim()) : [value];
  // A shell expands only the first tilde of a list.
  return names.filter(Boolean).map((name) => resolve(name.replace(/^~(?=[/\\]|$)/, () => homeFolder(env))));
}

export const xdgConfig = (env: Env) => env.XDG_CONFIG_HOME || join(homeFolder(env), ".config");

export const xdgData = (env: Env) => env.XDG_DATA_HOME || join(homeFolder(env), ".local", "share");

export const windowsLocalData = (env: Env) => env.LOCALAPPDATA || join(homeFolder(env), "AppData", "Local");

/** Where desktop programs keep their data on Linux, macOS and Windows. */
export function desktopFolders(env: Env): string[] {
  const home = homeFolder(env);
  return [
    xdgConfig(env),
    join(home, "Library", "Application Support"),
    env.APPDATA || join(home, "AppData", "Roaming"),
  ];
}

const EDITORS = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
const EDITOR_SERVERS = [".vscode-server", ".vscode-server-insiders", ".cursor-server"];

/** The `User` folders of VS Code and its forks, on the desktop and as the far end of a remote window. */
export function editorFolders(env: Env): string[] {
  const desktop = desktopFolders(env).flatMap((folder) => EDITORS.map((editor) => join(folder, editor)));
  const remote = EDITOR_SERVERS.map((server) => join(homeFolder(env), server, "data"));
  return [...desktop, ...remote].map((folder) => join(folder, "User"));
}

/** Xcode gives each agent that it runs a home under this. */
export const xcodeAgents = (env: Env) => join(homeFolder(env), "Library", "Developer", "Xcode", "CodingAssistant");

/** The folders that are so many levels down. */
export function foldersBelow(folder: string, levels: number): string[] {
  if (levels === 0) return [folder];
  try {
    const inside = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return inside.flatMap(({ name }) => foldersBelow(join(folder, name), levels - 1));
  } catch {
    return [];
  }
}

/** Sorted. None if the folder cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder).sort() : [];
  } catch {
    return [];
  }
}

/** Nothing if the file is missing or cannot be reached. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A file that cannot be read is for its own program to complain of. */
export function readSettings(path: string, parse: (text: string) => unknown): Fields {
  try {
    return asFields(parse(readTextFile(path) ?? ""));
  } catch {
    return {};
  }
}
