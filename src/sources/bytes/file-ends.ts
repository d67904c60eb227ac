import { closeSync, openSync, readSync } from "node:fs";
import { NEWLINE } from "./ascii.js";

const FIRST_LINE_BYTES = [2 ** 13, 2 ** 18];

/** A file's first line, and the whole lines in its last bytes. Nothing if the first line is very long, or the two meet. */
export function readEnds(file: string, size: number, lastBytes: number): Buffer | undefined {
  const descriptor = openSync(file, "r");
  const read = (start: number, length: number) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
  };
  try {
    for (const length of FIRST_LINE_BYTES) {
      const start = read(0, length);
      const lineLength = start.indexOf(NEWLINE) + 1;
      if (lineLength === 0) continue;
      if (lineLength + lastBytes >= size) break;
      const end = read(size - lastBytes, lastBytes);
      return Buffer.concat([start.subarray(0, lineLength), end.subarray(end.indexOf(NEWLINE) + 1 || end.length)]);
    }
    return undefined;
  } finally {
    closeSync(descriptor);
  }
}
