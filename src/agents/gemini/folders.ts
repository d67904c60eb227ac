import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Companions } from "../../sources/companions.js";
import { homeFolder } from "../../storage/folders.js";
import { asFields, asText } from "../../transcript/values.js";
import type { Env, Layout } from "../shared/adapter.js";
import { foldersIn, namesIn, readSettings } from "../shared/folders.js";
import { segmentOf } from "./chat-files.js";

const PROJECT_ROOT = ".project_root";
const IN_CHATS = /[/\\]tmp[/\\][^/\\]+[/\\]chats[/\\][^/\\]+$/;
/** A subagent's chat is in a folder that is named for the session. */
const IN_SESSION_FOLDER = /^(.*[/\\]chats)[/\\]([\da-f-]{36})[/\\][^/\\]+$/;

const DEFAULT_KEPT_DAYS = 30;
const DAYS_IN: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };
const COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;

/** Gemini CLI logs only a hash of its folder. Newer versions name it in a file above their chats. */
export function folderNamedAbove(chats: string): string | undefined {
  return new Companions(chats).readText([PROJECT_ROOT])?.trim() || undefined;
}

const homes = (env: Env) =>
  (foldersIn(env.GEMINI_CLI_HOME, env) ?? [homeFolder(env)]).map((home) => join(home, ".gemini"));

/** Under the macOS sandbox it writes to the cache folder. */
export function roots(env: Env): string[] {
  const sandboxed = homes(env).map((home) => join(home, "..", ".cache", ".gemini"));
  return [...homes(env), ...sandboxed.filter(existsSync)].map((home) => join(home, "tmp"));
}

export function retention(env: Env) {
  return homes(env).flatMap((home) => {
    // Its settings may have comments.
    const settings = readSettings(join(home, "settings.json"), (text) => JSON.parse(text.replace(COMMENT, "$1")));
    const { enabled, maxAge } = asFields(asFields(settings.general).sessionRetention);
    const [, count = DEFAULT_KEPT_DAYS, unit = "d"] = /^(\d+)([hdwm])$/.exec(asText(maxAge) ?? "") ?? [];
    const days = Number(count) * (DAYS_IN[unit] ?? 1);
    const folders = [join(home, "tmp"), join(home, "..", ".cache", ".gemini", "tmp")];
    return enabled === false ? [] : folders.map((folder) => ({ folder, days }));
  });
}

export const layout: Layout = {
  otherFiles: /^(logs\.json|checkpoint.*)$/,
  otherFolders: ["tool-outputs"],

  parentOf(log) {
    const [, folder, sessionId] = (log.includes("chats") && IN_SESSION_FOLDER.exec(log)) || [];
    return folder ? { folder, sessionId } : undefined;
  },

  segmentOf,
  subagentsOf: (log, sessionId) => [...(sessionId ? [join(dirname(log), sessionId)] : []), ...namesakesOf(log)],
  homeOf: (log) => (IN_CHATS.test(log) ? log.replace(IN_CHATS, "") || "/" : undefined),

  filesWith: (log, sessionId) => [
    join(log, "..", "..", PROJECT_ROOT),
    ...(sessionId ? [join(log, "..", sessionId), join(log, "..", "..", "tool-outputs", `session-${sessionId}`)] : []),
  ],
};

/** The chats, and the folder of subagents, whose names have the same start of a session's id. */
function namesakesOf(log: string): string[] {
  const session = segmentOf(log)?.session;
  return (session ? namesIn(dirname(log)) : [])
    .filter((name) => segmentOf(name)?.session === session || name.startsWith(`${session}-`))
    .map((name) => join(dirname(log), name));
}
