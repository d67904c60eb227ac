import { escapeRegex } from "../../text/escape-regex.js";
import type { Exported } from "../exported.js";

/** What can stand before the folder of all homes: a drive as each system spells it, or a usual mount. */
const DISK = [
  /(?:[/\\]{2}[?.][/\\]|\/)?[A-Za-z]:/,
  /(?:\/mnt|\/cygdrive)?\/[A-Za-z]/,
  /\/(?:var|usr|export|nfs|net|mnt|data|local)/,
  /(?:\/System)?\/Volumes\/[^/\n]{1,64}/,
  /[/\\]{2}wsl[^/\\\s]{0,16}[/\\][^/\\\s]{1,64}/,
]
  .map(({ source }) => source)
  .join("|");
/** Anyone's, at the start of a path. */
export const HOME_OF_PATH = new RegExp(
  String.raw`^(?:file:/{0,2})?(?:(?:${DISK})?[/\\](?:Users|home)[/\\][^/\\]+|/root)(?=[/\\]|$)`,
  "i",
);
/** Not within another path, but after an escape or the `a` and `b` of a diff. */
const START = /(?:(?<![\w.~-])|(?<=\\[nrt]|\s[ab]|\s-\w|^-|\n-))/.source;
const SEPARATOR = /(?:\\{0,7}[/\\])/.source;

/** Within a text, it can have spaces only where a separator shows its end. */
const USER = String.raw`[\p{L}\d_](?:[\p{L}\d_.@-]{0,62}[\p{L}\d_])?(?:(?: \p{Lu}\p{L}{0,24}){1,2}(?=[/\\]))?`;
const HOMES_IN_TEXT = [
  String.raw`(?:${DISK})?\\{0,7}/(?:Users|home)\\{0,7}/${USER}`,
  String.raw`(?:[A-Za-z]:${SEPARATOR}[Uu]|\\{1,8}U)sers${SEPARATOR}${USER}`,
  // Agents name their own folders by a project's path, with dashes, in which nothing tells where the user's name ends.
  String.raw`(?<=[/\\])[A-Za-z]?-{1,4}(?:Users|home)-[\w.-]+`,
];
export const ANY_HOME = new RegExp(`${START}(?:${HOMES_IN_TEXT.join("|")})`, "gu");

/** The folders that tell whose home the session ran under. One that was resumed on another machine has several. */
export function foldersOf({ session, blocks }: Exported): string[] {
  const calls = blocks.filter((block) => block.kind === "tool_call");
  const folders = new Set([session.cwd, ...calls.map(({ cwd }) => cwd)]);
  // Gemini's logs name no folder, but the paths in their calls do.
  if (!session.cwd || session.cwdHash) {
    const actions = calls.flatMap((call) => call.actions ?? []);
    const paths = actions.map((action) => (action.type === "shell" ? action.cwd : "path" in action ? action.path : ""));
    folders.add([session.cwd, ...paths].find((path) => path && HOME_OF_PATH.test(path)));
  }
  return [...folders].filter((folder) => folder !== undefined);
}

/** Matches this machine's home folder, and those where the session ran, which its folders tell. */
export function homePattern(home: string | undefined, folders: (string | undefined)[]): RegExp | undefined {
  const homes = new Set([home, ...folders.map((folder = "") => HOME_OF_PATH.exec(folder)?.[0])]);
  const spellings = [...homes].flatMap((path = "") => {
    const parts = path.replace(/[/\\]$/, "").split(/[/\\]/);
    if (parts.length < 2) return [];
    const asPath = `${parts.map(escapeRegex).join(SEPARATOR)}(?![\\w-]|\\.\\w)`;
    // Claude Code names a project's folder by its path, with dashes. `-root` alone is too common.
    return parts.length > 2 ? [asPath, `${path.replace(/[^A-Za-z0-9]/g, "-")}(?!\\w)`] : [asPath];
  });
  return spellings.length > 0 ? new RegExp(`${START}(?:${spellings.join("|")})`, "g") : undefined;
}
