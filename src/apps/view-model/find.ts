import type { Paragraph } from "../../render/paragraph.js";
import { escapeRegex } from "../../text/escape-regex.js";
import { sanitize } from "../../text/sanitize.js";
import type { Block } from "../../transcript/blocks.js";
import { drawnOf, textOf } from "./drawn.js";
import { parseMarkdown, plainText } from "./markdown.js";

/** Words that stand within this many characters are in one snippet. */
const NEAR = 120;
const MAX_COMPARED = 500;
const EXCERPT_MARGIN = 200;

/** A typed text, in any case. A space stands for any white space, since lines wrap anywhere. */
export function patternOf(text: string): RegExp {
  return new RegExp(
    escapeRegex(text)
      .replace(/(?<=\S)\s+(?=\S)/g, "\\s+")
      .replace(/\s/g, "\\s"),
    "gi",
  );
}

/** Any of the pieces that a hit highlights, one on each line. The index takes no notice of markup, so nor does this. */
export function patternOfHit(pieces: string): RegExp | undefined {
  const sources = pieces
    .split("\n")
    .filter((piece) => piece.trim())
    .sort((a, b) => b.length - a.length)
    .map((piece) => piece.match(/[\p{L}\p{N}\p{M}]+/gu)?.join("[^\\p{L}\\p{N}]{0,200}?") ?? escapeRegex(piece));
  return sources.length > 0 ? new RegExp(sources.join("|"), "giu") : undefined;
}

/** `mayMatch` spares the parsing of Markdown that is of no interest. */
function drawnText(paragraphs: Paragraph[], mayMatch: (source: string) => boolean = () => true): string {
  const lines = paragraphs.map((paragraph) => {
    const text = sanitize(textOf(paragraph));
    const drawn = paragraph.syntax !== "markdown" ? text : mayMatch(text) ? plainText(parseMarkdown(text)) : "";
    return (paragraph.marker?.text ?? "") + drawn;
  });
  return `\n${lines.join("\n")}\n`;
}

/** Counts how many times the page draws this text in a block, once the block is open. */
export function counterOf(text: string): (block: Block) => number {
  const pattern = patternOf(text);
  const [longest = ""] = text.match(/[\p{L}\p{N}]+/gu)?.sort((a, b) => b.length - a.length) ?? [];
  // Entities and images are drawn with other letters than they are written in.
  const sign = new RegExp(`${longest}|&#?\\w+;|!\\[`, "i");
  const mayMatch = (source: string) =>
    sign.test(source.replace(/[*_`~\\]|\[(?<!!\[)|\](?:\([^()\s]*\))?/g, "")) || sign.test(source);
  return (block) => drawnOf(block).reduce((count, part) => count + countIn(drawnText(part, mayMatch), pattern), 0);
}

export function countIn(text: string, pattern: RegExp): number {
  let count = 0;
  for (const _ of text.matchAll(pattern)) count++;
  return count;
}

export const drawnTextsOf = (block: Block) => drawnOf(block).map((part) => drawnText(part));

/** Which match a hit's snippet is of: the first with most of the words near it, at the start of a word if any is. */
export function bestMatch(text: string, pattern: RegExp): number | undefined {
  const matches: RegExpExecArray[] = [];
  for (const match of text.matchAll(pattern)) if (matches.push(match) === MAX_COMPARED) break;
  const worths = matches.map(({ index: start }) => {
    const near = matches.filter(({ index }) => index >= start && index < start + NEAR);
    const isInWord = /[a-zA-Z\d][a-z\d]/.test(text.slice(Math.max(0, start - 1), start + 1));
    return new Set(near.map(([found]) => found.toLowerCase())).size - (isInWord ? 0.5 : 0);
  });
  return matches.length > 0 ? worths.indexOf(Math.max(...worths)) : undefined;
}

/** The index also has what is never drawn, such as a link's address. This is the text around a match in that. */
export function undrawnMatch(block: Block, pattern: RegExp): string | undefined {
  if (drawnTextsOf(block).some((text) => text.search(pattern) >= 0)) return undefined;
  const todo: unknown[] = [block];
  for (const value of todo) {
    if (typeof value === "object" && value) for (const inner of Object.values(value)) todo.push(inner);
    const text = typeof value === "string" || typeof value === "number" ? sanitize(`${value}`) : "";
    const at = text.search(pattern);
    if (at < 0) continue;
    const [from, to] = [Math.max(0, at - EXCERPT_MARGIN), at + 2 * EXCERPT_MARGIN];
    return `${from > 0 ? "…" : ""}${text.slice(from, to)}${to < text.length ? "…" : ""}`;
  }
  return undefined;
}
