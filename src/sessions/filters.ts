import { resolve } from "node:path";
import { folderKey, projectOf, realFolder } from "./projects.js";

export interface Filters {
  /** A folder, or a part of a folder's path. */
  project?: string;
  /** The rows of sessions that are of that project too, though their folder does not tell. */
  elsewhere?: number[];
  /** An agent's id. */
  agent?: string;
  /** A part of a model's name. */
  model?: string;
  /** `model` is a whole name, as when it was picked from a list. */
  isWholeModel?: boolean;
  /** In milliseconds. `until` is just after the range. */
  since?: number;
  until?: number;
}

export function isInRange(
  time: number,
  { since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY }: Filters,
): boolean {
  return time >= since && time < until;
}

export const namesFolder = (project: string) => /^(\.\.?($|[/\\])|\/)/.test(project);

/** Tells whether a session's project, or the folder that it was started in, is what `--project` asks for. */
export function projectTest(wanted: string): (folder: string) => boolean {
  if (!namesFolder(wanted)) {
    const slashed = (path: string) => path.replaceAll("\\", "/").replace(/\/$/, "").toLowerCase();
    return (folder) => slashed(folder).includes(slashed(wanted));
  }
  const given = wanted.startsWith("/") ? wanted : resolve(wanted);
  const above = [given, realFolder(given)].map(folderKey);
  const project = folderKey(projectOf(given));
  return (folder) => folderKey(folder) === project || above.some((key) => folderKey(folder).startsWith(key));
}
