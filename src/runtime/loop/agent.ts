import { homedir } from "node:os";
import type { Bill } from "../../pricing/bill.js";
import { loadPrices, pricesPath } from "../../pricing/overrides.js";
import type { Emit } from "../../transcript/events.js";
import { asFields, asFieldsList } from "../../transcript/values.js";
import { createPolicy, type Policy } from "../permissions/policy.js";
import { createRunTool } from "../script/run-tool.js";
import { builtinTools } from "../tools/builtin/index.js";
import { createRuntime, type RuntimeOptions, type ToolRuntime } from "../tools/runtime.js";
import type { Tool } from "../tools/tool.js";
import { Briefing } from "./briefing.js";
import { chooseSettings } from "./choose-settings.js";
import { Conversation, type Shared, type StopReason } from "./conversation.js";
import { AgentError } from "./errors.js";
import { Journal } from "./journal.js";
import { nativeProtocol, tagsProtocol } from "./protocols.js";
import { type ConnectOptions, connect } from "./providers/connect.js";
import { Recorder } from "./recorder.js";
import { DEFAULT_MAX_TURNS, type RunSettings } from "./settings.js";
import { createAgentTool, type SubagentJob } from "./subagent.js";
import { projectInstructions, sectionsFor } from "./system-prompt.js";

/** For `runAgent`. */
export interface AgentOptions
  extends Partial<RunSettings>,
    ConnectOptions,
    Omit<RuntimeOptions, "sessionId" | "readBeforeWrite" | "transcriptPath" | "onEvent"> {
  /** The most replies to one prompt. Default: 100. */
  maxTurns?: number;
  /** In US dollars at list prices, subagents included. It is checked before each request. */
  maxCost?: number;
  /** The path of a run's log, to go on with. */
  resume?: string;
  /** Gets the run as transcript events, with text as it streams in. */
  onEvent?: Emit;
  /** @internal */
  onEarlierEvent?: Emit;
}

/** How a run ended. */
export interface AgentResult {
  /** The model's last words. */
  text: string;
  stopReason: StopReason;
  /** The tokens and the cost, without those from before a resume. */
  bill: Bill;
  sessionId: string;
  /** To give to `resume`, or to `readTranscript`. */
  logPath: string;
}

/** @internal A prompt, or a slash command with the prompt that it stands for. */
export type Prompt = string | { command: string; args: string; text: string };

/** @internal A run that takes prompts in turn. */
export class Agent {
  private readonly recorder: Recorder;
  private readonly runTool = createRunTool();
  private readonly warnings: string[] = [];
  private readonly instructions: string[];
  /** Set before `start` resolves. */
  private runtime!: ToolRuntime;
  private conversation: Conversation | undefined;

  private constructor(
    private readonly options: AgentOptions & { policy: Policy },
    readonly settings: RunSettings,
    readonly journal: Journal,
    private readonly shared: Shared,
  ) {
    this.recorder = new Recorder(journal);
    this.instructions = projectInstructions(options.policy, (warning) => this.warnings.push(warning));
  }

  /** Rejects, before any request, if something that the run needs is missing. */
  static async start(options: AgentOptions): Promise<Agent> {
    const { env = process.env, policy = createPolicy({ cwd: process.cwd(), home: homedir() }) } = options;
    const prices = loadPrices(env);
    const journal = new Journal({ ...options, cwd: policy.cwd, env, prices });
    try {
      const settings = chooseSettings(options, journal.earlierHeader, env);
      const provider = await connect(settings, options, env);
      const facts = prices.factsOf(settings.model);
      let isUncounted = false;
      const checkPriced = (unpricedModel: string | undefined) => {
        if (options.maxCost === undefined || unpricedModel === undefined) return;
        const why = isUncounted
          ? "the server does not report the tokens that it uses. Use --max-turns"
          : `${unpricedModel} is unpriced. Give its price in ${pricesPath(env)}`;
        throw new AgentError(`--max-cost cannot be kept, as ${why}.`);
      };
      checkPriced(facts ? undefined : settings.model);
      const usedIds = new Set<unknown>();
      const realPath = (path: string): string => agent.runtime.realPath(path);
      const agent = new Agent({ ...options, policy }, settings, journal, {
        provider,
        protocol: settings.protocol === "tags" ? tagsProtocol(realPath) : nativeProtocol(usedIds),
        model: settings.model,
        maxTurns: options.maxTurns ?? DEFAULT_MAX_TURNS,
        maxCost: options.maxCost ?? Number.POSITIVE_INFINITY,
        contextWindow: settings.contextWindow ?? facts?.contextWindow,
        spent() {
          // A gateway may answer with another model than it was asked for.
          checkPriced(journal.bill.unpriced[0]);
          return journal.bill.cost;
        },
        onUncounted() {
          isUncounted = true;
          if (!journal.bill.unpriced.includes(settings.model)) journal.bill.unpriced.push(settings.model);
        },
        check: () => journal.log.check(),
      });
      journal.recall((record) => {
        if (!record.isSidechain) agent.recorder.recall(record);
        for (const { id } of asFieldsList(asFields(record.message).content)) usedIds.add(id);
      });
      await agent.startRuntime();
      return agent;
    } catch (error) {
      journal.log.close();
      throw error;
    }
  }

