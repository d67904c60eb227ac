import { always, byField, checklistView, firstLineOf, firstOf, textView } from "../../render/presenters/parts.js";
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { internal, shellAction, todoOf } from "../shared/actions.js";
import {
  editTool,
  fetchTool,
  internalTool,
  internalToolCalled,
  listTool,
  oneEdit,
  patchTool,
  readTool,
  searchTool,
  shellTool,
  skillTool,
  subagentTool,
  toolsNamed,
  writeTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";
import { fileEditor } from "../swe-agent/file-editor.js";

/** With `is_input`, the text goes to a command that is still running. Without a text, it only waits for one. */
const terminal: ToolSpec = {
  ...shellTool(),
  label: (input) => firstOf("summary", "command")(input) ?? "wait",
  actions: ({ command, is_input }) => [
    (is_input !== true && is_input !== "true" && shellAction(command)) || { type: "internal" },
  ],
};

const tasksIn = ({ task_list }: Fields) =>
  asFieldsList(task_list).map(({ title, status }) => ({
    text: title,
    status: status === "done" ? "completed" : status === "in_progress" ? status : "pending",
  }));

const taskTracker: ToolSpec = {
  ...always("tasks", {
    fields: ["task_list"],
    render: (input) => checklistView("tasks").render({ tasks: tasksIn(input) }),
  }),
  actions: (input) => [{ type: "internal", todos: input.command === "plan" ? tasksIn(input).map(todoOf) : undefined }],
};

const BROWSER_ACTIONS = `click type get_state get_content scroll go_back list_tabs switch_tab close_tab get_storage
  set_storage start_recording stop_recording`;
const inBrowser: ToolSpec = { label: (input) => firstOf("summary", "text", "direction", "tab_id")(input) ?? "page" };
const script = (syntax: string): ToolSpec => ({
  label: ({ code }) => firstLineOf(code),
  views: [textView("code", syntax)],
});

export const tools: Tools = {
  terminal,
  bash: terminal,
  execute_bash: terminal,
  execute_ipython_cell: script("python"),

  file_editor: fileEditor,
  planning_file_editor: fileEditor,
  str_replace_editor: fileEditor,
  apply_patch: patchTool("patch"),
  read_file: readTool("file_path", "path"),
  write_file: writeTool(["file_path", "path"], "content"),
  edit: editTool(["file_path"], oneEdit("old_string", "new_string")),
  edit_file: { ...editTool(["path"], oneEdit("old_str", "new_str")), views: [textView("content")] },
  list_directory: listTool("dir_path"),
  glob: searchTool(["pattern"], ["path"]),
  grep: searchTool(["pattern"], ["path"]),

  browser: script("python"),
  browser_navigate: fetchTool(),
  web_read: fetchTool(),
  ...toolsNamed(BROWSER_ACTIONS, inBrowser, "browser_"),

  task: subagentTool(["description", "summary", "prompt"], ["subagent_type"]),
  delegate: {
    label: (input) => Object.keys(asFields(input.tasks)).join(", ") || firstOf("summary", "agent", "command")(input),
    returns: "markdown",
    actions: ({ command, agent }) => [
      command === "spawn" ? { type: "internal" } : { type: "agent", name: asText(agent) ?? "general" },
    ],
  },
  delegate_to_browsing_agent: subagentTool(["task"]),
  workflow: byField("name"),
  invoke_skill: skillTool("name"),
  task_tracker: taskTracker,
  think: { label: ({ thought }) => firstLineOf(thought), views: [textView("thought", "markdown")], ...internal },
  finish: { label: (input) => firstOf("summary")(input) ?? "task", ...internal },
  switch_llm: internalTool("profile_name"),
  request_condensation: internalToolCalled("history"),
  consult_tom: internalTool("reason"),
  inspect_image_with_vision: byField("question"),
};
