import { type Dirent, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { recordingsFolder, runsFolder } from "../storage/folders.js";

export interface LogFile {
  path: string;
  modified: number;
}

/** Where the agents keep their logs, and we ours. */
export function defaultRoots(env: NodeJS.ProcessEnv = process.env): string[] {
  const codex = env.CODEX_HOME || join(homedir(), ".codex");
  return [
    join(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "projects"),
    join(codex, "sessions"),
    join(codex, "archived_sessions"),
    join(env.GEMINI_CLI_HOME || homedir(), ".gemini", "tmp"),
    runsFolder(env),
    recordingsFolder(env),
  ];
}

const LOG_NAME = /\.jsonl?(\.gz|\.zst)?$/;

/** Subagents' logs belong to a session, and the rest are the agents' other files. */
const NOT_A_SESSION = /^agent-.*\.jsonl|\.meta\.json$|^(history\.jsonl|logs\.json|sessions-index\.json|checkpoint.*)$/;
const NO_SESSIONS_INSIDE = new Set(["subagents", "tool-results", "file-history", "node_modules", ".git"]);

/** The files under these folders that may be sessions, newest first. Only their names are looked at. */
export function findLogFiles(roots: readonly string[]): LogFile[] {
  const files: LogFile[] = [];
  // By inode, so that overlapping roots and links give each file once, and a loop of links ends.
  const seen = new Set<string>();

  const visit = (path: string, name: string): void => {
    const stats = attempt(() => statSync(path, { bigint: true }));
    const identity = stats?.ino ? `${stats.dev}:${stats.ino}` : path;
    if (!stats || seen.has(identity)) return;
    seen.add(identity);
    if (stats.isFile() && LOG_NAME.test(name)) files.push({ path, modified: Number(stats.mtimeNs) / 1e6 });
    if (!stats.isDirectory()) return;
    for (const entry of attempt(() => readdirSync(path, { withFileTypes: true })) ?? []) {
      // Gemini CLI keeps subagents' chats in folders under `chats`.
      if (mayHoldSession(entry) && !(name === "chats" && entry.isDirectory()))
        visit(join(path, entry.name), entry.name);
    }
  };
  for (const root of roots) visit(root, root);
  return files.sort((a, b) => b.modified - a.modified || (a.path < b.path ? 1 : -1));
}

function mayHoldSession(entry: Dirent): boolean {
  if (NO_SESSIONS_INSIDE.has(entry.name)) return false;
  return !entry.isFile() || (LOG_NAME.test(entry.name) && !NOT_A_SESSION.test(entry.name));
}

/** A folder that is missing or closed to us holds no sessions. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
