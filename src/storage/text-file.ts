import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { fromWindows1252 } from "../text/windows-1252.js";

const MAX_BYTES = 16 * 2 ** 20;

/** A file that a person wrote, in whichever encoding their editor chose. Nothing if there is no such file. */
export function readTextFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > MAX_BYTES) throw new Error("it is over 16 MB");
    return decodeTextFile(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Nearly all text starts with an ASCII character, so a zero byte tells UTF-16 even without a byte-order mark. */
export function decodeTextFile(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder("utf-16be").decode(bytes);
  if ((first === 0xff && second === 0xfe) || second === 0) return new TextDecoder("utf-16le").decode(bytes);
  return isUtf8(bytes) ? new TextDecoder().decode(bytes) : fromWindows1252(bytes.toString("latin1"));
}
