// The pieces that tools' `actions` are built from.
import { shellQuote } from "../../text/shell-quote.js";
import type { Action, ShellAction, Todo } from "../../transcript/facts.js";
import { asFieldsList, asText, type Fields } from "../../transcript/values.js";
import type { ToolSpec } from "./tool-spec.js";

type Actions = Required<Pick<ToolSpec, "actions">>;

const onPath =
  (type: "read" | "search" | "write", fallback?: string) =>
  (...fields: string[]): Actions => ({
    actions(input: Fields) {
      const path = fields.map((field) => asText(input[field])).find(Boolean) ?? fallback;
      return [path === undefined ? undefined : { type, path }];
    },
  });

/** Each takes the names of the fields that may hold the path. */
export const readsPath = onPath("read");
export const searchesPath = onPath("search", ".");
export const writesPath = onPath("write");

/** Takes the names of the fields that may hold the skill's name, or a command with its arguments. */
export const loadsSkill = (...fields: string[]): Actions => ({
  actions(input: Fields) {
    const name = /\S+/.exec(fields.map((field) => asText(input[field])).find(Boolean) ?? "")?.[0];
    return [name === undefined ? undefined : { type: "skill", name }];
  },
});

/** For a tool that is named `mcp__SERVER__TOOL`, or `mcp_SERVER_TOOL` as Gemini CLI has it. */
export function mcpActions(toolName: string): Action[] | undefined {
  const server = (/^mcp__(.+?)__./.exec(toolName) ?? /^mcp_([^_]+)_./.exec(toolName))?.[1];
  return server === undefined ? undefined : [{ type: "mcp", server }];
}

export const asksUser: Actions = { actions: () => [{ type: "question" }] };
export const internal: Actions = { actions: () => [{ type: "internal" }] };

/** One that was dropped is no longer open either. Any other word leaves it open. */
const CLOSED_TODO = /^(?:todo_status_)?(?:completed?|done|cancell?ed|deleted|abandoned|skipped)$/i;

export function todoOf(item: Fields): Todo {
  const status = item.completed === true ? "done" : asText(item.status);
  const open = /in.progress$/i.test(status ?? "") ? "in_progress" : "pending";
  return {
    text: asText(item.subject ?? item.content ?? item.step ?? item.description ?? item.text),
    status: status === undefined ? undefined : CLOSED_TODO.test(status) ? "done" : open,
  };
}

/** Takes the name of the field that holds the whole list. */
export const listsTodos = (field: string): Actions => ({
  actions: (input) => [{ type: "internal", todos: asFieldsList(input[field]).map(todoOf) }],
});

/** From a command line, or from the words of one, which mostly just hand a script to a shell. */
export function shellAction(logged: unknown, folder?: unknown): ShellAction | undefined {
  const words = Array.isArray(logged) ? logged.filter((word) => typeof word === "string") : undefined;
  const isWrapped = words?.length === 3 && /sh$/.test(words[0] ?? "") && /^-l?c$/.test(words[1] ?? "");
  const command = asText(isWrapped ? words[2] : (words?.map(shellQuote).join(" ") ?? logged));
  return command ? { type: "shell", command, cwd: asText(folder) } : undefined;
}
