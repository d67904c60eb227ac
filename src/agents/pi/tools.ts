import { firstLineOf, textView } from "../../render/presenters/parts.js";
import { asFieldsList, type Fields, isFields, parseJson } from "../../transcript/values.js";
import { shellAction } from "../shared/actions.js";
import {
  type EditFields,
  editTool,
  internalTool,
  listTool,
  readTool,
  searchTool,
  shellTool,
  writeTool,
} from "../shared/common-tools.js";
import type { Tools } from "../shared/tool-spec.js";
import { textRead } from "./read-text.js";

/** The dialects also take Claude Code's names. */
export const PATH = ["path", "file_path"];

/** pi takes `edits` as a list, as one edit or as JSON in a string, and an edit beside it. */
function editsIn(input: Fields): Fields[] {
  const edits = typeof input.edits === "string" ? parseJson(input.edits) : input.edits;
  return [...(isFields(edits) ? [edits] : asFieldsList(edits)), input];
}

export const edits: EditFields = {
  fields: ["edits", "oldText", "newText", "old_string", "new_string", "old_text", "new_text"],
  replacementsIn: (input) =>
    editsIn(input).flatMap((edit) => {
      const old = edit.oldText ?? edit.old_string ?? edit.old_text;
      const text = edit.newText ?? edit.new_string ?? edit.new_text;
      const all = (edit.replace_all ?? edit.all) === true;
      return typeof old === "string" && typeof text === "string" ? [{ old, new: text, all }] : [];
    }),
};

const search = searchTool(["pattern"], ["path"]);

export const tools: Tools = {
  bash: shellTool(),
  powershell: {
    ...shellTool(),
    actions({ command }) {
      const action = shellAction(command);
      return [action && { ...action, isPowerShell: true }];
    },
  },
  read: { ...readTool(...PATH), reads: textRead },
  write: writeTool(PATH, "content"),
  edit: editTool(PATH, edits),
  ls: listTool("path"),
  grep: search,
  find: search,
  codemode: { label: ({ code, input }) => firstLineOf(code ?? input), views: [textView("code", "javascript")] },
  tool_search: internalTool("query"),
};
