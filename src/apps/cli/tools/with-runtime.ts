import { paragraphsToText } from "../../../render/paragraph.js";
import { TranscriptPrinter } from "../../../render/printer.js";
import { createRuntime, type RuntimeOptions, type ToolRuntime } from "../../../runtime/tools/runtime.js";
import { Assembler } from "../../../transcript/assembler.js";
import type { Emit } from "../../../transcript/events.js";
import { note, writeToStderr } from "../output.js";
import { policyFromFlags } from "../policy-flags.js";
import { exitCodeOf, STOP_SIGNALS } from "../signals.js";
import type { RuntimeFlags } from "./flags.js";

/** Gives `work` a runtime, and closes it afterwards. A signal cancels every call and ends standard input. */
export async function withRuntime(
  flags: RuntimeFlags,
  work: (runtime: ToolRuntime) => Promise<void>,
  options: Pick<RuntimeOptions, "tools" | "readBeforeWrite"> = {},
): Promise<void> {
  const { policy, hooks } = await policyFromFlags(flags);
  // The sandbox protects files such as `.bashrc` in this process's own folder.
  process.chdir(policy.cwd);
  const runtime = await createRuntime({
    ...options,
    policy,
    hooks,
    sandbox: flags.sandbox,
    onEvent: flags.verbose ? printCalls() : printNotices,
  });
  const stop = (signal: NodeJS.Signals) => {
    process.exitCode = exitCodeOf(signal);
    process.stdin.destroy();
    void runtime.close();
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    await work(runtime);
    if (runtime.stopReason !== undefined) {
      note(`a hook ended the run: ${runtime.stopReason}`);
      process.exitCode ||= 1;
    }
  } finally {
    process.stdin.destroy();
    await runtime.close();
  }
}

const printNotices: Emit = (event) => {
  if (event.type === "block" && event.block.kind === "notice") note(event.block.text);
};

function printCalls(): Emit {
  const printer = new TranscriptPrinter((paragraphs) => writeToStderr(paragraphsToText(paragraphs)));
  const assembler = new Assembler(printer);
  return (event) => {
    assembler.push(event);
    printer.advance(0);
  };
}
