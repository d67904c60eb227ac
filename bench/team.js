// Writes a year of a made-up team's tables, with the product's own writer.
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { inProject } from "./measure.js";

const TOOLS = ["Bash", "Bash", "Bash", "Read", "Read", "Edit", "Edit", "Grep", "Write", "Glob", "Agent", "WebFetch"];
const CALLS_IN_A_SESSION = 100;
/** Of the rows in each file, another machine has one in this many too. */
const SHARED = 50;

const upTo = (limit) => Math.floor(Math.random() * limit);

async function loadWriter(folder) {
  const contents = 'export * from "./parquet.ts"; export * from "./layout.ts";';
  const outfile = join(folder, "writer.mjs");
  const stdin = { contents, resolveDir: inProject("src/share/tables") };
  await build({ stdin, outfile, bundle: true, format: "esm", platform: "node" });
  return import(pathToFileURL(outfile));
}

function monthOfMachine(machine, month, count, nextId) {
  const tables = { sessions: [], responses: [], calls: [] };
  let whose;
  for (let at = 0; at < count; at++) {
    const time = Date.UTC(2026, month) + Math.floor((at / count) * 27 * 86_400_000) + upTo(1000);
    if (at % CALLS_IN_A_SESSION === 0) {
      const [id, project] = [nextId(), `app-${upTo(40)}`];
      whose = { machine, agent: "claude-code", session_id: crypto.randomUUID(), session_key: id, session_start: time };
      Object.assign(whose, { project: `~/code/${project}`, project_name: project, pushed_at: time });
      tables.sessions.push({ ...whose, id, time, end_time: time, counts_tokens: true, is_understood: true });
    }
    const row = (own) => Object.assign(own, whose, { id: nextId(), time });
    const carried = upTo(500_000);
    tables.calls.push(
      row({
        tool: TOOLS[upTo(TOOLS.length)],
        status: upTo(20) ? "ok" : "error",
        has_result: true,
        duration_ms: upTo(upTo(20_000)),
        output_bytes: upTo(upTo(30_000)),
        carried_tokens: carried,
        carried_cost_usd: carried * 3e-7,
        block_id: `toolu_${randomBytes(18).toString("base64url")}`,
        fullness: carried,
      }),
    );
    if (at % 10 === 0)
      tables.responses.push(
        row({ model: "claude-opus-5-6", input_tokens: upTo(99), output_tokens: upTo(2000), cost_usd: Math.random() }),
      );
  }
  return tables;
}

/** The copies that other machines have go in `ofCopies`, in the same layout. */
export async function writeTeam(folder, ofCopies, { calls, machines }) {
  const { encodeRows, newFileName, ownPrefix, partitionOf } = await loadWriter(dirname(folder));
  // Never the same twice, and in no order, as real ids are.
  let serial = 0;
  const nextId = () => upTo(2 ** 21) * 2 ** 32 + (Math.imul(++serial, 0x9e3779b1) >>> 0);
  const upToPart = (part) => Math.floor((calls * part) / (12 * machines));
  for (let month = 0, part = 0; month < 12; month++) {
    const save = (top, machine, table, rows) => {
      const partition = partitionOf(table, `2026-${`${month + 1}`.padStart(2, "0")}`);
      const path = join(top, newFileName(ownPrefix(partition, machine)));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, encodeRows(table, rows));
    };
    const copies = { sessions: [], responses: [], calls: [] };
    for (let n = 0; n < machines; n++, part++) {
      const tables = monthOfMachine(`laptop-${n}`, month, upToPart(part + 1) - upToPart(part), nextId);
      for (const [table, rows] of Object.entries(tables)) {
        save(folder, `laptop-${n}`, table, rows);
        copies[table].push(...rows.slice(0, rows.length / SHARED).map((row) => ({ ...row, machine: "server" })));
      }
    }
    for (const [table, rows] of Object.entries(copies)) save(ofCopies, "server", table, rows);
  }
}
