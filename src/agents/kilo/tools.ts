import { byField, byFileName, firstOf } from "../../render/presenters/parts.js";
import type { Fields } from "../../transcript/values.js";
import { tools as opencode } from "../opencode/tools.js";
import { tools as rooCode } from "../roo-code/tools.js";
import { internal, shellAction, writesPath } from "../shared/actions.js";
import { deleteTool, internalTool, internalToolCalled, searchTool } from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

/** For a name that both of its bases use. `isOpencodes` tells by the input which one a call is of. */
function eitherBase(name: string, isOpencodes: (input: Fields) => boolean): ToolSpec {
  const specOf = (input: unknown) => (isOpencodes(Object(input)) ? opencode : rooCode)[name];
  return {
    label: (input) => specOf(input)?.label?.(input),
    views: [opencode, rooCode].flatMap((tools) => tools[name]?.views ?? []),
    actions: (input) => specOf(input)?.actions?.(input) ?? [],
    changes: (call, outcome) => specOf(call.input)?.changes?.(call, outcome),
  };
}

const housekeeping = (fallback: string, ...fields: string[]): ToolSpec => ({
  label: (input) => firstOf(...fields)(input) ?? fallback,
  ...internal,
});

/** It hands the edit to another model, so the log does not hold the result. */
const fastEdit: ToolSpec = {
  ...byFileName(["target_file"]),
  ...writesPath("target_file"),
  changes: ({ actions = [] }) =>
    actions.flatMap((action) => ("path" in action ? { path: action.path, action: "update" } : [])),
};

export const tools: Tools = {
  ...rooCode,
  ...opencode,
  edit: eitherBase("edit", (input) => !("file_path" in input)),
  apply_patch: eitherBase("apply_patch", (input) => "patchText" in input),
  skill: eitherBase("skill", (input) => !("skill" in input)),

  delete_file: deleteTool("path"),
  fast_edit_file: fastEdit,
  semantic_search: searchTool(["query"], ["path"]),
  background_process: {
    ...byField("description", "command", "action"),
    actions: ({ command, workdir }) => [shellAction(command, workdir)],
    ended(call, outcome) {
      if (outcome.status === "ok" && call.actions) outcome.inBackground = true;
    },
  },
  kilo_local_recall: byField("query", "sessionID", "mode"),
  link_pr: internalTool("url"),
  goal: housekeeping("goal", "objective", "action"),
  board_post: housekeeping("board", "body"),
  board_read: internalToolCalled("board"),
  schedule_wakeup: housekeeping("wake-up", "reason", "prompt"),
  cancel_wakeup: housekeeping("wake-up", "id"),
  cron_create: housekeeping("schedule", "prompt"),
  cron_delete: housekeeping("schedule", "id"),
  cron_list: housekeeping("schedule"),
};
