import { parse } from "unbash";
import { z } from "zod";
import type { Outcome } from "../../../transcript/blocks.js";
import { isReadOnlyCommand } from "../../permissions/shell/read-only.js";
import { formatLimit } from "../errors.js";
import type { Job } from "../process/shell.js";
import { defineTool, result, type ToolUpdate } from "../tool.js";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;
const MAX_PARSED_LENGTH = 100_000;
const PROGRESS_MS = 250;

interface BashOutput {
  /** With standard error in its place among it. `stderr` is there for hooks written for Claude Code. */
  stdout: string;
  stderr: "";
  status: Outcome["status"];
  exitCode?: number;
  /** Why the command was stopped. */
  interrupted?: string;
}

export const bashTool = defineTool({
  name: "Bash",
  description: "Runs a shell command.",
  prompt: `Runs a command in Bash and returns its output and errors together.
- The current folder carries over from one command to the next. Variables and functions do not.
- There is no terminal and no standard input, so pass the flags that keep a program from asking.
- A command is stopped after 2 minutes, or after "timeout" milliseconds (10 minutes at most).
- Of a long output you get the start and the end, and the path of a file with the rest.
- For a server or a watcher set "run_in_background", then use BashOutput and KillShell.
- To read, search or change files, prefer Read, Grep, Glob and Edit.`,
  inputSchema: z.strictObject({
    command: z
      .string()
      .min(1)
      .refine((command) => !command.includes("\0"), "a command cannot hold a NUL character"),
    timeout: z.number().positive().max(MAX_TIMEOUT_MS).optional().describe("In milliseconds."),
    description: z.string().optional().describe("What the command does, in a few words."),
    run_in_background: z.boolean().optional(),
  }),
  isEnabled: () => process.platform !== "win32",
  // A change of folder matters to the calls that follow.
  isReadOnly: (input) =>
    !input.run_in_background && !/\b(cd|pushd|popd)\b/.test(input.command) && isReadOnlyCommand(input.command),
  timeoutMs: Number.POSITIVE_INFINITY,
  effects: ({ command }) => [{ type: "shell", command }],

  async *call({ command, timeout = DEFAULT_TIMEOUT_MS, run_in_background: isBackground = false }, { session, signal }) {
    const job = await session.shell.start(command, isBackground);
    if (isBackground) {
      const id = `bash_${session.shell.backgroundJobs.size}`;
      const stdout = `Running in the background with ID ${id}. Read it with BashOutput, and stop it with KillShell.`;
      yield result<BashOutput>({ stdout, stderr: "", status: "ok" });
      return;
    }

    let stopped: Pick<BashOutput, "status" | "interrupted"> | undefined;
    let stopping: Promise<void> | undefined;
    const stop = (status: BashOutput["status"], interrupted: string) => {
      stopped ??= { status, interrupted };
      stopping ??= job.stop();
    };
    const cancel = () => stop("cancelled", "The command was cancelled.");
    const timer = setTimeout(stop, timeout, "error", `The command timed out after ${formatLimit(timeout)}.`);
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    try {
      yield* progressOf(job);
      await stopping;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
    }

    const stdout = job.takeOutput().replace(/\n$/, "");
    const exitCode = await job.exited;
    const isFine = exitCode === 0 || (exitCode === 1 && isAnAnswer(command, stdout));
    yield result<BashOutput>({ stdout, stderr: "", ...(stopped ?? { status: isFine ? "ok" : "error", exitCode }) });
  },

  renderResultForAssistant: ({ stdout, exitCode, interrupted }: BashOutput) =>
    [interrupted ?? (exitCode ? `Exit code ${exitCode}` : ""), stdout].filter(Boolean).join("\n"),
  describeOutcome: ({ status, exitCode, stdout }) => ({
    status,
    exitCode,
    output: exitCode || status === "cancelled" ? stdout : undefined,
  }),
});

/** The latest line of output, a few times a second, until the command ends. */
async function* progressOf(job: Job): AsyncGenerator<ToolUpdate<BashOutput>> {
  let wake = () => {};
  const timer = setInterval(() => wake(), PROGRESS_MS);
  void job.exited.then(() => wake());
  try {
    for (let shown = ""; job.exitCode === undefined; ) {
      const text = job.lastLine();
      if (text !== shown) yield { type: "progress", text };
      shown = text;
      if (job.exitCode !== undefined) break;
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    clearInterval(timer);
  }
}

/** For these, exit code 1 means "no match", "different" or "false". */
const ANSWERS_WITH_1 = new Set(["grep", "egrep", "fgrep", "rg", "diff", "cmp", "test", "["]);

function isAnAnswer(command: string, output: string): boolean {
  if (command.length > MAX_PARSED_LENGTH) return false;
  const last = parse(command).commands.at(-1)?.command;
  // In `a && b`, either could have set the exit code.
  return (last?.type === "AndOr" ? last.commands : [last]).every((part, position, parts) => {
    const simple = part?.type === "Pipeline" ? part.commands.at(-1) : part;
    const name = simple?.type === "Command" ? (simple.name?.value ?? "") : "";
    const isQuietCd = name === "cd" && position < parts.length - 1 && !output.includes("cd: ");
    return isQuietCd || (ANSWERS_WITH_1.has(name) && !/^bash: /m.test(output));
  });
}
