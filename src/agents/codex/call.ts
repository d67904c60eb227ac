import { asText, type Fields } from "../../transcript/values.js";
import { parseArguments } from "../shared/message-parts.js";

/** A Responses API item whose type ends in `_call`. */
export function callOf(item: Fields): { id: string | undefined; name: string; input: unknown } {
  const namespace = asText(item.namespace)?.startsWith("mcp__") ? `${asText(item.namespace)}__` : "";
  const name =
    namespace.replace(/_{4}$/, "__") + (asText(item.name) ?? "") || (asText(item.type) ?? "").replace(/_call$/, "");
  const input = parseArguments(item.arguments) ?? item.input ?? item.action ?? {};
  return { id: asText(item.call_id) ?? asText(item.id), name, input };
}

/** What a tool's output can say of how it ended. */
export type ToolKind = "command" | "poll" | "script" | "wait" | "patch" | "content" | "other";

const KINDS = new Map<unknown, ToolKind>([
  ...["shell", "shell_command", "local_shell", "container.exec", "exec_command"].map(
    (name) => [name, "command"] as const,
  ),
  ["write_stdin", "poll"],
  ["exec", "script"],
  ["wait", "wait"],
  ["apply_patch", "patch"],
  ...["read_file", "grep_files", "list_dir"].map((name) => [name, "content"] as const),
]);

export function kindOf(toolName: string | undefined): ToolKind {
  return KINDS.get(toolName) ?? (toolName?.startsWith("mcp__") ? "content" : "other");
}

/** The tools that start a subagent, or give it its next job. */
export const DELEGATING = new Set<unknown>(["spawn_agent", "send_input", "followup_task"]);
