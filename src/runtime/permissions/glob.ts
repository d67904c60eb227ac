// Wildcard patterns for one name or one command: `*`, `?`, `[a-z]`, and a backslash before a literal character.
import { escapeRegex } from "../../text/escape-regex.js";

const TOKEN = /\\.|\[[!^]?(?:\]|(?!\]))(?:\[:[a-z]+:\]|\\.|[^\]\\])*\]|./gsu;
const NAMED_CLASSES: Record<string, string> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \\t",
  cntrl: "\\x00-\\x1f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`\\{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9a-fA-F",
};

const tokensOf = (glob: string): string[] => glob.match(TOKEN) ?? [];
const isClass = (token: string) => token.length > 2 && token.startsWith("[");
const isWild = (token: string) => token === "*" || token === "?" || isClass(token);

export const escapeGlob = (text: string): string => text.replace(/[\\*?[\]]/g, "\\$&");
export const unescapeGlob = (glob: string): string => glob.replace(/\\(.)/gs, "$1");
export const hasWildcard = (glob: string): boolean => /[*?[]/.test(glob) && tokensOf(glob).some(isWild);

/** Throws a SyntaxError for a class that makes no sense, such as `[z-a]`. */
export function globToRegExp(glob: string, ignoreCase: boolean): RegExp {
  const source = tokensOf(glob)
    .filter((token, index, tokens) => token !== "*" || tokens[index - 1] !== "*")
    .map((token) => {
      if (token === "*") return ".*";
      if (token === "?") return ".";
      return isClass(token) ? classToRegExp(token) : escapeRegex(unescapeGlob(token));
    });
  return new RegExp(`^${source.join("")}$`, ignoreCase ? "isu" : "su");
}

function classToRegExp(token: string): string {
  const isNegated = token[1] === "!" || token[1] === "^";
  const members = token.slice(isNegated ? 2 : 1, -1).replace(/\[:([a-z]+):\]|\\(.)|[[\]^]/gs, (all, name, escaped) => {
    if (name) return NAMED_CLASSES[name] ?? "";
    return escaped === "-" ? "\\-" : escapeRegex(escaped ?? all);
  });
  return `[${isNegated ? "^" : ""}${members}]`;
}

/** Whether some text could match both. A class counts as any character, so a doubt is a yes. */
export function globsOverlap(first: string, second: string): boolean {
  const left = tokensOf(first);
  const right = tokensOf(second);
  // reached[j]: some text takes `left` to the current token and `right` to its token j.
  let reached = new Uint8Array(right.length + 1);
  reached[0] = 1;
  for (let i = 0; ; i++) {
    const next = new Uint8Array(right.length + 1);
    const a = left[i];
    for (let j = 0; j <= right.length; j++) {
      if (!reached[j]) continue;
      const b = right[j];
      if (a === "*" || b === "*") {
        next[j] = 1;
        if (b !== undefined) reached[j + 1] = 1;
      } else if (a !== undefined && b !== undefined && (isWild(a) || isWild(b) || a.at(-1) === b.at(-1))) {
        next[j + 1] = 1;
      }
    }
    if (a === undefined) return reached[right.length] === 1;
    if (!next.includes(1)) return false;
    reached = next;
  }
}

/** Whether a shell could expand its glob to a name that the pattern matches. Its wildcards skip a leading dot. */
export function mayExpandTo(shellGlob: string, pattern: string): boolean {
  if (pattern.startsWith(".") && /^[*?]/.test(shellGlob)) return false;
  return globsOverlap(shellGlob.toLowerCase(), pattern.toLowerCase());
}
