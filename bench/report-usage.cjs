// Preloaded into each measured process: reports its CPU time, all threads included, and its peak memory.
if (require("node:worker_threads").isMainThread)
  process.on("exit", () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const usage = { cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMb: (maxRSS * 1024) / 1e6 };
    require("node:fs").writeSync(3, JSON.stringify(usage));
  });
