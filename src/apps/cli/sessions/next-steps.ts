// Commands for the user to paste. All that comes from a log is quoted.

import { agentOf } from "../../../agents/registry.js";
import { isCheckpoint } from "../../../sessions/checkpoints.js";
import type { Hit } from "../../../sessions/search/search.js";
import type { Session } from "../../../sessions/session.js";
import { shellQuote } from "../../../text/shell-quote.js";
import { splitPluginFlags } from "../plugins.js";
import { example } from "../session-source.js";

/** Double quotes are all that cmd and PowerShell share, and neither keeps these characters inert in them. */
const windowsQuote = (word: string) => `"${word.replace(/["“”„%!$`]/g, "?")}"`;
export const quote = process.platform === "win32" ? windowsQuote : shellQuote;

/** By its id where that is enough to find it, and else by its path. */
export function viewCommand(
  { shortId, path }: Session,
  { viewPath, blockId }: Pick<Hit, "viewPath" | "blockId">,
  roots: string[] | undefined,
): string {
  if (example.isOn) return `toolreel view ${shortId} --at ${quote(blockId)} --example`;
  const isFoundById = !roots && viewPath === path && /^\w[\w~-]*$/.test(shortId);
  const plugins = splitPluginFlags(process.argv.slice(2)).modules.map((name) => ` --plugin ${quote(name)}`);
  return `toolreel view ${quote(isFoundById ? shortId : viewPath)} --at ${quote(blockId)}${plugins.join("")}`;
}

/** For a shell, with a change of folder where it is needed. */
export function commandLine(words: string[], cwd: string | undefined): string {
  const isElsewhere = cwd && cwd !== process.cwd() && /^(\/|\w:)/.test(cwd);
  const command = words.map((word) => (/^[\w-]+$/.test(word) ? word : quote(word))).join(" ");
  return `${isElsewhere ? `cd ${quote(cwd)} && ` : ""}${command}`;
}

/** Nothing for a session that its agent can no longer find. */
export function resumeCommand({ agent, id, path, cwd, isOrphan, inArchiveOnly }: Session): string | undefined {
  const words = agentOf(agent)?.resume?.(id);
  if (!words || example.isOn || isOrphan || inArchiveOnly || isCheckpoint(path) || !/^\w[\w-]*$/.test(id))
    return undefined;
  return commandLine(words, cwd);
}
