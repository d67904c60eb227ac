import { z } from "zod";
// Loading this registers the presenters of the built-in tools.
import "../../agents/registry.js";
import { paragraphsToText } from "../../render/paragraph.js";
import { abbreviateToolInput, displayNameOf, presenterOf, registerPresenter } from "../../render/presenters/table.js";
import { drawResult } from "../../render/result.js";
import { stringify } from "../../text/json.js";
import type { FileChange, Outcome } from "../../transcript/blocks.js";
import type { Effect, Verdict } from "../permissions/types.js";
import type { Content, ToolResult, ToolUse } from "./messages.js";
import type { Session } from "./session.js";

type MaybePromise<T> = T | Promise<T>;

/** What a tool is given with each call. */
export interface ToolContext {
  callId: string;
  /** The working folder. */
  cwd: string;
  /** Aborts when the call is cancelled or out of time. */
  signal: AbortSignal;
  /** A path from the input as the policy judges it: from the working folder, or from home for `~/`. */
  resolve(path: string): string;
  /** Puts one more effect, found while running, to the policy and if need be the user. Throws if it is refused. */
  authorize(effect: Effect): Promise<void>;
  /** Runs calls of other tools, each through the whole pipeline, in order with its earlier ones. `signal` cancels them. */
  runCalls(calls: ToolUse[], signal?: AbortSignal): Promise<ToolResult[]>;
  /** @internal */
  session: Session;
}

/** What a call yields: any amount of progress, then one result. */
export type ToolUpdate<Output> = { type: "progress"; text: string } | { type: "result"; data: Output };

/** A tool as its author writes it, for `defineTool`. */
export interface ToolDefinition<Input, Output> {
  /** Up to 64 letters, digits, `_` and `-`. */
  name: string;
  /** Other names that calls and rules may use. */
  aliases?: string[];
  /** One sentence for people. */
  description: string | (() => MaybePromise<string>);
  /** Instructions for the model. By default, the description. */
  prompt?: string | (() => MaybePromise<string>);
  /** Must describe an object. Input that does not fit is refused, with the fields that are wrong. */
  inputSchema: z.ZodType<Input>;
  /** Asked once, when a runtime starts. Default: true. */
  isEnabled?(): boolean;
  /** Read-only calls run together and, unless a rule or an effect says otherwise, need no approval. Default: false. */
  isReadOnly?: boolean | ((input: Input) => boolean);
  /** False for a tool that is not read-only but changes nothing of the user's by itself. */
  needsApproval?: boolean;
  /** False keeps the tool from subagents. */
  forSubagents?: boolean;
  /** Whether it reaches beyond this machine's files. Default: true. */
  isOpenWorld?: boolean;
  /** Default: 10 minutes. */
  timeoutMs?: number;
  /** A longer result is cut to its head and tail. Default: 32,000. */
  maxResultLength?: number;

  /** Runs before the policy, as does `validateInput`, so neither may change or reveal anything. */
  preprocess?(input: Input, context: ToolContext): MaybePromise<Input>;
  /** Returns what is wrong with the input, if anything. */
  validateInput?(input: Input, context: ToolContext): MaybePromise<string | undefined>;
  /** The files, commands and hosts that the call would touch, for the rules to judge. */
  effects?(input: Input, context: ToolContext): Effect[];
  /** Can only make the policy's decision stricter. */
  checkPermissions?(
    input: Input,
    context: ToolContext,
  ): MaybePromise<{ decision: Verdict; reason?: string } | undefined>;
  /** The changes to show when the user is asked. */
  previewChanges?(input: Input, context: ToolContext): MaybePromise<FileChange[]>;
  /** Does the work. Throw a `ToolError` to fail with a message for the model. */
  call(input: Input, context: ToolContext): AsyncIterable<ToolUpdate<Output>>;
  /** By default, text as it is and anything else as JSON. */
  renderResultForAssistant?(output: Output): Content;
  /** Facts for the transcript. A `status` other than `ok` makes the result an error. */
  describeOutcome?(output: Output): Partial<Pick<Outcome, "status" | "output" | "exitCode" | "changes">>;

