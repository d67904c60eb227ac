import { always, byFileName, firstLineOf, firstOf, textView } from "../../render/presenters/parts.js";
import { asFields, type Fields } from "../../transcript/values.js";
import { internal } from "../shared/actions.js";
import {
  editTool,
  fetchTool,
  listTool,
  oneEdit,
  readTool,
  shellTool,
  skillTool,
  toolsNamed,
  writeTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

const PATH = ["path"];

/** Early versions had one tool for files, with a `command`. */
const [view, written, replaced] = [
  readTool("path"),
  writeTool(PATH, "file_text"),
  editTool(PATH, oneEdit("old_str", "new_str")),
];
const byCommand = ({ command }: Fields) => (command === "view" ? view : command === "write" ? written : replaced);
const textEditor: ToolSpec = {
  ...byFileName(PATH, ...(written.views ?? []), ...(replaced.views ?? []), textView("diff", "diff")),
  actions: (input) => byCommand(input).actions?.(input) ?? [],
  changes(call, outcome) {
    const [input, [action]] = [asFields(call.input), call.actions ?? []];
    // An insertion, a diff or an undo changes the file in a way that the input does not settle.
    const unknown = action?.type === "write" ? [{ path: action.path, action: "update" as const }] : undefined;
    return byCommand(input).changes?.(call, outcome) ?? unknown;
  },
};

const developer: Tools = {
  shell: shellTool(),
  read: readTool("path", "source"),
  read_image: readTool("source", "path"),
  image_processor: readTool("path"),
  write: writeTool(PATH, "content", { created: /^Created /, replaced: /^Wrote / }),
  edit: editTool(PATH, oneEdit("before", "after")),
  text_editor: textEditor,
  tree: listTool("path"),
  analyze: listTool("path"),
  screen_capture: always("screen"),
  list_windows: always("windows"),
};

const subagent: ToolSpec = {
  label: (input) => firstLineOf(firstOf("instructions", "source", "subrecipe")(input)),
  returns: "markdown",
  actions: (input) => [{ type: "agent", name: firstOf("source", "subrecipe")(input) ?? "general" }],
};

const housekeeping = (label: string): ToolSpec => ({
  label: (input) => firstOf("extension_name", "uri", "name", "query", "category")(input) ?? label,
  ...internal,
});
const ofExtension = (extension: string, names: string, tool: ToolSpec) => toolsNamed(names, tool, `${extension}__`);
const MANAGING = "search_available_extensions manage_extensions list_resources read_resource manage_schedule";
const todos: ToolSpec = { ...always("todos", textView("content", "markdown")), ...internal };

/** The tools of most extensions have its name before theirs. The developer's have lost it. */
export const tools: Tools = {
  ...developer,
  ...Object.fromEntries(Object.entries(developer).map(([name, tool]) => [`developer__${name}`, tool])),
  delegate: subagent,
  subagent,
  load: { label: (input) => firstOf("source")(input) ?? "sources", ...internal },
  load_skill: skillTool("name"),
  computercontroller__web_scrape: fetchTool(),
  ...ofExtension("todo", "todo_write todo_read write read", todos),
  ...ofExtension("extensionmanager", MANAGING, housekeeping("extensions")),
  ...ofExtension("platform", MANAGING, housekeeping("extensions")),
  ...ofExtension("apps", "list_apps create_app iterate_app delete_app", housekeeping("apps")),
  ...ofExtension(
    "memory",
    "remember_memory retrieve_memories remove_memory_category remove_specific_memory",
    housekeeping("memory"),
  ),
  ...ofExtension("code_execution", "execute_code execute_typescript execute", {
    label: ({ code }) => firstLineOf(code),
    views: [textView("code", "typescript")],
  }),
  chatrecall__chatrecall: housekeeping("sessions"),
};
