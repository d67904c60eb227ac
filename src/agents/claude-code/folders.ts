import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { homeFolder } from "../../storage/folders.js";
import { asNumber } from "../../transcript/values.js";
import type { Env } from "../shared/adapter.js";
import { desktopFolders, foldersBelow, foldersIn, readSettings, xcodeAgents, xdgConfig } from "../shared/folders.js";

const DEFAULT_KEPT_DAYS = 30;

/** Its folder in a project, and by default in the user's home. Our runtime takes its rules from the same files. */
export const CLAUDE_FOLDER = ".claude";
/** The local file first. */
export const PROJECT_SETTINGS = [`${CLAUDE_FOLDER}/settings.local.json`, `${CLAUDE_FOLDER}/settings.json`];

/** The part of a path under which it keeps ordinary checkouts. */
export const WORKTREES = /[\\/]\.claude[\\/]worktrees(?=[\\/].)/g;

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

export const userFolder = (env: Env) => resolve(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), CLAUDE_FOLDER));
export const userSettings = (env: Env) => join(userFolder(env), "settings.json");
export const managedSettings = () =>
  join(MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code", "managed-settings.json");

/** The folders that a user's own Claude Code has used: by the variable, or else the present one and an earlier one. */
function ownHomes(env: Env): string[] {
  return (
    foldersIn(env.CLAUDE_CONFIG_DIR, env) ?? [userFolder(env), ...[join(xdgConfig(env), "claude")].filter(existsSync)]
  );
}

/** With those of the copies that Xcode and the desktop program run, which gives each of its sessions a home. */
export function roots(env: Env): string[] {
  const others = desktopFolders(env)
    .flatMap((folder) => foldersBelow(join(folder, "Claude", "local-agent-mode-sessions"), 3))
    .map((session) => join(session, CLAUDE_FOLDER))
    .concat(join(xcodeAgents(env), "ClaudeAgentConfig"));
  return [...ownHomes(env), ...others.filter(existsSync)].map((home) => join(home, "projects"));
}

export function retention(env: Env) {
  return ownHomes(env).map((home) => ({
    folder: join(home, "projects"),
    days: asNumber(readSettings(join(home, "settings.json"), JSON.parse).cleanupPeriodDays) ?? DEFAULT_KEPT_DAYS,
  }));
}
