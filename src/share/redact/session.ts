import type { Exported } from "../exported.js";
import type { Redactor } from "./redactor.js";

/**
 * Learns a session's parts in the order in which they were logged, so that its secrets keep their numbers as it grows.
 * The order of its blocks would not do: a result, a subagent's work and a new title all land before later blocks.
 */
export function learnSession(redactor: Redactor, { blocks, ...rest }: Exported): void {
  let time = 0;
  const parts = blocks.flatMap((block): { time: number; data: unknown }[] => {
    time = Date.parse(block.time ?? "") || time;
    if (block.kind !== "tool_call") return [{ time, data: block }];
    const { input, ...outcome } = block;
    return [
      { time, data: { input } },
      { time: Date.parse(block.endTime ?? "") || time, data: outcome },
    ];
  });
  redactor.learn([parts.sort((a, b) => a.time - b.time).map(({ data }) => data), rest]);
}
