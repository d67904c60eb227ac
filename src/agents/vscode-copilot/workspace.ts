import { basename } from "node:path";
import type { Companions } from "../../sources/companions.js";
import { asText } from "../../transcript/values.js";
import { pathOfUri } from "../shared/file-uri.js";
import { readFields } from "../shared/json-file.js";
import { WORKSPACE_FILE } from "./folders.js";

const LEVELS_BELOW_WORKSPACE = new Map([
  ["chatSessions", 1],
  ["transcripts", 2],
]);

/** The folder that the window had open. For a window with several, that of the file which lists them. */
export function projectBeside(companions: Companions | undefined): string | undefined {
  const levels = companions && LEVELS_BELOW_WORKSPACE.get(basename(companions.folder));
  if (!levels) return undefined;
  const { folder, workspace } = readFields(companions.above(levels), [WORKSPACE_FILE]);
  return pathOfUri(folder ?? /^(.*)\/[^/]*\.code-workspace$/.exec(asText(workspace) ?? "")?.[1]);
}