  /** Works until the model's turn ends. Without a prompt, it goes on from where the conversation stands. */
  async send(prompt: Prompt | undefined, signal: AbortSignal = new AbortController().signal): Promise<AgentResult> {
    const { recorder, journal } = this;
    const started = Date.now();
    this.conversation ??= await this.begin();
    this.runtime.resume();
    if (typeof prompt === "object") recorder.command(prompt.command, prompt.args);
    if (typeof prompt === "string") recorder.prompt(prompt);
    else recorder.tell(prompt?.text ?? "Go on from where you stopped.");
    for (const warning of this.warnings.splice(0)) recorder.warn(warning);

    const stopReason = await this.conversation.run(signal);
    if (stopReason !== "interrupted") recorder.turnEnded(Date.now() - started);
    journal.log.check();
    const { bill, sessionId, log } = journal;
    return { text: this.conversation.lastText, stopReason, bill, sessionId, logPath: log.path };
  }

  async close(): Promise<void> {
    await this.runtime.close();
    await this.runTool.dispose();
    this.journal.log.close();
  }

  private async startRuntime(): Promise<void> {
    const { options, journal } = this;
    this.runtime = await createRuntime({
      ...options,
      tools: this.withRunTool(
        [createAgentTool((job) => this.runSubagent(job)), ...(options.tools ?? builtinTools)],
        this.runTool,
      ),
      sessionId: journal.sessionId,
      transcriptPath: journal.log.path,
      onEvent: this.recorder.onToolEvent,
    });
  }

  private async begin(): Promise<Conversation> {
    const { recorder } = this;
    this.journal.begin(this.settings);
    for (const { id } of recorder.history.openCalls) {
      const output = "the run ended while this call was open, so it may have done all, some or none of its work";
      recorder.result(id, { status: "cancelled", result: `There is no result: ${output}.`, output });
    }
    const conversation = await this.converse("main", recorder, this.runtime);
    conversation.brief();
    return conversation;
  }

  private async converse(role: "main" | "subagent", recorder: Recorder, runtime: ToolRuntime): Promise<Conversation> {
    const { policy } = runtime;
    const { instructions = "", specs } = await this.shared.protocol.offer(runtime.tools.forContext({ policy }));
    const briefing = new Briefing(sectionsFor(role, policy, instructions, this.instructions), specs);
    return new Conversation(this.shared, recorder, runtime, briefing);
  }

  private async runSubagent({ callId, prompt, isReadOnly, signal, onCall }: SubagentJob) {
    const parent = this.runtime;
    const recorder = new Recorder(this.journal, callId);
    const runTool = createRunTool();
    const tools = (isReadOnly ? parent.tools.readOnly() : parent.tools.enabled()).filter((tool) => tool.forSubagents);
    const runtime = parent.forSubagent({
      tools: this.withRunTool(tools, runTool),
      onEvent(event) {
        recorder.onToolEvent(event);
        if (event.type === "block" && event.block.kind === "tool_call") onCall(event.block);
      },
    });
    try {
      const conversation = await this.converse("subagent", recorder, runtime);
      recorder.prompt(prompt);
      const stopReason = await conversation.run(signal);
      return { stopReason, text: conversation.lastText };
    } finally {
      await runtime.close();
      await runTool.dispose();
    }
  }

  private withRunTool(tools: Tool[], runTool: Tool): Tool[] {
    return this.settings.protocol === "tags" ? [...tools, runTool] : tools;
  }
}

/** Gives a model one task, and runs its calls until its turn ends. Rejects with an `AgentError` if it cannot go on. */
export async function runAgent(options: AgentOptions & { task: string; signal?: AbortSignal }): Promise<AgentResult> {
  if (!options.task?.trim()) throw new AgentError("the task is empty.");
  const agent = await Agent.start(options);
  try {
    return await agent.send(options.task, options.signal);
  } finally {
    await agent.close();
  }
}
