// npm run bench [-- FOLDER], where FOLDER holds Claude Code logs. The method is in docs/performance.md.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { compare, inProject } from "./measure.js";

const corpus = join(process.env.TOOLREEL_CORPUS ?? inProject("../shared/corpus"), "claude-code");
const given = process.argv[2] && resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
const folder = given ?? (existsSync(corpus) ? corpus : inProject("examples"));
const scratch = mkdtempSync(join(tmpdir(), "toolreel-bench-"));
const log = join(scratch, "session.jsonl");

const floor = [inProject("bench/floor.js"), log];
const show = (...args) => [inProject("dist/toolreel.cjs"), "show", ...args];
const multiply = (...args) => execFileSync(process.execPath, [inProject("bench/multiply.js"), folder, log, ...args]);

function row(work, value, unit, detail, target) {
  const verdict = target === undefined ? "" : `${value <= target ? "meets" : "MISSES"} ${target}`;
  const figure = `${value.toFixed(unit === "MB" ? 0 : 2)} ${unit}`;
  console.log(`${work.padEnd(42)}${figure.padEnd(22)}${detail.padEnd(26)}${verdict}`);
}

function cpuRow(work, measured, base, target) {
  const detail = `${measured.cpuMs.toFixed(0)} ms / ${base.cpuMs.toFixed(0)} ms`;
  row(work, measured.cpuMs / base.cpuMs, "× floor CPU", detail, target);
}

try {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, logs from ${folder}\n`);

  const example = show(inProject("examples/session.jsonl"));
  const [bare, started] = compare([["-e", "0"], example], { rounds: 41, scratch, withUsage: false });
  const times = `${started.wallMs.toFixed(1)} ms / ${bare.wallMs.toFixed(1)} ms`;
  row("show, the example", started.wallMs / bare.wallMs, "× node -e 0", times, 2.5);

  multiply("100");
  const variants = [["--tools", "summary"], ["--tools", "full"], ["--json"]];
  const commands = [floor, show(log), ...variants.map((flags) => show(log, ...flags))];
  const [base, compact, ...others] = compare(commands, { rounds: 7, scratch });
  cpuRow("show, 100 MB", compact, base, 1.5);
  for (const [position, flags] of variants.entries()) cpuRow(`show ${flags.join(" ")}, 100 MB`, others[position], base);

  multiply("1000", "--open-call");
  const [largeBase, large] = compare([floor, show(log)], { rounds: 1, scratch });
  cpuRow("show, 1 GB with an unanswered call", large, largeBase);
  row("  its peak memory", large.peakMb, "MB", `floor ${largeBase.peakMb.toFixed(0)} MB`, 300);
} finally {
  rmSync(scratch, { recursive: true });
}
