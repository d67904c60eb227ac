import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { stemOf } from "../log-files.js";

/** The ends of the agents' own layouts. What comes before is the agent's folder. */
const LAYOUTS =
  /[/\\](projects[/\\][^/\\]+|sessions([/\\]\d+){3}|archived_sessions|tmp[/\\][^/\\]+[/\\]chats)[/\\](?:[^/\\]+[/\\]subagents[/\\].+|[^/\\]+)$/;

export interface Family {
  anchor: string;
  /** These are from the anchor. */
  log: string;
  paths: string[];
}

/** All the files that an agent keeps for one session: its logs, saved outputs and file backups. No link is followed. */
export function familyOf(log: string, subagentLogs: string[], sessionId: string): Family {
  const layout = LAYOUTS.exec(log);
  const anchor = layout
    ? log.slice(0, layout.index) || "/"
    : dirname(log).replace(/[/\\][^/\\]+[/\\]subagents([/\\].*)?$/, "");
  const folder = dirname(log);
  // An id comes from the log, which anyone may have written.
  const names = [basename(stemOf(log)), ...(/^[\w-]+$/.test(sessionId) ? [sessionId] : [])];
  const places = [
    ...subagentLogs.flatMap((path) => [path, `${stemOf(path)}.meta.json`]),
    ...names.flatMap((name) => [
      join(folder, name),
      join(anchor, "file-history", name),
      join(folder, "..", "tool-outputs", `session-${name}`),
    ]),
    join(folder, "..", ".project_root"),
  ];
  const paths = [log, ...places.flatMap(filesAt)]
    .map((path) => relative(anchor, path))
    .filter((path) => !path.startsWith(".."));
  return { anchor, log: relative(anchor, log), paths: [...new Set(paths)] };
}

function filesAt(path: string): string[] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return readdirSync(path).flatMap((name) => filesAt(join(path, name)));
  return stats?.isFile() ? [path] : [];
}
