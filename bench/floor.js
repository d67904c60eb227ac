// The least that a reader of JSON Lines does: split at newlines and parse each line.
import { openSync, readSync } from "node:fs";

const fd = openSync(process.argv[2], "r");
let buffer = Buffer.allocUnsafe(1024 * 1024);
let kept = 0;
for (;;) {
  if (kept === buffer.length) buffer = Buffer.concat([buffer, buffer]);
  const length = readSync(fd, buffer, kept, buffer.length - kept, null);
  if (length === 0) break;
  const bytes = buffer.subarray(0, kept + length);
  let start = 0;
  for (let end = bytes.indexOf(10, kept); end >= 0; end = bytes.indexOf(10, start)) {
    try {
      JSON.parse(bytes.toString("utf8", start, end));
    } catch {}
    start = end + 1;
  }
  kept = bytes.copy(buffer, 0, start);
}
