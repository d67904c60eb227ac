import { byField, byFileName, contentView, firstLineOf, textView } from "../../render/presenters/parts.js";
import type { FileChange } from "../../transcript/blocks.js";
import type { Replacement } from "../../transcript/facts.js";
import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import { asSaved } from "../cline/tasks/file-texts.js";
import { taskTools } from "../cline/tasks/tools.js";
import { writesPath } from "../shared/actions.js";
import { pathOf, replacementsIn } from "../shared/call-contents.js";
import { checklistTool } from "../shared/checklist-text.js";
import { editTool, internalTool, patchTool, searchTool, skillTool } from "../shared/common-tools.js";
import { insertion } from "../shared/hunks.js";
import type { Call, Tools } from "../shared/tool-spec.js";

const PATH = ["path", "file_path"];

/** `search_and_replace` has had three kinds of input. What a pattern or a range of lines matched is not known. */
function replacementsOf(input: Fields): Replacement[] {
  const { operations, use_regex, ignore_case, start_line, end_line, expected_replacements } = input;
  if ([use_regex, ignore_case].some((flag) => flag === true || flag === "true") || start_line || end_line) return [];
  const searches = (Array.isArray(operations) ? operations : [input]).flatMap((each) => {
    const { search: old, replace: text } = asFields(each);
    return typeof old === "string" && typeof text === "string" ? { old, new: text, all: !operations } : [];
  });
  return replacementsIn({ ...input, expected_replacements: (asNumber(expected_replacements) ?? 1) > 1 }) ?? searches;
}

const edit = asSaved({
  ...editTool(PATH, {
    fields: ["old_string", "new_string", "search", "replace", "operations"],
    replacementsIn: replacementsOf,
  }),
  changes(call) {
    const [path, replacements] = [pathOf(call), replacementsOf(asFields(call.input))];
    if (!path) return undefined;
    if (replacements[0]?.old === "") return [{ path, action: "create", content: replacements[0].new }];
    return [
      {
        path,
        action: "update",
        replacements: replacements.length > 0 ? replacements : undefined,
        fidelity: "line-ends",
      },
    ];
  },
});

/** Line 0 is the file's end. */
function inserted(call: Call): FileChange[] | undefined {
  const [path, { line, content }] = [pathOf(call), asFields(call.input)];
  const [place, text] = [asNumber(line), asText(content)];
  if (!path) return undefined;
  return [place && text ? insertion(path, place, text) : { path, action: "update" }];
}

export const tools: Tools = {
  ...taskTools,
  edit,
  edit_file: edit,
  search_replace: edit,
  search_and_replace: edit,
  insert_content: asSaved({ ...byFileName(PATH, contentView("content")), ...writesPath(...PATH), changes: inserted }),
  apply_patch: asSaved(patchTool("patch")),
  generate_image: { ...byFileName(PATH), ...writesPath(...PATH) },
  codebase_search: searchTool(["query"], ["path"]),
  read_command_output: byField("search", "artifact_id"),

  new_task: {
    label: ({ message }) => firstLineOf(message),
    views: [textView("message")],
    returns: "markdown",
    actions: ({ mode }) => [{ type: "agent", name: asText(mode) ?? "general" }],
  },
  switch_mode: internalTool("mode_slug", "mode"),
  update_todo_list: checklistTool("todos"),
  fetch_instructions: internalTool("task"),
  run_slash_command: skillTool("command"),
  skill: skillTool("skill"),
};
