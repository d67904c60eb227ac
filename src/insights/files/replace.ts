import { unifiedDiff } from "../../text/unified-diff.js";
import type { Replacement } from "../../transcript/facts.js";
import { type Line, splitLines, TRUST, type Trust } from "./lines.js";
import type { Version } from "./version.js";

/** Stands for a line that is not known, so that no replacement matches across it. */
const GAP = /^\0(\d+)\0\n$/;

/** The lines after the replacements, or nothing if one of them cannot be placed. Untouched lines stay the same objects. */
export function replaceIn(version: Version, replacements: Replacement[], trust: Trust): Line[] | undefined {
  const { lines } = version;
  if (replacements.some(({ all }) => all) && !version.isWhole) return undefined;
  const plain = (text: string) => (trust === TRUST.exact ? text : text.replaceAll("\r\n", "\n"));
  const before = lines.map((line, at) => (version.isSure(line) ? plain(line.text) : `\0${at}\0\n`));
  let text: string | undefined = before.join("");
  if (replacements[0]?.lines) text = version.isWhole ? replaceLines(text, replacements) : undefined;
  else for (const { old, new: fresh, all } of replacements) text = replaceText(text, plain(old), plain(fresh), all);
  if (text === undefined) return undefined;

  const after = splitLines(text);
  let [start, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) start++;
  while (tail < shorter - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = after.slice(start, after.length - tail);
  if (middle.some((text) => text.includes("\0") && !GAP.test(text))) return undefined;
  const changed = middle.map((text) => lines[Number(GAP.exec(text)?.[1])] ?? { text, trust });
  return [...lines.slice(0, start), ...changed, ...lines.slice(lines.length - tail)];
}

function replaceText(text: string | undefined, old: string, fresh: string, all = false): string | undefined {
  if (!old || !text?.includes(old)) return undefined;
  // Claude Code takes the line end along with a text that it deletes.
  const target = fresh === "" && !old.endsWith("\n") && text.includes(`${old}\n`) ? `${old}\n` : old;
  return all ? text.replaceAll(target, () => fresh) : text.replace(target, () => fresh);
}

/** As Codex does it: in order, less and less strict about spaces, and with a line end after the last line. */
function replaceLines(text: string, replacements: Replacement[]): string | undefined {
  const lines = splitLines(text.replace(/[^\n]$/, "$&\n"));
  const find = (wanted: string[], from: number) => {
    for (const tidy of [String, (line: string) => line.trimEnd(), (line: string) => line.trim()]) {
      for (let at = from; at + wanted.length <= lines.length; at++) {
        if (wanted.every((line, offset) => tidy(line) === tidy(lines[at + offset] ?? ""))) return at;
      }
    }
    return Number.NaN;
  };
  let from = 0;
  for (const { old, new: fresh, lines: { anchor, atEnd } = {} } of replacements) {
    const [removed, added] = [splitLines(old), splitLines(fresh)];
    if (anchor) from = find([`${anchor}\n`], from) + 1;
    const at = old ? find(removed, atEnd ? Math.max(0, lines.length - removed.length) : from) : lines.length;
    if (Number.isNaN(at + from)) return undefined;
    lines.splice(at, removed.length, ...added);
    if (old) from = at + added.length;
  }
  return lines.join("");
}

/** Git finds a hunk by its lines, so any numbers do but 1, which would tie it to the file's start. */
export function unplacedHunks(replacements: Replacement[]): string {
  const hunks = replacements.map((each) => (each.lines ? unifiedDiff(each.old, each.new) : "")).join("");
  return hunks.replace(/^@@ -\d+(,\d+) \+\d+/gm, "@@ -2$1 +2");
}
