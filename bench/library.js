import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { compare, inProject, toolreel } from "./measure.js";
import { median, row } from "./report.js";

const PEER = "ccusage@20.0.24";
const QUERIES = ["migration", "the", "con", '"npm run build"', "UserName error", "測試"];

export default function benchLibrary({ scratch, logs }) {
  const claude = join(scratch, ".claude");
  const cache = join(scratch, ".cache");
  execFileSync(process.execPath, [inProject("bench/tree.js"), logs, claude, "1000"]);
  const files = filesIn(claude);
  console.log(`${files.length} files, ${(sizeOf(files) / 1e6).toFixed(0)} MB`);

  const run = (args, rounds = 1) => compare([args], { rounds, scratch })[0];
  const fresh = (args) => {
    rmSync(cache, { recursive: true, force: true });
    return run(args);
  };
  const peer = findPeer();
  const rounds = [1, 2, 3].map(() => [timePeer(peer, scratch), fresh(toolreel("stats", "--json")).wallMs]);
  const [peerMs, firstMs] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  const beside = (work, ms, target) =>
    row(work, ms / peerMs, "× ccusage", `${ms.toFixed(0)} ms / ${peerMs.toFixed(0)} ms`, target);
  beside("first stats", firstMs, 1);
  beside("later stats", run(toolreel("stats"), 11).wallMs, 0.1);
  beside("later list", run(toolreel("list"), 11).wallMs, 0.1);

  const floor = run([inProject("bench/floor.js"), ...files]);
  const full = fresh(toolreel("search", "migration"));
  row(
    "first full index",
    full.wallMs / floor.wallMs,
    "× floor wall",
    `${full.wallMs.toFixed(0)} ms / ${floor.wallMs.toFixed(0)} ms`,
    3,
  );
  row("  its peak memory", full.peakMb, "MB", "", 500);
  row(
    "  its size",
    (100 * sizeOf(filesIn(cache))) / sizeOf(files),
    "% of the logs",
    `${(sizeOf(filesIn(cache)) / 1e6).toFixed(0)} MB`,
    20,
  );
  for (const query of QUERIES)
    row(`search ${query}`, Math.round(run(toolreel("search", query), 7).wallMs), "ms", "", 300);
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
const sizeOf = (paths) => paths.reduce((size, path) => size + statSync(path).size, 0);

function findPeer() {
  const folder = inProject("node_modules/.cache/peers");
  const program = join(folder, "node_modules/.bin/ccusage");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(program))
    execFileSync("npm", ["install", "--ignore-scripts", "--prefix", folder, PEER], { stdio: "inherit" });
  return program;
}

function timePeer(program, home) {
  const started = performance.now();
  const env = { HOME: home, PATH: process.env.PATH, CLAUDE_CONFIG_DIR: join(home, ".claude") };
  const { status, stderr } = spawnSync(program, ["claude", "daily", "--offline", "--json"], {
    env,
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Error(`${PEER} failed: ${stderr}`);
  return performance.now() - started;
}
