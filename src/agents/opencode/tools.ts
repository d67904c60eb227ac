import { always, byField, byFileName, contentView, firstLineOf, textView } from "../../render/presenters/parts.js";
import { asksUser, writesPath } from "../shared/actions.js";
import {
  editTool,
  fetchTool,
  internalToolCalled,
  listTool,
  oneEdit,
  patchTool,
  questionsTool,
  readTool,
  searchTool,
  shellTool,
  skillTool,
  subagentTool,
  todoTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";
import { textRead } from "./read-text.js";

/** In version 1, and in version 2. */
const PATH = ["filePath", "path"];

const shell = shellTool({ folder: "workdir" });

const patch: ToolSpec = { ...patchTool("patchText"), changes: undefined };

const subagent = subagentTool(["description"], ["subagent_type", "agent"]);
const search = searchTool(["pattern"], ["path"]);

/** Version 2 renamed some, and keeps the old names in the sessions that it took over. The reader gives their changes. */
export const tools: Tools = {
  bash: shell,
  shell,
  execute: { label: ({ code }) => firstLineOf(code), views: [textView("code", "javascript")] },

  read: { ...readTool(...PATH), reads: textRead },
  write: { ...byFileName(PATH, contentView("content")), ...writesPath(...PATH) },
  edit: { ...editTool(PATH, oneEdit("oldString", "newString")), changes: undefined },
  multiedit: {
    ...byFileName(PATH, { fields: ["edits"], isEdit: true, render: () => undefined }),
    ...writesPath(...PATH),
  },
  apply_patch: patch,
  patch,
  list: listTool("path"),
  glob: search,
  grep: search,
  lsp: byField("operation"),

  webfetch: fetchTool(),
  websearch: byField("query"),
  codesearch: byField("query"),
  skill: skillTool("name", "id"),

  task: subagent,
  subagent,
  question: questionsTool,
  plan_enter: { ...always("plan"), ...asksUser },
  plan_exit: { ...always("plan"), ...asksUser },
  todowrite: todoTool(),
  todoread: internalToolCalled("todos"),
  batch: internalToolCalled("calls"),
  invalid: byField("tool"),
};
