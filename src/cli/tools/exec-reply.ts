import { fstatSync } from "node:fs";
import { decodeText } from "../../readers/bytes/encoding.js";
import { formatBytes } from "../../text/format.js";
import { SetupError } from "../../tools/errors.js";
import { isatty, note } from "../output.js";

const MAX_REPLY_BYTES = 32 * 2 ** 20;

/** All of standard input, as text. */
export async function readReply(): Promise<string> {
  if (fstatSync(0).isDirectory()) throw new SetupError("standard input is a folder. Give it the text of a reply.");
  if (isatty(0)) note("reading a reply from the keyboard; end with Ctrl-D");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) {
      throw new SetupError(`the reply is over ${formatBytes(MAX_REPLY_BYTES)}, so nothing was run. Split it up.`);
    }
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const utf16 = utf16Variant(bytes);
  return utf16 ? new TextDecoder(utf16).decode(bytes) : decodeText(bytes);
}

/** Without a byte-order mark, the zero bytes beside a tag's `<` tell. */
function utf16Variant(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const bracket = bytes.indexOf("<\0");
  if (bracket < 0 || bytes[bracket + 3] !== 0) return undefined;
  return bracket % 2 === 0 ? "utf-16le" : "utf-16be";
}
