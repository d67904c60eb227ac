import { baseName, byFileName, contentView, firstOf } from "../../render/presenters/parts.js";
import { asNumber, asText } from "../../transcript/values.js";
import { internal, readsPath, writesPath } from "../shared/actions.js";
import { editTool, fetchTool, internalToolCalled, oneEdit, searchTool, shellTool } from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";
import { fileEditor } from "./file-editor.js";
import { textOfWindow, windowIn } from "./window.js";

/** The reader adds the open file to the input of the calls that work on it, as `path`. */
const movesWindow: ToolSpec = {
  ...readsPath("path"),
  label: ({ path, line_number }) => [baseName(asText(path)), asNumber(line_number)].filter(Boolean).join(":"),
  reads(_, { result }) {
    const window = windowIn(result);
    return window?.lines.length ? textOfWindow(window) : undefined;
  },
};

const replaces = editTool(["path"], oneEdit("search", "replace"));
const editsWindow: ToolSpec = {
  ...replaces,
  views: [...(replaces.views ?? []), contentView("replacement_text"), contentView("text")],
};

export const tools: Tools = {
  bash: shellTool(),
  str_replace_editor: fileEditor,

  open: movesWindow,
  goto: movesWindow,
  scroll_up: movesWindow,
  scroll_down: movesWindow,
  set_cursors: { ...byFileName(["path"]), ...internal },
  create: { ...byFileName(["filename"]), ...writesPath("filename") },
  edit: editsWindow,
  insert: editsWindow,

  find_file: searchTool(["file_name"], ["dir"]),
  search_dir: searchTool(["search_term"], ["dir"]),
  search_file: searchTool(["search_term"], ["file"]),
  filemap: { ...byFileName(["file_path"]), ...readsPath("file_path") },
  view_image: { ...byFileName(["image_file"]), ...readsPath("image_file") },
  open_site: fetchTool(),

  submit: { label: (input) => firstOf("answer")(input) ?? "changes", ...internal },
  exit_forfeit: internalToolCalled("give up"),
};
