import { closeSync, openSync, readSync } from "node:fs";
import { decodeExactly, encodeText, encodingOf, markedUtf16Of } from "../../../storage/encoding.js";
import { isBinary } from "./inspect.js";

const BOM = "\ufeff";

/**
 * A whole new text, with the byte-order mark, encoding and line ends of the file that it replaces. Read hides all three,
 * so the model cannot repeat them. The remark is for what it might not expect.
 */
export function inFormOf(old: Buffer, content: string): { bytes: Buffer; remark?: string } {
  if (isBinary(old)) return { bytes: Buffer.from(content) };
  const encoding = encodingOf(old);
  const oldText = decodeExactly(old, encoding);
  // A text with any CRLF of its own has chosen its line ends.
  const needsCrlf = content.includes("\n") && !content.includes("\r\n") && isMostlyCrlf(oldText);
  const mark = oldText.startsWith(BOM) && !content.startsWith(BOM) ? BOM : "";
  const text = mark + (needsCrlf ? content.replaceAll("\n", "\r\n") : content).toWellFormed();
  try {
    return { bytes: encodeText(text, encoding), remark: needsCrlf ? "keeping its CRLF line ends" : undefined };
  } catch {
    return { bytes: Buffer.from(text), remark: "now in UTF-8, as its Latin-1 (Windows-1252) cannot hold the new text" };
  }
}

/** A file's byte-order mark, or no bytes. It stands for a file that is too large to read. */
export function markOf(path: string): Buffer {
  const head = Buffer.alloc(3);
  const fd = openSync(path, "r");
  try {
    readSync(fd, head);
  } finally {
    closeSync(fd);
  }
  return head.subarray(0, markedUtf16Of(head) ? 2 : head.toString() === BOM ? 3 : 0);
}

function isMostlyCrlf(text: string): boolean {
  let lead = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lead += text[at - 1] === "\r" ? 1 : -1;
  return lead > 0;
}
