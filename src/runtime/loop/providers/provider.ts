import type { ApiMessage, OnPiece } from "../../../agents/recording/api/reply.js";
import type { Fields } from "../../../transcript/values.js";
import type { ContentPart, ToolResult, ToolUse } from "../../tools/messages.js";
import type { RunSettings } from "../settings.js";

export type UserPart = ContentPart | ToolResult;

export type Message =
  | { role: "user"; content: UserPart[] }
  /** `calls` are those that the next message answers as `tool_result`s, under the ids that it uses. */
  | { role: "assistant"; verbatim: Fields; calls: ToolUse[] };

export interface ToolSpec {
  name: string;
  description: string;
  input_schema: Fields & { type: "object" };
}

/** What comes before the messages. */
export interface Preamble {
  system: string;
  tools: ToolSpec[];
}

export interface ModelRequest extends Preamble {
  messages: Message[];
}

export interface Reply {
  message: ApiMessage;
  /** The message in the provider's own shape, where that is another. */
  providerMessage?: Fields;
  requestId?: string;
}

/** A reply as far as it came, and why it came no further. */
export interface Attempt extends Reply {
  failure?: Failure;
}

export interface Failure {
  /**
   * What can be done about it. `unreachable` is worth a retry only if the server has answered before, and `thinking`
   * only without the model's earlier thinking.
   */
  kind: "retry" | "unreachable" | "context" | "thinking" | "fatal";
  /** One sentence for the user. */
  message: string;
  status?: number;
  retryAfterMs?: number;
}

export interface Provider {
  /** The most tokens that a reply may take. */
  readonly replyTokens: number;
  /** Whether thinking may go back only while all that came before it is unchanged. */
  readonly bindsThinking: boolean;
  /** Makes one request, and does not retry or reject. */
  send(request: ModelRequest, signal: AbortSignal, onPiece: OnPiece): Promise<Attempt>;
}

export interface Connection {
  model: string;
  api: RunSettings["api"];
  baseUrl: string;
  apiKey: string | undefined;
  /** The variable that the key comes from, for messages. */
  keyName: string;
  maxTokens: number | undefined;
  env: NodeJS.ProcessEnv;
}
