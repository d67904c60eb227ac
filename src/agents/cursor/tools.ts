import { baseName, byField, byFileName, firstLineOf, firstOf, textView } from "../../render/presenters/parts.js";
import { asFields, asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import { asksUser, internal, shellAction, todoOf, writesPath } from "../shared/actions.js";
import { replacementsIn } from "../shared/call-contents.js";
import {
  deleteTool,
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
  subagentTool,
  todoTool,
  writeTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

/** As the model names it, and as the editor does. */
export const PATH = ["path", "file_path", "target_file", "targetFile", "relativeWorkspacePath"];
const FOLDER = ["target_directory", "targetDirectory", "relative_workspace_path", "directoryPath", "path"];

const shell: ToolSpec = {
  ...shellTool(),
  label: firstOf("description", "commandDescription", "command"),
  actions: (input) => [shellAction(input.command, firstOf("working_directory", "cwd")(input))],
};

/** The field of the patch differs between versions, and a transcript has the bare text. */
const withPatch = (input: Fields) => ({ input: firstOf("input", "patch")(input) });
const barePatch = patchTool();
const patch: ToolSpec = {
  label: (input) => barePatch.label?.(withPatch(input)) || baseName(firstOf(...PATH)(input)),
  views: [...(barePatch.views ?? []), ...(patchTool("patch").views ?? [])],
  actions: (input) => barePatch.actions?.(withPatch(input)) ?? [],
  changes: (call, outcome) =>
    barePatch.changes?.({ ...call, input: asText(call.input) ?? withPatch(asFields(call.input)) }, outcome),
};

const todos: ToolSpec = {
  ...todoTool(),
  actions: (input) => [
    { type: "internal", todos: asFieldsList(input.todos).map((item) => ({ ...todoOf(item), id: asText(item.id) })) },
  ],
};

const question: ToolSpec = {
  label: (input) => asFieldsList(input.questions)[0]?.prompt ?? input.title,
  ...asksUser,
};

const mcp: ToolSpec = {
  label: firstOf("toolName", "name"),
  actions: ({ server, namespace, serverName }) => [
    { type: "mcp", server: asText(server ?? namespace ?? serverName) ?? "unknown" },
  ],
};

const read = readTool(...PATH);
const write = writeTool(PATH, "contents");
const replace = editTool(PATH, oneEdit("old_string", "new_string", "replace_all"));
const edit = (field: string): ToolSpec => ({
  ...byFileName(PATH, { ...textView(field), isEdit: true }),
  ...writesPath(...PATH),
});
const notebook = { ...byFileName(["target_notebook"]), ...writesPath("target_notebook") };
const remove = deleteTool(...PATH);
const list = listTool(...FOLDER);
const grep = searchTool(["pattern", "query"], ["path"]);
const glob = searchTool(["glob_pattern", "globPattern"], FOLDER);
const search = searchTool(["query"]);
const lints: ToolSpec = { label: ({ paths }) => baseName(asText(asList(paths)[0])) ?? "workspace" };
const webSearch = byField("search_term", "searchTerm", "query");
const task = subagentTool(["description"], ["subagent_type", "name", "subagentType"]);
const plan: ToolSpec = {
  label: (input) => asText(input.name) ?? firstLineOf(input.plan),
  views: [textView("plan", "markdown")],
  ...internal,
};
const wait: ToolSpec = { label: (input) => firstOf("task_id", "shell_id", "taskId")(input) ?? "wait", ...internal };
const toolList: ToolSpec = {
  label: (input) => firstOf("toolName", "server", "namespace", "pattern")(input) ?? "all",
  ...internal,
};

/** A transcript has the names that the model saw, which differ by model. The editor has its own, in lower case. */
export const tools: Tools = {
  Shell: shell,
  run_terminal_cmd: { ...shell, name: "Shell" },
  run_terminal_command_v2: { ...shell, name: "Shell" },
  Await: wait,
  AwaitShell: wait,
  await: wait,

  Read: read,
  ReadFile: read,
  read_file: read,
  read_file_v2: { ...read, name: "Read" },
  LS: list,
  list_dir: list,
  list_dir_v2: { ...list, name: "LS" },
  Grep: grep,
  rg: grep,
  grep,
  grep_search: grep,
  ripgrep_raw_search: { ...grep, name: "Grep" },
  Glob: glob,
  glob_file_search: { ...glob, name: "Glob" },
  SemanticSearch: search,
  codebase_search: search,
  semantic_search_full: search,
  file_search: search,
  ReadLints: lints,
  read_lints: lints,

  Write: write,
  write,
  StrReplace: replace,
  search_replace: replace,
  MultiEdit: editTool(PATH, { fields: ["edits"], replacementsIn: (input) => replacementsIn(input) ?? [] }),
  ApplyPatch: patch,
  apply_patch: patch,
  edit_file: edit("code_edit"),
  edit_file_v2: { ...edit("streamingContent"), name: "Edit" },
  reapply: edit("code_edit"),
  EditNotebook: notebook,
  edit_notebook: notebook,
  Delete: remove,
  delete_file: remove,

  WebSearch: webSearch,
  web_search: webSearch,
  WebFetch: fetchTool(),
  web_fetch: fetchTool(),
  mcp_web_fetch: fetchTool(),
  GenerateImage: byField("filename", "description"),
  generate_image: byField("filename", "description"),
  CallMcpTool: mcp,
  CallDynamicTool: mcp,
  call_mcp_tool: mcp,
  FetchMcpResource: { ...mcp, ...byField("uri") },
  ListMcpResources: toolList,
  GetMcpTools: toolList,
  get_mcp_tools: toolList,
  GetDynamicTools: toolList,

  Task: task,
  Subagent: task,
  task_v2: { ...task, name: "Task" },
  AskQuestion: question,
  ask_question: question,
  TodoWrite: todos,
  todo_write: todos,
  todo_read: internalToolCalled("todos"),
  CreatePlan: plan,
  create_plan: plan,
  SwitchMode: internalTool("target_mode_id", "explanation"),
  switch_mode: internalTool("target_mode_id", "toModeId", "explanation"),
  UpdateCurrentStep: internalTool("current_step"),
  updateCurrentStep: internalTool("current_step"),
  update_current_step: internalTool("current_step", "currentStep"),
  update_memory: internalTool("title", "action"),
  fetch_rules: internalToolCalled("rules"),
};
