const PAYS_OFF_BYTES = 256 * 2 ** 20;

/**
 * V8's optimising compiler spends more CPU on a log of ordinary size than it saves. This turns it off, and returns a
 * function to call as the read goes on, which turns it back on for a log that is long enough to gain.
 */
export function deferOptimiser(): (bytesRead: number) => void {
  let state: "untouched" | "off" | "on" = "untouched";
  return (bytesRead) => {
    // Not at once: after any change of flags, Node compiles its own modules rather than load them from its cache.
    const wanted = bytesRead > PAYS_OFF_BYTES ? "on" : bytesRead > 2 ** 18 ? "off" : "untouched";
    if (wanted !== state)
      process.getBuiltinModule("node:v8").setFlagsFromString(wanted === "on" ? "--opt" : "--no-opt");
    state = wanted;
  };
}
