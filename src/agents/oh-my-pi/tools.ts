import { baseName, byField, firstLineOf, firstOf, textView } from "../../render/presenters/parts.js";
import { asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import { edits, PATH, tools as piTools } from "../pi/tools.js";
import { internal } from "../shared/actions.js";
import {
  editTool,
  fetchTool,
  internalToolCalled,
  questionsTool,
  searchTool,
  toolsNamed,
} from "../shared/common-tools.js";
import { patchActions } from "../shared/patch.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

/** Beside files, `read` and `write` take URLs, and addresses of its own such as `agent://1`. */
const ADDRESS = /^[a-z][\w+-]+:\/\//;
/** `a.ts:10-20`, `a.ts:raw`. */
const SELECTOR = /(:(raw|L?\d[\d,+L-]*)){1,2}$/;
/** `[a.ts#1F3C]` heads each file's part of an edit by lines. */
const FILE_HEADER = /^\[([^\n\]]+)#\w{4}\]$/gm;

const pathIn = (input: Fields) => firstOf(...PATH)(input) ?? "";

const read: ToolSpec = {
  label: (input) => (ADDRESS.test(pathIn(input)) ? pathIn(input) : baseName(pathIn(input))),
  actions(input) {
    const path = pathIn(input);
    if (/^https?:/.test(path)) return [{ type: "fetch", url: path }];
    if (path.startsWith("skill://")) return [{ type: "skill", name: path.split("/")[2] ?? "" }];
    return ADDRESS.test(path) || !path ? [{ type: "internal" }] : [{ type: "read", path: path.replace(SELECTOR, "") }];
  },
};

const write: ToolSpec = {
  ...piTools.write,
  label: read.label,
  actions: (input) => [ADDRESS.test(pathIn(input)) ? { type: "internal" } : { type: "write", path: pathIn(input) }],
};

function editedPaths(input: Fields): string[] {
  if (pathIn(input)) return [pathIn(input)];
  const headed = [...(asText(input.input) ?? "").matchAll(FILE_HEADER)].map(([, path = ""]) => path);
  const patched = patchActions(input.input)?.flatMap((action) => ("path" in action ? action.path : [])) ?? [];
  return [...new Set([...headed, ...patched])];
}

const replacing = editTool(PATH, edits);
const edit: ToolSpec = {
  ...replacing,
  label: (input) => editedPaths(input).map(baseName).join(", "),
  views: [...(replacing.views ?? []), { ...textView("input"), isEdit: true }],
  actions: (input) => editedPaths(input).map((path) => ({ type: "write", path })),
};

const tasksIn = (input: Fields) => (input.tasks ? asFieldsList(input.tasks) : [input]);

const task: ToolSpec = {
  label: (input) =>
    tasksIn(input)
      .map((each) => firstLineOf(firstOf("description", "name", "id", "task", "assignment")(each)))
      .join(", "),
  returns: "markdown",
  actions: (input) =>
    tasksIn(input).map(({ agent }) => ({ type: "agent", name: asText(agent ?? input.agent) ?? "task" })),
};

/** Most calls say what they are for in `i`. */
const described = (...fields: string[]) => byField(...fields, "i", "_i", "op", "action");
const script: ToolSpec = { label: ({ title, code }) => asText(title) ?? firstLineOf(code), views: [textView("code")] };
const search = searchTool(["pattern", "pat", "query", "path"], ["path"]);

export const tools: Tools = {
  ...piTools,
  read,
  write,
  edit,
  apply_patch: edit,
  ast_edit: { label: ({ paths }) => asList(paths).filter(asText).join(", ") },
  glob: search,
  find: search,
  search,
  ast_grep: search,
  lsp: byField("action"),
  eval: script,
  python: script,
  fetch: fetchTool(),
  web_search: byField("query"),
  task,
  ask: questionsTool,
  todo: { label: ({ op, task }) => [op, task].filter(asText).join(" ") || "todos", ...internal },
  todo_write: internalToolCalled("todos"),
  yield: internalToolCalled("result"),
  submit_result: internalToolCalled("result"),
  ...toolsNamed("hub github debug browser ida security_scan", described()),
  ...toolsNamed(
    "wait goal think checkpoint rewind context_notes new_context memory_edit retain recall reflect learn manage_skill",
    { ...described("query", "goal", "name"), ...internal },
  ),
};
