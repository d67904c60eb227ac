import {
  always,
  baseName,
  byField,
  byFileName,
  checklistView,
  commandView,
  firstOf,
  firstQuestion,
  patchView,
  questionsView,
  textView,
} from "../../render/presenters/parts.js";
import type { Outcome } from "../../transcript/blocks.js";
import type { Action } from "../../transcript/facts.js";
import { asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import { asksUser, internal, listsTodos, readsPath, searchesPath } from "../shared/actions.js";
import { internalTool, readTool, searchTool, todoTool } from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";
import { statusesIn } from "./agent-messages.js";
import { commandsIn, toolsIn } from "./script.js";
import { commandFacts, patchFacts, scriptFacts } from "./tool-facts.js";

/** A command as a person would type it, without the `bash -lc` around it. */
function commandOf(value: unknown): string | undefined {
  if (typeof value === "string") return /^\S*sh -l?c '([^']*)'$/.exec(value)?.[1] ?? value;
  const words = asList(value).filter((word) => typeof word === "string");
  return words.length === 3 && /^-(l?c|Command)$/.test(words[1] ?? "") ? words[2] : words.join(" ");
}

/** Older versions apply a patch through the shell tool. */
function patchOf(command: unknown): string | undefined {
  return asList(command)[0] === "apply_patch" ? asText(asList(command)[1]) : undefined;
}

function patchedFiles(patch: string | undefined): string | undefined {
  const paths = [...(patch ?? "").matchAll(/\*\*\* (?:Add|Update|Delete) File: ([^\n]{1,1000})/g)];
  return paths.map(([, path]) => baseName(path?.trim())).join(", ") || undefined;
}

/** What a script ran, else what it sets out to do: its commands, the files that it patches, or the tools that it calls. */
function scriptLabel({ input }: Fields, actions: readonly Action[] = []): string {
  const script = asText(input) ?? "";
  const ran = actions.flatMap((action) => (action.type === "shell" ? action.command : []));
  const written = actions.flatMap((action) => (action.type === "write" ? baseName(action.path) : []));
  const commands = (ran.length > 0 ? ran : commandsIn(script)).join("; ");
  // A patch stands in a string there, so its line ends are escaped.
  const patched = () => patchedFiles(script.replaceAll("\\n", "\n"));
  return commands || written.join(", ") || patched() || toolsIn(script).join(", ") || "script";
}

/** A poll does not fail with its command, but says so. */
const result = ({ endedTask, output, result }: Outcome) =>
  (endedTask?.exitCode ? `The command exited with code ${endedTask.exitCode}\n` : "") + (output ?? result);
const poll: ToolSpec = { ...internal, result };

const shell: ToolSpec = {
  ...commandFacts,
  label: ({ command }) =>
    patchOf(command) ? `apply_patch ${patchedFiles(patchOf(command)) ?? ""}` : commandOf(command),
  views: [patchView("command", patchOf), commandView("command", commandOf)],
};

const messageToAgent = internalTool("message", "target");

export const tools: Tools = {
  shell,
  shell_command: shell,
  local_shell: shell,
  command_execution: shell,
  exec_command: { label: firstOf("cmd"), views: [commandView("cmd")], ...commandFacts },
  write_stdin: { label: (input) => firstOf("chars")(input) ?? "wait for output", ...poll },
  exec: { label: scriptLabel, result, views: [textView("input", "javascript")], ...scriptFacts },
  wait: { ...byField("cell_id"), ...poll },
  apply_patch: { label: ({ input }) => patchedFiles(asText(input)), views: [patchView("input")], ...patchFacts },
  file_change: {
    label: ({ changes }) =>
      asFieldsList(changes)
        .map(({ path }) => baseName(asText(path)))
        .join(", "),
    views: [{ fields: ["changes"], isEdit: true, render: () => undefined }],
  },
  update_plan: { ...always("plan", checklistView("plan")), ...listsTodos("plan") },
  todo_list: todoTool("items"),
  view_image: { ...byFileName(["path"]), ...readsPath("path") },
  read_file: readTool("file_path", "absolute_path"),
  list_dir: { ...byFileName(["dir_path"]), ...searchesPath("dir_path") },
  grep_files: searchTool(["pattern"], ["path"]),
  web_search: byField("query", "url"),
  tool_search: byField("query"),
  spawn_agent: {
    ...byField("task_name", "message"),
    actions: (input) => [{ type: "agent", name: asText(input.agent_type) ?? "default" }],
  },
  send_input: messageToAgent,
  send_message: messageToAgent,
  followup_task: messageToAgent,
  wait_agent: { ...internal, result: statusesIn },
  close_agent: { ...internal, result: statusesIn },
  resume_agent: internal,
  interrupt_agent: internal,
  list_agents: internal,
  request_user_input: { label: firstQuestion, views: [questionsView], ...asksUser },
};
