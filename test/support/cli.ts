import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { expect, onTestFinished } from "vitest";
import { inProject } from "./files.js";

export const BIN = inProject("dist/toolreel.cjs");

export const environment = (env = {}) => ({
  PATH: process.env.PATH,
  HOME: homedir(),
  USERPROFILE: homedir(),
  TOOLREEL_MANAGED_SETTINGS: process.env.TOOLREEL_MANAGED_SETTINGS,
  ...env,
});

/** Runs the built command to its end. */
export function toolreel(args, { env, ...options } = {}) {
  const settings = { encoding: "utf8", maxBuffer: 2 ** 29, cwd: homedir(), env: environment(env), ...options };
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], settings);
  return { status, stdout, stderr };
}

export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Starts the built command, and ends it with the test. */
export function start(args, { env, cwd = homedir() } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: environment(env) });
  const closed = once(child, "close");
  const running = {
    child,
    closed,
    stdout: "",
    stderr: "",
    prints: (text) => expect.poll(() => running.stdout, { timeout: 30_000, interval: 20 }).toContain(text),
    async interrupt() {
      child.kill("SIGINT");
      return (await closed)[0];
    },
  };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      running[name] += text;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  return running;
}

/** As `toolreel`, but servers in the test's own process can answer meanwhile. */
export async function toolreelAsync(args, { input, ...options } = {}) {
  const running = start(args, options);
  running.child.stdin.end(input);
  const [status] = await running.closed;
  return { status, stdout: running.stdout, stderr: running.stderr };
}
