import type { ToolResult, ToolUse } from "../../tools/messages.js";
import type { ToolRuntime } from "../../tools/runtime.js";
import { asFields, asText, isFields, parseJson } from "../../transcript/values.js";
import { isatty, note } from "../output.js";
import type { ExecFlags } from "./command.js";
import { printJson } from "./exec-output.js";
import { inputLines, TOO_LONG } from "./input-lines.js";
import { withRuntime } from "./with-runtime.js";

/** Input is read no further ahead of the output than this. */
const MAX_UNANSWERED = 1000;

export function exec(flags: ExecFlags): Promise<void> {
  return withRuntime(flags, flags.list ? listTools : answerCalls);
}

async function listTools(runtime: ToolRuntime): Promise<void> {
  for (const tool of runtime.tools.forContext({ policy: runtime.policy })) {
    await printJson({ name: tool.name, description: await tool.prompt(), input_schema: tool.inputJsonSchema });
  }
}

async function answerCalls(runtime: ToolRuntime): Promise<void> {
  if (isatty(0)) note("reading tool_use blocks from the keyboard, one a line; end with Ctrl-D");
  const written: Promise<void>[] = [];
  let lineNumber = 0;
  for await (const line of inputLines(process.stdin)) {
    lineNumber++;
    if (line !== TOO_LONG && !line.trim()) continue;
    const use = parseLine(line, lineNumber);
    const result = use.type === "tool_result" ? use : runtime.call(use);
    const printed = Promise.resolve(written.at(-1)).then(async () => printJson(await result));
    // With nobody to read the results, no more calls may run.
    printed.catch(() => {
      process.stdin.destroy();
      return runtime.close();
    });
    if (written.push(printed) > MAX_UNANSWERED) await written.shift();
  }
  await written.at(-1);
}

/** The call on a line, or the result that says why there is none. */
function parseLine(line: string | typeof TOO_LONG, lineNumber: number): ToolUse | ToolResult {
  const block = line === TOO_LONG ? undefined : parseJson(line.replace(/^\ufeff/, ""));
  const { type = "tool_use", input } = asFields(block);
  const [id, name] = [asText(asFields(block).id), asText(asFields(block).name)];
  if (type === "tool_use" && id && name) return { id, name, input };

  let problem = id ? 'has no "name"' : 'has no "id"';
  if (type !== "tool_use") problem = 'has a "type" other than "tool_use"';
  if (!isFields(block)) problem = block === undefined ? "is not valid JSON" : "is not a JSON object";
  if (line === TOO_LONG) problem = "is over 128 MB";
  const content = `Line ${lineNumber} ${problem}. Expected {"type":"tool_use","id":"…","name":"…","input":{…}} on one line.`;
  return { type: "tool_result", tool_use_id: id ?? `line-${lineNumber}`, content, is_error: true };
}
