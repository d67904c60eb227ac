// Writes one long session from a folder of Claude Code logs: node multiply.js FOLDER OUT MEGABYTES [--open-call]
import { closeSync, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { basename, join } from "node:path";

const [folder, out, megabytes, openCall] = process.argv.slice(2);
const ID = /\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:toolu|msg|req)_\w{8,})\b/g;

// As Latin-1, so that every byte but the ids comes out as it went in.
const logs = readdirSync(folder, { recursive: true })
  .filter((path) => path.endsWith(".jsonl") && !basename(path).startsWith("agent-"))
  .sort()
  .map((path) => readFileSync(join(folder, path), "latin1").replace(/\n*$/, "\n"))
  .filter((text) => text.length > 1);
if (logs.length === 0) throw new Error(`no logs in ${folder}`);

const fd = openSync(out, "w");
if (openCall) {
  const content = [{ type: "tool_use", id: "toolu_never_answered", name: "Bash", input: { command: "sleep 1d" } }];
  writeSync(
    fd,
    `${JSON.stringify({ parentUuid: null, type: "assistant", message: { role: "assistant", content } })}\n`,
  );
}

// Each copy gets fresh ids, or the reader would drop it as a repeat.
let idCount = 0;
for (let copy = 0, size = 0; size < megabytes * 1e6; copy++) {
  const fresh = new Map();
  const text = logs[copy % logs.length].replace(ID, (id) => {
    if (!fresh.has(id)) fresh.set(id, id.slice(0, -8) + (idCount++).toString(16).padStart(8, "0"));
    return fresh.get(id);
  });
  size += writeSync(fd, text, null, "latin1");
}
closeSync(fd);
