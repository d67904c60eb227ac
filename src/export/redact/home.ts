import { escapeRegex } from "../../text/escape-regex.js";
import type { Exported } from "../exported.js";

const USUAL_HOME = /^(?:(?:[A-Za-z]:)?[/\\](?:Users|home)[/\\][^/\\]{1,64}|\/root(?=\/|$))/;
/** Not within another path, but after an escape or the `a` and `b` of a diff. */
const START = /(?:(?<![\w.~-])|(?<=\\[nrt]|\s[ab]|\s-\w|^-|\n-))/.source;
const SEPARATOR = /(?:\\{0,7}[/\\])/.source;

/** A folder of the session. Gemini's logs name none, but the paths in their calls do. */
export function folderOf({ session, blocks }: Exported): string | undefined {
  if (session.cwd && !session.cwdHash) return session.cwd;
  const actions = blocks.flatMap((block) => (block.kind === "tool_call" && block.actions) || []);
  const paths = actions.map((action) => (action.type === "shell" ? action.cwd : "path" in action ? action.path : ""));
  return [session.cwd, ...paths].find((path) => path && USUAL_HOME.test(path));
}

/** Matches this machine's home folder, and that of the one where the session ran, which its folder tells. */
export function homePattern(home: string | undefined, cwd: string | undefined): RegExp | undefined {
  const spellings = [home, USUAL_HOME.exec(cwd ?? "")?.[0]].flatMap((path = "") => {
    const parts = path.replace(/[/\\]$/, "").split(/[/\\]/);
    if (parts.length < 2) return [];
    const asPath = `${parts.map(escapeRegex).join(SEPARATOR)}(?![\\w-]|\\.\\w)`;
    // Claude Code names a project's folder by its path, with dashes. `-root` alone is too common.
    return parts.length > 2 ? [asPath, `${path.replace(/[^A-Za-z0-9]/g, "-")}(?!\\w)`] : [asPath];
  });
  return spellings.length > 0 ? new RegExp(`${START}(?:${spellings.join("|")})`, "g") : undefined;
}
