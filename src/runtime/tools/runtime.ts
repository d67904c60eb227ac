import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { homedir } from "node:os";
import type { Outcome } from "../../transcript/blocks.js";
import type { Emit } from "../../transcript/events.js";
import { createPolicy, type Policy } from "../permissions/policy.js";
import { resolvePath } from "../permissions/resolve-path.js";
import type { Hook } from "../permissions/types.js";
import { builtinTools } from "./builtin/index.js";
import { Call, type Ending } from "./call.js";
import type { Ask } from "./gate.js";
import { imagesOf, type ToolResult, type ToolResultMessage, type ToolUse, textOf } from "./messages.js";
import { Sandbox } from "./process/sandbox.js";
import { ToolRegistry } from "./registry.js";
import { Scheduler } from "./scheduler.js";
import { Session } from "./session.js";
import type { Tool } from "./tool.js";

/** For `createRuntime`. */
export interface RuntimeOptions {
  /** Default: no rules, in the current folder. Reads there pass, and all else asks. */
  policy?: Policy;
  /** From `loadPolicy`. Default: none. */
  hooks?: readonly Hook[];
  /** Default: the built-in tools. */
  tools?: readonly Tool[];
  /** Without this, a call that needs approval is denied. */
  ask?: Ask;
  /** Run Bash in a sandbox: no network, and no writes outside the working folders. */
  sandbox?: boolean;
  /** False lets Write replace a file that this runtime has not read, for a caller that keeps no runtime between turns. */
  readBeforeWrite?: boolean;
  /** For commands and hooks. Default: this process's. */
  env?: NodeJS.ProcessEnv;
  /** Given to hooks as `session_id`. Default: a new UUID. */
  sessionId?: string;
  /** Given to hooks as `transcript_path`. */
  transcriptPath?: string;
  /** Gets each call, its progress and its result as transcript events. */
  onEvent?: Emit;
  /** Gets each call's timing and outcome. Nothing is reported anywhere else. */
  onCallEnd?(report: CallReport): void;
}

/** How one call ended, and how long it took. */
export interface CallReport {
  id: string;
  name: string;
  status: Outcome["status"];
  /** The time in the tool itself. */
  durationMs: number;
  /** With the waits for earlier calls, hooks and the user. */
  totalMs: number;
}

/** For a runtime's `call` and `run`. */
export interface CallOptions {
  /** Cancels the call, which still gets a result. */
  signal?: AbortSignal;
  /** Gets a line of progress now and then, such as the latest that a command has printed. */
  onProgress?(text: string): void;
  /** In place of the runtime's. */
  ask?: Ask;
  /** @internal Let later calls go ahead while this one's question is open, for callers that keep their own order. */
  stepsAside?: boolean;
}

/** Starts a runtime. Rejects with a `SetupError` if a sandbox is asked for and cannot work here. */
export async function createRuntime(options: RuntimeOptions = {}): Promise<ToolRuntime> {
  const policy = options.policy ?? createPolicy({ cwd: process.cwd(), home: homedir() });
  const { sessionId: id = randomUUID(), env = process.env, transcriptPath, readBeforeWrite = true } = options;
  const sandbox = options.sandbox ? await Sandbox.start(policy, env) : undefined;
  return new ToolRuntime(new Session({ id, policy, env, transcriptPath, sandbox, readBeforeWrite }), options, sandbox);
}

/** Runs tool calls through one pipeline. Every call gets exactly one result, and no method rejects. */
export class ToolRuntime {
  /** Its tools, to list for a model or to look up. */
  readonly tools: ToolRegistry;
  private readonly scheduler = new Scheduler();
  private readonly running = new Map<Call, Promise<Ending>>();
  private isClosed = false;

  /** @internal */
  constructor(
    private readonly session: Session,
    private readonly options: RuntimeOptions,
    private readonly ownSandbox?: Sandbox,
  ) {
    this.tools = new ToolRegistry(options.tools ?? builtinTools);
  }

  /** With the rules that `always` answers have added. */
  get policy(): Policy {
    return this.session.policy;
  }

  /** Set once a hook has ended the run, by `continue: false` or `defer`. Later calls are cancelled until `resume`. */
  get stopReason(): string | undefined {
    return this.session.stopReason;
  }

