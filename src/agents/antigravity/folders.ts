import { join } from "node:path";
import { homeFolder } from "../../storage/folders.js";
import type { Env, Layout } from "../shared/adapter.js";
import { statsOf } from "../shared/folders.js";

export const LOGS = [".system_generated", "logs"];
/** The first has long texts whole, and the others cut them. */
const LOG_NAMES = ["transcript_full.jsonl", "transcript.jsonl", "overview.txt"];

const PLACE = /^(.*)[/\\]brain[/\\]([^/\\]+)[/\\]\.system_generated[/\\]logs[/\\][^/\\]+$/;
const HOME = /[/\\]antigravity(?:-cli|-ide)?(?:[/\\]brain([/\\][^/\\]+)?)?$/;

export const roots = (env: Env) =>
  ["antigravity", "antigravity-cli", "antigravity-ide"].map((name) => join(homeFolder(env), ".gemini", name, "brain"));

export function placeOf(log: string): { home: string; id: string } | undefined {
  const [, home, id] = (log.includes(".system_generated") && PLACE.exec(log)) || [];
  return id ? { home: home || "/", id } : undefined;
}

/** The logs of a conversation have the same steps, unless one was begun late or cut short. */
export function fullestIn(folder: string): string | undefined {
  const sizes = LOG_NAMES.map(
    (name) => (statsOf(join(folder, name)) ?? statsOf(join(folder, `${name}.gz`)))?.size ?? -1,
  );
  const largest = Math.max(...sizes);
  return largest < 0 ? undefined : LOG_NAMES[sizes.indexOf(largest)];
}

export const layout: Layout = {
  // Beside the logs lie logins, and whatever files the agent made.
  wantedIn(folder) {
    if (folder.endsWith(".system_generated")) return /^logs$/;
    if (folder.endsWith("logs") && /\.system_generated[/\\]logs$/.test(folder))
      return new RegExp(`^(${fullestIn(folder) ?? LOG_NAMES.join("|")})$`);
    const [path, conversation] = (folder.includes("antigravity") && HOME.exec(folder)) || [];
    if (conversation) return /^\.system_generated$/;
    return path && !path.endsWith("brain") && folder.endsWith(`.gemini${path}`) ? /^brain$/ : undefined;
  },
  idOf: (log) => placeOf(log)?.id,
  homeOf: (log) => placeOf(log)?.home,
};
