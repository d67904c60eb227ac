// OpenTelemetry's GenAI conventions are still in development, so all their names are in this file.
import { stringify } from "../../text/json.js";
import { truncate } from "../../text/truncate.js";
import { type Block, isFailure, type RequestBlock, type ToolCallBlock } from "../../transcript/blocks.js";
import type { SessionInfo } from "../../transcript/events.js";
import { inputOf, type ResponseUsage } from "../../transcript/usage.js";
import type { Attributes, Counts, Span } from "./span.js";

export type Operation = Pick<Span, "name" | "kind" | "attributes" | "failed" | "isOpen">;

/** Collectors refuse a whole request that is over a few megabytes. */
const MAX_CONTENT = 256 * 1024;
const MODEL_PROVIDERS: [RegExp, string][] = [
  [/claude/, "anthropic"],
  [/^(?:gpt|o\d|codex)/, "openai"],
  [/gemini/, "gcp.gemini"],
  [/deepseek/, "deepseek"],
  [/grok/, "x_ai"],
  [/mistral|codestral|devstral|magistral/, "mistral_ai"],
  [/kimi/, "moonshot_ai"],
];

const providerOf = (name = "") => MODEL_PROVIDERS.find(([pattern]) => pattern.test(name))?.[1];
const bounded = (text: string | undefined) => text && truncate(text, MAX_CONTENT);

/** Describes the spans of one session. Text from the conversation is in them only `withContent`. */
export class Conventions {
  constructor(
    private readonly info: SessionInfo,
    private readonly withContent: boolean,
  ) {}

  session(): Operation {
    const { agent = "agent", version, cwd, title } = this.info;
    const project = cwd?.split(/[/\\]/).findLast(Boolean);
    const facts = { "gen_ai.agent.name": agent, "gen_ai.agent.version": version, "toolreel.project": project };
    return this.described(`session ${agent}`, facts, () => ({ "toolreel.title": title, "toolreel.cwd": cwd }));
  }

  /** A turn or a subagent, with its own blocks. */
  agent(blocks: Block[], isSubagent: boolean): Operation {
    const name = isSubagent ? "subagent" : (this.info.agent ?? "agent");
    const last = blocks.findLast(({ kind }) => kind === "text" || kind === "tool_call" || kind === "api_error");
    const facts = {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": providerOf(this.info.agent),
      "gen_ai.agent.name": name,
      "toolreel.turn": blocks[0]?.turn,
      "error.type": last?.kind === "api_error" ? last.kind : undefined,
    };
    const asked = blocks.filter(({ kind }) => kind === "prompt" || kind === "command" || kind === "brief");
    return this.described(`invoke_agent ${name}`, facts, () => ({ "gen_ai.input.messages": messages("user", asked) }));
  }

  chat(blocks: Block[], usage: ResponseUsage | undefined, request: RequestBlock | undefined): Operation {
    const model = usage?.model ?? request?.model;
    const refusal = (request?.status ?? 0) >= 400 ? String(request?.status) : undefined;
    const facts = {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": providerOf(model) ?? providerOf(this.info.agent) ?? "unknown",
      "gen_ai.request.model": request?.model ?? model,
      "gen_ai.response.model": usage?.model,
      "gen_ai.response.id": usage?.id,
      "gen_ai.response.time_to_first_chunk": request?.firstTokenMs && request.firstTokenMs / 1000,
      "error.type": refusal ?? blocks.find(({ kind }) => kind === "api_error")?.kind,
    };
    const content = () => ({ "gen_ai.output.messages": messages("assistant", blocks) });
    return { ...this.described(model ? `chat ${model}` : "chat", facts, content), kind: "client" };
  }

  tool(call: ToolCallBlock): Operation {
    const facts = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.name,
      "gen_ai.tool.call.id": call.id,
      "process.exit.code": call.exitCode,
      "toolreel.status": call.status,
      "toolreel.exit_unknown": call.exitUnknown && "true",
      "error.type": isFailure(call.status) ? call.status : undefined,
    };
    const operation = this.described(`execute_tool ${call.name}`, facts, () => ({
      "gen_ai.tool.call.arguments": bounded(stringify(call.input)),
      "gen_ai.tool.call.result": bounded(call.result),
    }));
    return { ...operation, isOpen: call.status === "running" || call.status === "unanswered" };
  }

  private described(name: string, facts: Attributes, content: () => Attributes): Operation {
    const { id } = this.info;
    const attributes = { ...facts, "gen_ai.conversation.id": id, "session.id": id, ...(this.withContent && content()) };
    return { name, kind: "internal", attributes, failed: facts["error.type"] !== undefined };
  }
}

export function countsOf(usage: ResponseUsage): Counts {
  const { outputTokens: output, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = usage;
  if (usage.lacksInput) return { output };
  // Unlike ours, the conventions' input includes what is cached.
  return { input: inputOf(usage), output, ...(!usage.sum?.hidesCache && { cacheRead, cacheWrite }) };
}

export function usageAttributes({ input, output, cacheRead, cacheWrite }: Counts): Attributes {
  return {
    "gen_ai.usage.input_tokens": input,
    "gen_ai.usage.output_tokens": output,
    "gen_ai.usage.cache_read.input_tokens": cacheRead,
    "gen_ai.usage.cache_write.input_tokens": cacheWrite,
    // The earlier name of the last, which stores and our users' queries still read.
    "gen_ai.usage.cache_creation.input_tokens": cacheWrite,
  };
}

function messages(role: "user" | "assistant", blocks: Block[]): string | undefined {
  const parts = blocks.flatMap((block): object[] => {
    if (block.kind === "tool_call") return [{ type: "tool_call", id: block.id, name: block.name }];
    if (!("text" in block) || !block.text) return [];
    return [{ type: block.kind === "thinking" ? "reasoning" : "text", content: bounded(block.text) }];
  });
  const hasCalls = blocks.some(({ kind }) => kind === "tool_call");
  const reason = role === "user" ? undefined : hasCalls ? "tool_call" : "stop";
  return parts.length > 0 ? stringify([{ role, parts, finish_reason: reason }]) : undefined;
}