  /** Lets calls run again after a hook has ended the run, as for the user's next prompt. */
  resume(): void {
    this.session.stopReason = undefined;
  }

  /** The file that a path in a call's input leads to, the same for all its spellings. */
  readonly realPath = (path: string): string => {
    try {
      return resolvePath(this.session.resolve(path));
    } catch {
      // The call that uses it will say what is wrong.
      return path;
    }
  };

  /** Runs one call, in order with all that were made before it. */
  call(use: ToolUse, options: CallOptions = {}): Promise<ToolResult> {
    return this.submit(use, options, this.scheduler);
  }

  /** Runs a model's calls, and returns the message that answers them. */
  async run(uses: readonly ToolUse[], options: CallOptions = {}): Promise<ToolResultMessage> {
    return { role: "user", content: await Promise.all(uses.map((use) => this.call(use, options))) };
  }

  /** Cancels all calls, now and to come, and ends every process that they started. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const call of this.running.keys()) call.stop();
    await Promise.all(this.running.values());
    await this.session.groups.close();
    this.session.shell.close();
    await this.ownSandbox?.close();
  }

  /** @internal */
  forSubagent(options: Pick<RuntimeOptions, "tools" | "onEvent">): ToolRuntime {
    return new ToolRuntime(this.session.forSubagent(), { ...this.options, ...options });
  }

  private async submit(
    use: ToolUse,
    options: CallOptions,
    scheduler: Scheduler,
    parentId?: string,
  ): Promise<ToolResult> {
    const { id, input } = use;
    const started = performance.now();
    const tool = this.tools.find(use.name);
    const name = tool?.name ?? use.name;
    if (tool) this.tools.noteCall(id, tool);
    this.emit({
      type: "block",
      block: { kind: "tool_call", id, parentId, name, input, status: "running", time: now() },
    });

    const ending = tool ? await this.runCall(use, tool, options, scheduler) : this.unknown(name);
    const { content, durationMs, ...facts } = ending;
    if (this.options.onEvent) {
      const images = imagesOf(content).map(({ source }) => ({ mediaType: source.media_type, data: source.data }));
      const outcome = { ...facts, result: textOf(content), images: images[0] && images, endTime: now() };
      this.emit({ type: "result", callId: id, parentId, outcome });
    }
    const report = { id, name, status: facts.status, durationMs, totalMs: performance.now() - started };
    quietly(() => this.options.onCallEnd?.(report));
    return { type: "tool_result", tool_use_id: id, content, is_error: facts.status !== "ok" };
  }

  private async runCall(use: ToolUse, tool: Tool, options: CallOptions, scheduler: Scheduler): Promise<Ending> {
    const { signal, onProgress, ask = this.options.ask, stepsAside = false } = options;
    // The outer call holds its place in the order, so the inner ones keep an order of their own.
    const inner = new Scheduler();
    const call = new Call(use, tool, {
      session: this.session,
      scheduler,
      hooks: this.options.hooks ?? [],
      emit: this.emit,
      ask,
      stepsAside,
      onProgress: onProgress && ((text) => quietly(() => onProgress(text))),
      runCalls: (uses, innerSignal) => {
        const innerOptions = { signal: innerSignal, onProgress, ask };
        return Promise.all(uses.map((each) => this.submit(each, innerOptions, inner, use.id)));
      },
    });
    const stop = () => call.stop();
    if (signal?.aborted || this.isClosed) stop();
    // A turn with more than ten calls is no leak.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener("abort", stop);
    const ending = call.run();
    this.running.set(call, ending);
    try {
      return await ending;
    } finally {
      this.running.delete(call);
      signal?.removeEventListener("abort", stop);
    }
  }

  private unknown(name: string): Ending {
    const names = this.tools.forContext({ policy: this.policy }).map((tool) => tool.name);
    const content = `There is no tool named ${JSON.stringify(String(name).slice(0, 100))}. The tools are: ${names.join(", ")}.`;
    return { status: "error", content, durationMs: 0 };
  }

  private readonly emit: Emit = (event) => quietly(() => this.options.onEvent?.(event));
}

function now(): string {
  return new Date().toISOString();
}

/** A listener's fault must not cost a call its result. */
function quietly(action: () => void): void {
  try {
    action();
  } catch (error) {
    process.emitWarning(`A listener of the tool runtime threw: ${error instanceof Error ? error.message : error}`);
  }
}
