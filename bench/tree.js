// Writes a Claude Code folder of many sessions from a few: node tree.js FOLDER OUT MEGABYTES
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const [folder, out, megabytes] = process.argv.slice(2);
const ID = /\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:toolu|msg|req)_\w{8,})\b/g;
const DAY_MS = 86_400_000;

// As Latin-1, so that every byte but the ids and dates comes out as it went in.
const logs = readdirSync(folder, { recursive: true })
  .filter((path) => path.endsWith(".jsonl"))
  .map((path) => [path, readFileSync(join(folder, path), "latin1")]);
if (logs.length === 0) throw new Error(`no logs in ${folder}`);

// Each copy gets fresh ids, or it would count as a repeat, and a day of its own.
let idCount = 0;
for (let copy = 0, size = 0; size < megabytes * 1e6; copy++) {
  const fresh = new Map();
  const renew = (text) =>
    text.replace(ID, (id) => {
      const serial = () => (Math.imul(++idCount, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0");
      if (!fresh.has(id)) fresh.set(id, id.includes("-") ? serial() + id.slice(8) : id.slice(0, -8) + serial());
      return fresh.get(id);
    });
  const earlier = (_, day) => `"timestamp":"${new Date(Date.parse(day) - copy * DAY_MS).toISOString().slice(0, 10)}`;
  for (const [path, text] of logs) {
    const project = dirname(path).replace(/\/[^/]+\/subagents.*/, "");
    const target = join(out, "projects", `${copy}-${project.replaceAll("/", "-")}`, renew(relative(project, path)));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, renew(text).replace(/"timestamp":"(\d{4}-\d\d-\d\d)/g, earlier), "latin1");
    size += text.length;
  }
}
