import { decodeText } from "../../storage/encoding.js";

/** As much as git looks at to tell a binary file. */
const SNIFFED_BYTES = 8000;

/** Nothing for a binary file. */
export function linesIn(bytes: Buffer): string[] | undefined {
  if (decodeText(bytes.subarray(0, SNIFFED_BYTES)).includes("\0")) return undefined;
  const lines = decodeText(bytes).split(/\r?\n/);
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

export const UNCOMMITTED = { authored: Number.POSITIVE_INFINITY, committed: Number.POSITIVE_INFINITY };
