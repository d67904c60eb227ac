import { always, byField, firstLineOf, firstOf, textView } from "../../render/presenters/parts.js";
import { asList, asText, type Fields } from "../../transcript/values.js";
import { asksUser, internal } from "../shared/actions.js";
import {
  editTool,
  fetchTool,
  internalTool,
  internalToolCalled,
  oneEdit,
  patchTool,
  questionTool,
  readTool,
  shellTool,
  skillTool,
  subagentTool,
  writeTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

const bash = shellTool();
const powershell: ToolSpec = {
  ...bash,
  actions: ({ command }) => [{ type: "shell", command: asText(command) ?? "", isPowerShell: true }],
};
const runningShell = internalTool("shellId", "sessionId");

const search: ToolSpec = {
  ...byField("pattern"),
  actions: ({ path, paths = path ?? "." }) =>
    [paths].flat().map((each) => ({ type: "search", path: asText(each) ?? "." })),
};

const view = readTool("path");
const create = writeTool(["path"], "file_text", { created: /^Created file/ });
const edit = editTool(["path"], oneEdit("old_str", "new_str"));

/** Early versions had one tool for all three. */
const editorFor = ({ command }: Fields) => (command === "view" ? view : command === "create" ? create : edit);
const editor: ToolSpec = {
  ...edit,
  views: [create, edit].flatMap(({ views = [] }) => views),
  actions: (input) => editorFor(input).actions?.(input) ?? [],
  changes: (call, outcome) =>
    call.actions?.[0]?.type === "write"
      ? (create.changes?.(call, outcome) ?? edit.changes?.(call, outcome))
      : undefined,
};

const sql = { ...byField("description", "query"), views: [textView("query", "sql")], ...internal };

export const tools: Tools = {
  bash,
  local_shell: bash,
  powershell,
  read_bash: runningShell,
  write_bash: runningShell,
  stop_bash: runningShell,
  list_bash: internalToolCalled("shells"),
  read_powershell: runningShell,
  write_powershell: runningShell,
  stop_powershell: runningShell,
  list_powershell: internalToolCalled("shells"),

  view,
  show_file: view,
  create,
  edit,
  str_replace: edit,
  str_replace_editor: editor,
  apply_patch: patchTool(),
  glob: search,
  grep: search,
  rg: search,
  lsp: byField("operation"),

  web_fetch: fetchTool(),
  web_search: byField("query"),
  fetch_copilot_cli_documentation: internalToolCalled("documentation"),
  skill: skillTool("skill"),
  tool_search_tool_regex: internalTool("pattern"),

  task: subagentTool(["description", "name"], ["agent_type"]),
  read_agent: { ...byField("agent_id"), returns: "markdown", ...internal },
  write_agent: {
    label: (input) => firstOf("agent_id", "scope")(input) ?? asText(asList(input.agent_ids)[0]),
    ...internal,
  },
  list_agents: internalToolCalled("agents"),

  ask_user: questionTool("question", "message"),
  exit_plan_mode: {
    label: ({ summary }) => firstLineOf(summary) ?? "plan",
    views: [textView("summary", "markdown")],
    ...asksUser,
  },
  task_complete: {
    label: ({ summary }) => firstLineOf(summary),
    views: [textView("summary", "markdown")],
    ...internal,
  },
  report_intent: internalTool("intent"),
  think: { label: ({ thought }) => firstLineOf(thought), ...internal },
  update_todo: { ...always("todos", textView("todos", "markdown")), ...internal },
  store_memory: internalTool("subject", "fact"),
  sql,
  session_store_sql: sql,
};
