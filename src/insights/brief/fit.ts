import { sumBy } from "../../text/groups.js";

// Shares a number of bytes among sections, and among the entries of each.

export interface Entry {
  /** Our own words. They are never cut. */
  label: string;
  /** Each is from the log, and is cut by itself. */
  texts: string[];
  /** Those with the highest stay where not all fit. */
  rank: number;
}

export interface Section {
  title: string;
  entries: Entry[];
  /** How many there were besides. */
  omitted?: number;
  /** Its share of the room, where sections must share. */
  weight: number;
  /** An entry is left out sooner than have a text cut below this many bytes. */
  least: number;
  /** No text needs more bytes than this. */
  most?: number;
  /** By default it is a list. `prose` keeps a text's lines, each as a quotation, and `run-on` has all on one line. */
  form?: "prose" | "run-on";
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const GAP = " […] ";
const HEAD_SHARE = 0.7;
/** A cut moves this far to fall between words. */
const WORD_LENGTH = 24;

export const sizeOf = (text: string) => encoder.encode(text).length;

/** Keeps both ends, since a request often follows what was pasted, and a reply ends with what is left to do. */
export function cutMiddle(text: string, bytes: number): string {
  if (text.length <= bytes && sizeOf(text) <= bytes) return text;
  const room = Math.max(0, bytes - sizeOf(GAP));
  const headBytes = Math.ceil(room * HEAD_SHARE);
  const tailBytes = room - headBytes;
  const head = decoder.decode(encoder.encode(text.slice(0, headBytes)).subarray(0, headBytes)).replace(/\ufffd+$/, "");
  const end = encoder.encode(text.slice(text.length - tailBytes));
  const tail = decoder.decode(end.subarray(end.length - tailBytes)).replace(/^\ufffd+/, "");
  const lastGap = head.slice(-WORD_LENGTH).search(/\s\S*$/);
  const firstGap = tail.slice(0, WORD_LENGTH).search(/\s/);
  const headEnd = lastGap < 0 ? head.length : Math.max(0, head.length - WORD_LENGTH) + lastGap;
  return head.slice(0, headEnd) + GAP + tail.slice(firstGap + 1);
}

/** The sections in their order, in no more than `bytes`. What one does not need goes to the others. */
export function fitSections(sections: Section[], bytes: number): string {
  const filled = sections.filter(({ entries }) => entries.length > 0);
  const needs = new Map(
    filled.map((section) => [section, sizeOf(draw(section, section.entries, section.most ?? bytes))]),
  );
  const neediness = (section: Section) => (needs.get(section) ?? 0) / section.weight;
  const drawn = new Map<Section, string>();
  let [room, weights] = [bytes, sumBy(filled, ({ weight }) => weight)];
  for (const section of filled.toSorted((a, b) => neediness(a) - neediness(b))) {
    const text = fitSection(section, Math.floor((room * section.weight) / weights));
    drawn.set(section, text);
    room -= sizeOf(text);
    weights -= section.weight;
  }
  return filled.map((section) => drawn.get(section)).join("");
}

function fitSection(section: Section, bytes: number): string {
  const ranked = section.entries.toSorted((a, b) => b.rank - a.rank);
  const drawBest = (count: number, each: number) => {
    const best = new Set(ranked.slice(0, count));
    return draw(
      section,
      section.entries.filter((entry) => best.has(entry)),
      each,
    );
  };
  const fits = (count: number, each: number) => sizeOf(drawBest(count, each)) <= bytes;
  const count = Math.max(
    1,
    largest(ranked.length, (count) => fits(count, section.least)),
  );
  const each = largest(section.most ?? bytes, (each) => fits(count, each));
  return each < 2 * WORD_LENGTH ? "" : drawBest(count, each);
}

/** The largest number up to `most` that holds, or 0. */
function largest(most: number, holds: (number: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (holds(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

function draw({ title, entries, omitted = 0, form }: Section, shown: Entry[], each: number): string {
  const lines = shown.map(({ label, texts }) => {
    const cut = texts.map((text) => inert(cutMiddle(text, each)));
    if (form === "run-on") return cut.join(" ");
    if (form === "prose") return `> ${cut.join("\n").replaceAll("\n", "\n> ")}`;
    return `- ${label && `${label} `}${cut.join("\n  > ")}`;
  });
  const more = entries.length - shown.length + omitted;
  return `\n## ${title}${more > 0 ? ` (${more} more left out)` : ""}\n${form === "run-on" ? `> ${lines.join(", ")}` : lines.join("\n")}\n`;
}

/**
 * Agents put in the contents of any file that a prompt mentions with an `@`. A backslash stops most, though some take two
 * for none. Others mind no backslash, and look for the start of a path, so a space goes before that.
 */
export const inert = (text: string) => text.replace(/(?<!\\)\\*@/g, "\\@").replace(/@(?="?(?:~|\.{0,2})\/)/g, "@ ");
