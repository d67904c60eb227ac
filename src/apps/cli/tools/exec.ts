import type { ToolRuntime } from "../../../runtime/tools/runtime.js";
import { isatty, note } from "../output.js";
import { callsOnLine } from "./exec-calls.js";
import { printJson } from "./exec-output.js";
import type { ExecFlags } from "./flags.js";
import { inputLines, LINE_LIMIT, TOO_LONG } from "./input-lines.js";
import { withRuntime } from "./with-runtime.js";

/** Input is read no further ahead of the output than this many calls, or half the size of the longest line. */
const MAX_UNANSWERED = 1000;
/** Calls run no further ahead of it than this, so that results do not pile up behind a slow reader. */
const MAX_UNWRITTEN = 32;

export function exec(flags: ExecFlags): Promise<void> {
  return withRuntime(flags, flags.list ? listTools : answerCalls);
}

async function listTools(runtime: ToolRuntime): Promise<void> {
  for (const tool of runtime.tools.forContext({ policy: runtime.policy })) {
    await printJson({ name: tool.name, description: await tool.prompt(), input_schema: tool.inputJsonSchema });
  }
}

async function answerCalls(runtime: ToolRuntime): Promise<void> {
  if (isatty(0)) note("reading calls from the keyboard, one a line; end with Ctrl-D");
  const open: { printed: Promise<void>; size: number }[] = [];
  let openSize = 0;
  let lineNumber = 0;
  for await (const line of inputLines(process.stdin)) {
    lineNumber++;
    if (line !== TOO_LONG && !line.trim()) continue;
    const calls = callsOnLine(line, lineNumber);
    const size = line === TOO_LONG ? 0 : Math.ceil(line.length / calls.length);
    for (const { use, shape } of calls) {
      const start = () => (use.type === "tool_result" ? use : runtime.call(use));
      const result = Promise.resolve(open.at(-MAX_UNWRITTEN)?.printed).then(start, start);
      const printed = Promise.resolve(open.at(-1)?.printed).then(async () => printJson(shape(await result)));
      // With nobody to read the results, no more calls may run.
      printed.catch(() => {
        process.stdin.destroy();
        return runtime.close();
      });
      open.push({ printed, size });
      openSize += size;
      while (open.length > MAX_UNANSWERED || openSize > LINE_LIMIT.bytes / 2) {
        const oldest = open.shift();
        await oldest?.printed;
        openSize -= oldest?.size ?? 0;
      }
    }
  }
  await open.at(-1)?.printed;
}
