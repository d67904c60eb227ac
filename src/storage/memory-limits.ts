// V8 aborts the process when its heap is full, and nothing can catch that. So input that is held whole is refused first.
import { getHeapStatistics } from "node:v8";
import { formatCount } from "../text/format.js";

const HEAP_BYTES = getHeapStatistics().heap_size_limit;
/** Text takes up to two bytes a character, and is copied as it is parsed, changed and written. */
const HEAP_PER_BYTE = 16;
const HEAP_PER_ITEM = 512;

/** The most lines, matches or JSON values to hold at once. Each costs far more memory than its text. */
export const MAX_ITEMS = Math.floor(HEAP_BYTES / HEAP_PER_ITEM / 1000) * 1000;

export interface SizeLimit {
  bytes: number;
  /** For a message, after "is over". */
  text: string;
}

/** That many megabytes, or fewer where the heap is small. */
export function sizeLimit(megabytes: number, heapPerByte = HEAP_PER_BYTE): SizeLimit {
  const affordable = 2 ** Math.floor(Math.log2(HEAP_BYTES / heapPerByte / 2 ** 20));
  return affordable < megabytes
    ? { bytes: affordable * 2 ** 20, text: `${affordable} MB (the limit for Node's --max-old-space-size)` }
    : { bytes: megabytes * 2 ** 20, text: `${megabytes} MB` };
}

export const TOO_MANY_VALUES = `has over ${formatCount(MAX_ITEMS)} JSON values`;

/** Counts without parsing. */
export function hasTooManyValues(json: string): boolean {
  if (json.length <= MAX_ITEMS) return false;
  let count = 0;
  let inString = false;
  for (let at = 0; at < json.length && count <= MAX_ITEMS; at++) {
    const character = json[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === "," || character === "[" || character === "{")) count++;
  }
  return count > MAX_ITEMS;
}
