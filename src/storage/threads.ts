import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

/**
 * Starts one of the workers in package.json's `imports`, in a way that is safe to end at any moment. Node 20 aborts the
 * whole process if a thread ends while V8 is optimising its code in the background, so these optimise in the foreground.
 * The flag bears only on threads that start later, but it is the process's: this is for the command, not the library.
 */
export function startWorker(name: `#${string}-worker`, workerData: unknown): Worker {
  process.getBuiltinModule("node:v8").setFlagsFromString("--no-concurrent-recompilation");
  return new Worker(createRequire(import.meta.url).resolve(name), { workerData });
}
