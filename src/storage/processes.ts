// A process id is used again, and in a container at every start. With the time of its start it names one process.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { attempt } from "./attempt.js";

/** Linux gives a process's start in hundredths of a second since the boot. */
const MS_PER_TICK = 10;
const STAT_FIELDS = { state: 0, startTicks: 19 };
const UNKNOWN = "unknown";
const isLinux = process.platform === "linux";

/** What tells this process from any other that has, or had, its id. */
export function ownStamp(): string {
  if (!isLinux) return String(startByPs(process.pid) ?? UNKNOWN);
  const ticks = statOf("self")?.startTicks;
  return ticks === undefined ? UNKNOWN : `${bootId()} ${ownNamespace()} ${ticks}`;
}

/** Whether the process that gave this stamp still runs. Where the system does not tell, any with its id counts. */
export function isRunning(pid: number, stamp: string): boolean {
  if (stamp === UNKNOWN) return exists(pid);
  if (!isLinux) return exists(pid) && String(startByPs(pid) ?? stamp) === stamp;
  const [boot, namespace, ticks] = stamp.split(" ");
  if (boot !== bootId()) return false;
  const isIt = (stat: ReturnType<typeof statOf>) => stat?.startTicks === Number(ticks) && !stat.hasEnded;
  if (namespace === ownNamespace() && procHasOurIds()) {
    const stat = statOf(pid);
    return stat ? isIt(stat) : exists(pid);
  }
  // From outside its container, it has another id.
  const ids = attempt(() => readdirSync("/proc")) ?? [];
  return ids.some((id) => /^\d+$/.test(id) && isIt(statOf(id)) && innermostId(id) === pid);
}

/** Whether a process with this id runs, and may have been running at that time. */
export function hasRunSince(pid: number, time: number): boolean {
  if (!exists(pid)) return false;
  if (!isLinux) return (startByPs(pid) ?? time) <= time;
  const stat = procHasOurIds() ? statOf(pid) : undefined;
  const booted = Date.now() - 1000 * process.getBuiltinModule("node:os").uptime();
  return !stat || (!stat.hasEnded && booted + stat.startTicks * MS_PER_TICK <= time);
}

/** Clocks step, and a program may round the time of its start. */
const START_SLACK_MS = 2000;
/** Off Linux, a start takes a process to find out, so each id is asked about once for as long as it stays in use. */
const checkedStarts = new Map<number, { time: number; isIt: boolean }>();

/** For another program's process, by what it wrote down of its start: a time soon after, or Linux's own count. */
export function stillRuns(pid: number, { time, ticks }: { time?: number; ticks?: number }): boolean {
  if (!exists(pid)) {
    checkedStarts.delete(pid);
    return false;
  }
  const stat = isLinux && procHasOurIds() ? statOf(pid) : undefined;
  if (stat && (stat.hasEnded || (ticks ?? stat.startTicks) !== stat.startTicks)) return false;
  if (time === undefined) return true;
  // The count starts again at each boot, which only the time tells.
  if (isLinux) return hasRunSince(pid, time + (ticks === undefined ? START_SLACK_MS : 100 * START_SLACK_MS));
  if (checkedStarts.get(pid)?.time !== time)
    checkedStarts.set(pid, { time, isIt: hasRunSince(pid, time + START_SLACK_MS) });
  return checkedStarts.get(pid)?.isIt === true;
}

/** Whether process ids mean the same to us as to a program that named its namespace in this text, if it did. */
export function isInOurNamespace(text: string | undefined): boolean {
  const namespace = /pid:\[\d+\]/.exec(text ?? "")?.[0];
  return namespace === undefined || namespace === ownNamespace();
}

/** Tells whether any process has a file locked, without taking the lock. Nothing where the system does not say. */
export function lockTest(): ((file: { ino: number }) => boolean) | undefined {
  const locks = isLinux ? readProc("locks") : undefined;
  return locks === undefined ? undefined : ({ ino }) => locks.includes(`:${ino} `);
}

export function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function statOf(id: number | string): { startTicks: number; hasEnded: boolean } | undefined {
  const stat = readProc(`${id}/stat`);
  if (!stat) return undefined;
  // The program's name comes before these, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { startTicks: Number(fields[STAT_FIELDS.startTicks]), hasEnded: fields[STAT_FIELDS.state] === "Z" };
}

function startByPs(pid: number): number | undefined {
  if (process.platform === "win32") return undefined;
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const env = { LC_ALL: "C", TZ: "UTC" };
  const { stdout } = spawnSync("/bin/ps", ["-o", "lstart=", "-p", String(pid)], { env, encoding: "utf8" });
  return (stdout?.trim() && Date.parse(`${stdout.trim()} UTC`)) || undefined;
}

const readProc = (name: string) => attempt(() => readFileSync(`/proc/${name}`, "utf8"));
const bootId = () => readProc("sys/kernel/random/boot_id")?.trim() ?? UNKNOWN;
const ownNamespace = () => attempt(() => readlinkSync("/proc/self/ns/pid")) ?? UNKNOWN;
const procHasOurIds = () => attempt(() => readlinkSync("/proc/self")) === String(process.pid);
const innermostId = (id: string) => Number(/^NSpid:.*\t(\d+)$/m.exec(readProc(`${id}/status`) ?? "")?.[1] ?? id);
