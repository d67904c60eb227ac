import { basename, dirname, join } from "node:path";
import { homeFolder } from "../../storage/folders.js";
import type { Env, Layout } from "../shared/adapter.js";
import { desktopFolders, foldersBelow, foldersIn, namesIn, statsOf } from "../shared/folders.js";

const TRANSCRIPTS = "agent-transcripts";
const PLACE =
  /^(.*?)(?:[/\\]projects[/\\]([^/\\]+))?[/\\]agent-transcripts[/\\](?:([^/\\]+)[/\\](subagents[/\\])?)?([^/\\]+)\.(?:jsonl|txt)(?:\.gz|\.zst)?$/;
const INSIDE = /[/\\]agent-transcripts(?:[/\\]([^/\\]+)([/\\]subagents)?)?$/;

export function roots(env: Env): string[] {
  // In a folder of any other name, the layout could not keep the search away from MCP logins.
  const chosen = foldersIn(env.CURSOR_DATA_DIR, env)?.flatMap((folder) => foldersBelow(join(folder, "projects"), 1));
  return [
    join(homeFolder(env), ".cursor", "projects"),
    ...(chosen ?? []).map((project) => join(project, TRANSCRIPTS)),
    ...desktopFolders(env).map((folder) => join(folder, "Cursor", "User", "globalStorage", "state.vscdb")),
  ];
}

export interface Place {
  home: string;
  /** The project's path, with dashes for all but its letters and digits. */
  slug?: string;
  sessionId: string;
  /** The file's name without its extensions. */
  name: string;
  isSubagent: boolean;
}

/** What the path of a transcript tells, if it lies where Cursor put it. */
export function placeOf(log: string): Place | undefined {
  const [, home, slug, folder, subagents, name] = (log.includes(TRANSCRIPTS) && PLACE.exec(log)) || [];
  if (home === undefined || !name) return undefined;
  return {
    home: home || "/",
    slug,
    sessionId: subagents && folder ? folder : name,
    name,
    isSubagent: Boolean(subagents),
  };
}

/** Cursor changed the format and the place of transcripts, and left the old files. The largest has the most. */
function fullestOf(transcripts: string, id: string): string | undefined {
  let fullest: { path: string; size: number } | undefined;
  for (const name of [join(id, `${id}.jsonl`), `${id}.jsonl`, join(id, `${id}.txt`), `${id}.txt`]) {
    const path = join(transcripts, name);
    const size = statsOf(path)?.size ?? -1;
    if (size > (fullest?.size ?? -1)) fullest = { path, size };
  }
  return fullest?.path;
}

/** Subagents' folders, and the transcripts that no other of the same session outdoes. */
function wantedAmong(folder: string, transcripts: string): RegExp {
  const outdone = namesIn(folder).filter((name) => {
    const id = /^([\w-]+)\.(jsonl|txt)$/.exec(name)?.[1];
    return id && (fullestOf(transcripts, id) ?? join(folder, name)) !== join(folder, name);
  });
  return new RegExp(`^(?!(${outdone.join("|")})$)[^.]+(\\.jsonl|\\.txt)?$`);
}

function subagentsBeside(log: string): string[] {
  const place = placeOf(log);
  if (!place || place.isSubagent) return [];
  const folder = dirname(log);
  return [join(folder, basename(folder) === TRANSCRIPTS ? place.name : "", "subagents")];
}

export const layout: Layout = {
  wantedIn(folder) {
    const inside = folder.includes(TRANSCRIPTS) && INSIDE.exec(folder);
    if (inside) return inside[2] ? /\.(jsonl|txt)$/ : wantedAmong(folder, inside[1] ? dirname(folder) : folder);
    if (!folder.includes(".cursor")) return undefined;
    // Beside the transcripts lie settings, the logins of MCP servers, and saved outputs.
    if (/[/\\]\.cursor[/\\]projects[/\\][^/\\]+$/.test(folder)) return /^agent-transcripts$/;
    return basename(folder) === ".cursor" ? /^(projects|agent-transcripts)$|\.jsonl$/ : undefined;
  },

  idOf: (log) => placeOf(log)?.name,

  parentOf(log) {
    const { isSubagent, sessionId = "" } = placeOf(log) ?? {};
    if (!isSubagent) return undefined;
    const parent = fullestOf(join(log, "..", "..", ".."), sessionId);
    return { folder: dirname(parent ?? dirname(log)), sessionId };
  },

  subagentsOf: subagentsBeside,
  filesWith: subagentsBeside,
  homeOf: (log) => placeOf(log)?.home,
};
