import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { managedSettings, userFolder } from "../../agents/claude-code/folders.js";
import { PolicyError } from "./errors.js";
import { readSettings, type Settings } from "./settings-file.js";

const MAC_PROFILE = "/Library/Managed Preferences/com.anthropic.claudecode.plist";

export interface Managed {
  /** In order of precedence. */
  files: Settings[];
  /** Where they are, or would be. */
  paths: string[];
  warnings: string[];
}

/** The managed file, under the drop-in files beside it, of which the last by name wins. */
export function readManaged(env: NodeJS.ProcessEnv): Managed {
  const main = resolve(env.TOOLREEL_MANAGED_SETTINGS || managedSettings());
  const folder = join(dirname(main), "managed-settings.d");
  const all = [main, ...dropIns(folder)].reverse();
  const unread = [
    join(userFolder(env), "remote-settings.json"),
    ...(env.TOOLREEL_MANAGED_SETTINGS ? [] : [MAC_PROFILE]),
  ];
  return {
    files: all.flatMap((path) => readSettings(path, true) ?? []),
    paths: [main, folder],
    warnings: unread.filter(existsSync).map((path) => `${path}: any managed settings from there are NOT applied`),
  };
}

function dropIns(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => name.endsWith(".json") && !name.startsWith("."));
    return names.sort().map((name) => join(folder, name));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return [];
    throw new PolicyError(`${folder} cannot be read: ${message}. It might hold a deny rule.`);
  }
}
