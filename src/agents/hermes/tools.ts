import { byField, firstLineOf, firstOf, textView } from "../../render/presenters/parts.js";
import { asFields, asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import { internal, todoOf } from "../shared/actions.js";
import {
  editTool,
  internalToolCalled,
  oneEdit,
  patchTool,
  questionTool,
  readTool,
  searchTool,
  shellTool,
  skillTool,
  todoTool,
  toolsNamed,
  writeTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";
import { textRead } from "./read-text.js";

const PATH = ["path"];

/** `patch` replaces a text, or takes a whole patch. */
const [replacing, patching] = [editTool(PATH, oneEdit("old_string", "new_string", "replace_all")), patchTool("patch")];
const modeOf = ({ mode }: Fields) => (mode === "patch" ? patching : replacing);
const patch: ToolSpec = {
  label: (input) => modeOf(input).label?.(input),
  views: [...(replacing.views ?? []), ...(patching.views ?? [])],
  actions: (input) => modeOf(input).actions?.(input) ?? [],
  changes: (call, outcome) => modeOf(asFields(call.input)).changes?.(call, outcome),
};

/** Without `todos` it only reads the list, and with `merge` it changes some of it. */
const todo: ToolSpec = {
  ...todoTool(),
  actions({ todos }) {
    const items = asFieldsList(todos).map((item) => ({ ...todoOf(item), id: asText(item.id) }));
    return [{ type: "internal", todos: Array.isArray(todos) ? items : undefined }];
  },
};

export const goalsIn = (input: Fields) =>
  [input, ...asFieldsList(input.tasks)].flatMap(({ goal }) => asText(goal) ?? []);

const about = (fallback: string): ToolSpec => ({
  label: (input) => firstOf("url", "title", "name", "query", "action", "ref", "key", "task_id")(input) ?? fallback,
});

export const tools: Tools = {
  terminal: shellTool({ folder: "workdir" }),
  execute_code: { label: ({ code }) => firstLineOf(code), views: [textView("code", "python")] },
  read_file: { ...readTool("path"), reads: textRead },
  write_file: writeTool(PATH, "content"),
  patch,
  search_files: searchTool(["pattern"], PATH),
  web_search: byField("query"),
  web_extract: {
    label: ({ urls }) => asList(urls).filter(asText).join(", "),
    actions: ({ urls }) => asList(urls).map((url) => ({ type: "fetch", url: asText(url) ?? "" })),
  },
  delegate_task: {
    label: (input) => goalsIn(input).map(firstLineOf).join(", "),
    actions: (input) => goalsIn(input).map(() => ({ type: "agent", name: "general" })),
  },
  clarify: questionTool("question"),
  todo,
  skill_view: skillTool("name"),
  skills_list: internalToolCalled("skills"),
  ...toolsNamed("skill_manage memory session_search", { ...about("memory"), ...internal }),
  ...toolsNamed("process cronjob send_message computer_use", about("list")),
  ...toolsNamed("vision_analyze image_generate text_to_speech", byField("question", "prompt", "text")),
  ...toolsNamed("navigate snapshot click type scroll back press console vision get_images", about("page"), "browser_"),
  ...toolsNamed(
    "show list create complete block unblock comment heartbeat link",
    { ...about("task"), ...internal },
    "kanban_",
  ),
};
