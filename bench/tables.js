// The tables: pushing 1 GB of logs, and asking what 200 machines have pushed.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { compare, inProject, toolreel } from "./measure.js";
import { median, row } from "./report.js";
import { writeTeam } from "./team.js";

const CALLS = 10_000_000;
const BY_TOOL = "SELECT tool, count(*) AS n, count_if(status = 'error'), avg(duration_ms) FROM calls GROUP BY tool";

const sizeOf = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => statSync(join(folder, name)))
    .reduce((size, stats) => size + (stats.isFile() ? stats.size : 0), 0);
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

export default async function benchTables({ scratch, logs }) {
  const run = (args, rounds = 1) => compare([toolreel(...args)], { rounds, scratch })[0];
  const printed = () => readFileSync(join(scratch, "output"), "utf8").trim().split("\n").map(JSON.parse);
  const claude = join(scratch, ".claude");
  const dest = join(scratch, "pushed");
  execFileSync(process.execPath, [inProject("bench/tree.js"), logs, claude, "1000"]);

  row("first push, with no index", Math.round(run(["push", dest]).wallMs), "ms", "");
  const pushes = [1, 2, 3].map(() => {
    rmSync(dest, { recursive: true });
    return run(["push", dest, "--json"]);
  });
  const [{ rows }] = printed();
  const counts = Object.entries(rows).map(([table, count]) => `${count} ${table}`);
  row(
    "first push of an indexed 1 GB",
    Math.round(median(pushes.map(({ wallMs }) => wallMs))),
    "ms",
    `${counts.join(", ")} `,
    5000,
  );
  row("  its peak memory", pushes[0].peakMb, "MB", "");
  row("  its size", (100 * sizeOf(dest)) / sizeOf(claude), "% of the logs", megabytes(sizeOf(dest)), 2);
  for (const table of ["responses", "calls"])
    row(`  a row of ${table}`, sizeOf(join(dest, "v1", table)) / rows[table], "bytes", "");
  const [again, stats] = compare([toolreel("push", dest), toolreel("stats")], { rounds: 11, scratch });
  const times = `${again.wallMs.toFixed(0)} ms / ${stats.wallMs.toFixed(0)} ms`;
  row("push with nothing new", again.wallMs / stats.wallMs, "× a later stats", times, 1.5);
  row("sql on this machine's 1 GB", Math.round(run(["sql", BY_TOOL], 3).wallMs), "ms", "");
  rmSync(claude, { recursive: true });

  const [team, copies] = ["team", "copies"].map((name) => join(scratch, name));
  await writeTeam(team, copies, { calls: CALLS, machines: 200 });
  const benchQuery = (work) => {
    const { wallMs, peakMb } = run(["sql", "--from", team, "--json", BY_TOOL], 5);
    const counted = printed().reduce((sum, { n }) => sum + n, 0);
    if (counted !== CALLS) throw new Error(`the query counted ${counted} calls, not ${CALLS}`);
    row(work, Math.round(wallMs), "ms", megabytes(sizeOf(join(team, "v1/calls"))), 2000);
    row("  its peak memory", peakMb, "MB", "", 1000);
  };
  benchQuery("grouped query on 10 million calls");
  cpSync(copies, team, { recursive: true });
  benchQuery("  when 2% are on two machines");
  const ofMonth = BY_TOOL.replace("GROUP", "WHERE month = '2026-06' GROUP");
  row("  of one month", Math.round(run(["sql", "--from", team, ofMonth], 3).wallMs), "ms", "");
  const ofTeam = run(["stats", "--from", team, "--by", "machine"]);
  row("stats --from, on 1 million responses", Math.round(ofTeam.wallMs), "ms", `${ofTeam.peakMb.toFixed(0)} MB`);
}
