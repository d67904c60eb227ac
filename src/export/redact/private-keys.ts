import type { Finding } from "./finding.js";

const ARMOUR = /-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY/g;
/** An escaped newline is no part of the line after it, nor is a diff's `+`. */
const BASE64 = /\\[nrt]\+?|^\+|((?:[A-Za-z0-9+/=]|\\\/)+)/gm;
const MIN_LINE = 32;
/** Room for headers such as `DEK-Info`, line numbers, or the quotes of code. */
const MAX_GAP = 200;
const MAX_KEY = 32_768;

/** The lines of PEM keys, also of one whose end is cut off. Each goes by itself, so that a diff keeps its shape. */
export function findPrivateKeys(text: string): Finding[] {
  const armours = [...text.matchAll(ARMOUR)];
  return armours.flatMap(({ 0: armour, 1: edge, index }, position) => {
    if (edge === "END") return [];
    const next = armours[position + 1];
    const offset = index + armour.length;
    const body = text.slice(offset, Math.min(next?.index ?? text.length, offset + MAX_KEY));
    const lines: Finding[] = [];
    let lastEnd = 0;
    for (const { 1: line, index: start } of body.matchAll(BASE64)) {
      if (start - lastEnd > MAX_GAP) break;
      if (!line) continue;
      const isLast = next?.[1] === "END" && lines.length > 0 && body.length - start < MAX_GAP && /\D/.test(line);
      if (line.length < MIN_LINE && !isLast) continue;
      lastEnd = start + line.length;
      lines.push({ kind: "private-key", start: offset + start, end: offset + lastEnd, continues: lines.length > 0 });
    }
    return lines;
  });
}
