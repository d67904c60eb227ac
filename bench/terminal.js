import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs Node with these arguments on a pseudo-terminal of 120 by 40. Needs Linux and `script`. */
export function onTerminal(args, scratch) {
  const pidFile = join(scratch, "pid");
  const command = `stty cols 120 rows 40; echo $$ > ${quoted(pidFile)}; exec ${[process.execPath, ...args].map(quoted).join(" ")}`;
  const env = { HOME: scratch, PATH: process.env.PATH, TERM: "xterm-256color", SHELL: "/bin/sh" };
  const child = spawn("script", ["-qefc", command, "/dev/null"], { env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  let output = "";
  let check = () => {};
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
    check();
  });
  const inProc = (name) => join("/proc", readFileSync(pidFile, "utf8").trim(), name);

  return {
    /** Types the keys, and resolves to the milliseconds until the output since then matches, and to that output. */
    async timeUntil(pattern, keys = "") {
      output = "";
      const started = performance.now();
      child.stdin.write(keys);
      const matched = new Promise((resolve) => {
        check = () => pattern.test(output) && resolve();
      });
      await Promise.race([matched, closed.then(() => Promise.reject(new Error(`it ended early: ${output}`)))]);
      return { ms: performance.now() - started, output };
    },
    peakMb: () => (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(inProc("status"), "utf8"))[1]) * 1024) / 1e6,
    cpuMs: () =>
      readdirSync(inProc("task")).reduce(
        (sum, thread) => sum + Number.parseInt(readFileSync(inProc(`task/${thread}/schedstat`), "utf8"), 10) / 1e6,
        0,
      ),
    async quit() {
      child.stdin.write("\x03");
      await closed;
    },
  };
}
