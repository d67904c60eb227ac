// npm run bench [-- PART... --logs FOLDER]. The method is in docs/performance.md.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { inProject } from "./measure.js";

const PARTS = ["show", "view", "tools", "tags", "proxy", "sessions", "insights", "web", "watch", "tables"];

const { values, positionals } = parseArgs({ options: { logs: { type: "string" } }, allowPositionals: true });
const unknown = positionals.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`${unknown} is not a part of the benchmark. Choose from: ${PARTS.join(", ")}`);
const corpus = join(process.env.TOOLREEL_CORPUS ?? inProject("../shared/corpus"), "claude-code");
const given = values.logs && resolve(process.env.INIT_CWD ?? ".", values.logs);
const logs = given ?? (existsSync(corpus) ? corpus : inProject("examples"));

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, logs from ${logs}`);
for (const part of positionals.length > 0 ? positionals : PARTS) {
  const scratch = mkdtempSync(join(tmpdir(), "toolreel-bench-"));
  try {
    console.log();
    await (await import(`./${part}.js`)).default({ scratch, logs });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