  /** These three go into the presenter table, so that `show` draws the tool the same way. */
  userFacingName?(): string;
  renderToolUseMessage?(input: Input): string;
  renderToolResultMessage?(outcome: Outcome): string;
}

type Optional = "preprocess" | "validateInput" | "effects" | "previewChanges" | "describeOutcome";
type Normalised = "description" | "prompt" | "isReadOnly";

/** A definition with its defaults filled in. */
export interface Tool<Input = unknown, Output = unknown>
  extends Required<Omit<ToolDefinition<Input, Output>, Optional | Normalised>>,
    Pick<ToolDefinition<Input, Output>, Optional> {
  description(): Promise<string>;
  prompt(): Promise<string>;
  /** The schema, for a model's request. */
  readonly inputJsonSchema: { type: "object"; [keyword: string]: unknown };
  isReadOnly(input: Input): boolean;
  /** Read-only whatever its input. */
  isAlwaysReadOnly: boolean;
}

/** Makes a tool from a plain object. The input's type comes from the schema. */
export function defineTool<Input, Output>(definition: ToolDefinition<Input, Output>): Tool<Input, Output> {
  const { name, description, prompt = description, inputSchema, isReadOnly = false } = definition;
  if (!/^[a-zA-Z0-9_-]{1,64}$/.test(name)) {
    throw new TypeError(`"${name}" cannot be a tool's name: use up to 64 letters, digits, _ and -`);
  }
  addToPresenterTable(definition);
  // A field that is set to undefined keeps its default. Otherwise `needsApproval: undefined` would skip the question.
  const entries = Object.entries(definition).filter(([, value]) => value !== undefined);
  const given = Object.fromEntries(entries) as unknown as typeof definition;
  let jsonSchema: Tool["inputJsonSchema"] | undefined;
  return {
    aliases: [],
    isEnabled: () => true,
    needsApproval: true,
    forSubagents: true,
    isOpenWorld: true,
    timeoutMs: 600_000,
    maxResultLength: 32_000,
    checkPermissions: () => undefined,
    renderResultForAssistant: (output) => (typeof output === "string" ? output : stringify(output)),
    ...given,
    description: async () => (typeof description === "string" ? description : description()),
    prompt: async () => (typeof prompt === "string" ? prompt : prompt()),
    get inputJsonSchema() {
      jsonSchema ??= { ...z.toJSONSchema(inputSchema, { io: "input", unrepresentable: "any" }), type: "object" };
      return jsonSchema;
    },
    isReadOnly: typeof isReadOnly === "boolean" ? () => isReadOnly : isReadOnly,
    isAlwaysReadOnly: isReadOnly === true,
    userFacingName: () => displayNameOf({ name }),
    renderToolUseMessage: (input) => abbreviateToolInput(name, input),
    renderToolResultMessage(outcome) {
      const drawn = drawResult({ kind: "tool_call", id: "", index: 0, turn: 1, name, input: {}, ...outcome }, {});
      return paragraphsToText(drawn ? [drawn] : []).trimEnd();
    },
  };
}

function addToPresenterTable<Input, Output>(definition: ToolDefinition<Input, Output>): void {
  const { name, inputSchema, userFacingName, renderToolUseMessage, renderToolResultMessage } = definition;
  if (!userFacingName && !renderToolUseMessage && !renderToolResultMessage) return;
  const existing = presenterOf({ name });
  registerPresenter(name, {
    ...existing,
    name: userFacingName?.() ?? existing?.name,
    result: renderToolResultMessage ?? existing?.result,
    label(input) {
      if (!renderToolUseMessage) return existing?.label?.(input);
      // A transcript also holds the calls whose input was wrong.
      const parsed = inputSchema.safeParse(input);
      return parsed.success ? renderToolUseMessage(parsed.data) : undefined;
    },
  });
}

/** The update that ends a call. */
export function result<Output>(data: Output): ToolUpdate<Output> {
  return { type: "result", data };
}
