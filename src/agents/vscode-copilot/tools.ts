import {
  always,
  baseName,
  byField,
  byFileName,
  checklistView,
  commandView,
  firstOf,
  textView,
} from "../../render/presenters/parts.js";
import type { FileChange } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import { asksUser, searchesPath, shellAction, todoOf, writesPath } from "../shared/actions.js";
import { pathOf } from "../shared/call-contents.js";
import {
  editTool,
  internalTool,
  internalToolCalled,
  listTool,
  oneEdit,
  patchTool,
  readTool,
  searchTool,
  subagentTool,
  writeTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

const FILE = ["filePath"];
const ONE_EDIT = oneEdit("oldString", "newString");
const search = searchTool(["query", "symbolName", "description"]);
const namesOf = (paths: readonly unknown[]) => [...new Set(paths.map((path) => baseName(asText(path))))].join(", ");

/** For a tool whose input does not tell what the file became. */
const opaqueEdit = (field: string): ToolSpec => ({
  ...byFileName(FILE, textView(field)),
  ...writesPath(...FILE),
  changes(call) {
    const path = pathOf(call);
    return path ? [{ path, action: "update" }] : undefined;
  },
});

const editsIn = ({ replacements }: Fields) => asFieldsList(replacements);
const multiReplace: ToolSpec = {
  ...editTool(FILE, {
    fields: ["replacements"],
    replacementsIn: (input) => editsIn(input).flatMap(ONE_EDIT.replacementsIn),
  }),
  label: (input) => namesOf(editsIn(input).map(({ filePath }) => filePath)) || baseName(asText(input.filePath)),
  actions: (input) =>
    [...new Set([input, ...editsIn(input)].map(({ filePath }) => asText(filePath)))].map((path) =>
      path ? { type: "write", path } : undefined,
    ),
  changes: ({ input }) =>
    editsIn(asFields(input)).flatMap((edit): FileChange[] => {
      const [path, replacements] = [asText(edit.filePath), ONE_EDIT.replacementsIn(edit)];
      return path && replacements.length > 0 ? [{ path, action: "update", replacements, fidelity: "line-ends" }] : [];
    }),
};

const STATUSES = new Map<unknown, string>([
  ["not-started", "pending"],
  ["in-progress", "in_progress"],
]);
const todosIn = ({ todoList }: Fields) =>
  asFieldsList(todoList).map(({ title, status }) => ({ text: title, status: STATUSES.get(status) ?? status }));
const todos: ToolSpec = {
  ...always("todos", {
    fields: ["todoList"],
    render: (input) => checklistView("todos").render({ todos: todosIn(input) }),
  }),
  actions: (input) => [{ type: "internal", todos: input.todoList ? todosIn(input).map(todoOf) : undefined }],
};

const patch = patchTool();
const questions: ToolSpec = {
  label: (input) => firstOf("question", "header")(asFieldsList(input.questions)[0] ?? input) ?? "questions",
  ...asksUser,
};
const runningTerminal = internalTool("id", "shellId", "description");
const namedSubagent = (name: string): ToolSpec => ({
  ...subagentTool(["description", "query"]),
  actions: () => [{ type: "agent", name }],
});

/** By the names that the model has for them. */
export const tools: Tools = {
  run_in_terminal: {
    label: firstOf("command"),
    views: [commandView("command")],
    actions: ({ command }) => [shellAction(command)],
  },
  get_terminal_output: runningTerminal,
  await_terminal: runningTerminal,
  send_to_terminal: runningTerminal,
  kill_terminal: runningTerminal,
  terminal_last_command: internalToolCalled("terminal"),
  terminal_selection: internalToolCalled("terminal"),
  run_task: byField("id", "description"),
  get_task_output: runningTerminal,
  create_and_run_task: { label: ({ task }) => firstOf("label", "command")(asFields(task)) },
  runTests: { label: ({ files }) => namesOf(asList(files)) || "all" },
  test_failure: always("failures"),

  read_file: readTool(...FILE),
  view_image: readTool(...FILE),
  list_dir: listTool("path", "filePath"),
  file_search: search,
  grep_search: search,
  semantic_search: search,
  search_workspace_symbols: search,
  list_code_usages: search,
  vscode_listCodeUsages: byField("symbol"),
  vscode_renameSymbol: byField("symbol"),
  test_search: { label: ({ filePaths }) => namesOf(asList(filePaths)), ...searchesPath() },
  read_project_structure: { ...always("project"), ...searchesPath() },
  get_search_view_results: always("search view"),
  get_errors: { label: ({ filePaths, filePath = filePaths }) => namesOf([filePath].flat()) || "all" },
  get_changed_files: always("changes"),

  create_file: writeTool(FILE, "content", { created: /^/ }),
  replace_string_in_file: editTool(FILE, ONE_EDIT),
  multi_replace_string_in_file: multiReplace,
  apply_patch: { ...patch, label: (input) => patch.label?.(input) ?? baseName(asText(input.filePath)) },
  insert_edit_into_file: opaqueEdit("code"),
  /** Our name for a hosted agent's edit, and for one that the editor made from a reply's code block. */
  edit_file: opaqueEdit("text"),
  create_directory: byFileName(["dirPath", "filePath"]),
  create_new_workspace: byField("query"),
  get_project_setup_info: byField("projectType"),

  create_new_jupyter_notebook: byField("query"),
  edit_notebook_file: opaqueEdit("newCode"),
  run_notebook_cell: byFileName(FILE),
  read_notebook_cell_output: byFileName(FILE),
  copilot_getNotebookSummary: byFileName(FILE),
  configure_notebook: byFileName(FILE),
  configure_python_environment: always("Python"),
  install_python_packages: { label: ({ packageList }) => namesOf(asList(packageList)) },

  fetch_webpage: {
    label: (input) => asText(asList(input.urls)[0]) ?? firstOf("query", "description")(input),
    returns: "markdown",
    actions: ({ urls }) => asList(urls).map((url) => ({ type: "fetch", url: asText(url) ?? "" })),
  },
  open_simple_browser: byField("url"),
  github_repo: byField("repo"),
  get_vscode_api: byField("query"),
  install_extension: byField("name", "id"),
  run_vscode_command: byField("name", "commandId"),

  runSubagent: subagentTool(["description"], ["agentName"]),
  search_subagent: namedSubagent("search"),
  execution_subagent: namedSubagent("execution"),
  switch_agent: internalTool("agentName"),
  ask_questions: questions,
  vscode_askQuestions: questions,
  manage_todo_list: todos,
  memory: internalTool("path", "command"),
  resolve_memory_file_uri: internalTool("path"),
  tool_search: internalTool("query"),
  think: internalTool("thoughts"),
  task_complete: internalTool("summary"),
};
