import type { Replacement } from "../../transcript/facts.js";
import type { LineBuffer } from "./line-buffer.js";
import { type Hunk, type Line, splitLines, TRUST } from "./lines.js";

const indentOf = (text: string) => /^[ \t]*/.exec(text)?.[0] ?? "";
const isBlank = (text: string) => !/\S/.test(text);

/**
 * Gives hunks back the indentation that was cut off their lines, as many characters off each, be they tabs or spaces.
 * Nothing if neither the file nor the edit shows it.
 */
export function indented(hunks: Hunk[], file: LineBuffer | undefined, replacements: Replacement[]): Hunk[] | undefined {
  const written = linesWritten(replacements);
  const rows = hunks.flatMap(({ start, rows }) => {
    let at = start;
    return rows.map(({ sign, line }) => {
      const real = sign === "+" ? written.get(line.text.trim()) : spelling(file?.at(at++));
      return { line, real, cut: real === undefined ? undefined : cutOff(line.text, real) };
    });
  });
  // A file's first line is not indented.
  const startsFile = hunks[0]?.start === 0 && /^\S/.test(rows[0]?.line.text ?? "");
  const indent = rows.find(({ cut }) => cut !== undefined)?.cut ?? (startsFile ? "" : undefined);
  if (indent === undefined) return undefined;
  if (indent === "") return hunks;
  // A new line of nothing but indentation has become an empty one.
  if (replacements.some((each) => /\n[ \t]+\r?\n/.test(each.new))) return undefined;
  for (const { line, real, cut } of rows) {
    if (!isBlank(line.text)) line.text = (cut?.length === indent.length ? cut : indent) + line.text;
    else if (real && isBlank(real)) line.text = real;
  }
  return hunks;
}

function spelling(line: Line | undefined): string | undefined {
  return line?.trust && line.trust !== TRUST.indentUnsure ? line.text : undefined;
}

/** The new lines by their words, where those tell which line it is. A first line may be only the end of the file's. */
function linesWritten(replacements: Replacement[]): Map<string, string | undefined> {
  const written = new Map<string, string | undefined>();
  for (const each of replacements) {
    splitLines(each.new).forEach((text, at) => {
      const words = text.trim();
      const identifiesLine = words && (at > 0 || each.lines) && (!written.has(words) || written.get(words) === text);
      written.set(words, identifiesLine ? text : undefined);
    });
  }
  return written;
}

function cutOff(logged: string, real: string): string | undefined {
  const [left, all] = [indentOf(logged), indentOf(real)];
  const isSame = !isBlank(logged) && logged.trim() === real.trim() && all.endsWith(left);
  return isSame ? all.slice(0, all.length - left.length) : undefined;
}
