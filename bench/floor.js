// The least that a reader of JSON Lines does: split at newlines and parse each line.
import { closeSync, openSync, readSync } from "node:fs";

let buffer = Buffer.allocUnsafe(1024 * 1024);
for (const path of process.argv.slice(2)) {
  const fd = openSync(path, "r");
  for (let kept = 0; ; ) {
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
  closeSync(fd);
}
