import { byField, firstLineOf, textView } from "../../render/presenters/parts.js";
import type { Outcome } from "../../transcript/blocks.js";
import type { FileText } from "../../transcript/facts.js";
import { asFields, asFieldsList, asList, asText } from "../../transcript/values.js";
import { asksUser, searchesPath } from "../shared/actions.js";
import { pathOf } from "../shared/call-contents.js";
import { checklistTool } from "../shared/checklist-text.js";
import {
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
  skillTool,
  subagentTool,
  writeTool,
} from "../shared/common-tools.js";
import type { Call, ToolSpec, Tools } from "../shared/tool-spec.js";
import { hunksIn } from "./hunks.js";

const PATH = ["file_path"];
const EDIT = oneEdit("old_str", "new_str", "change_all");

/** It gives the file as it is, and adds a note where that is only a part. */
function textRead(call: Call, { result }: Outcome): FileText | undefined {
  const path = pathOf(call);
  const { offset, limit } = asFields(call.input);
  if (!path || offset || limit || !result || /<system-reminder>|\[[^\]\n]{0,80}truncated/i.test(result))
    return undefined;
  return { path, text: result, firstLine: 1, reachesEnd: true, fidelity: "line-ends" };
}

function withHunks(tool: ToolSpec): ToolSpec {
  return {
    ...tool,
    changes: (call, outcome) =>
      tool.changes?.(call, outcome)?.map((change) => ({ ...change, diff: hunksIn(outcome.result) })),
  };
}

export const tools: Tools = {
  Execute: shellTool({ description: "summary" }),
  Read: { ...readTool(...PATH), reads: textRead },
  Create: writeTool(PATH, "content"),
  Edit: withHunks(editTool(PATH, EDIT)),
  MultiEdit: withHunks(
    editTool(PATH, {
      fields: ["changes"],
      replacementsIn: ({ changes, edits }) => asFieldsList(changes ?? edits).flatMap(EDIT.replacementsIn),
    }),
  ),
  ApplyPatch: patchTool(),
  LS: listTool("directory_path"),
  Grep: searchTool(["pattern"], ["path"]),
  Glob: {
    label: ({ patterns }) => asText(patterns) ?? asList(patterns).filter(asText).join(", "),
    ...searchesPath("folder"),
  },
  FetchUrl: fetchTool(),
  WebSearch: byField("query", "objective"),

  Task: subagentTool(["description"], ["subagent_type"]),
  TaskOutput: internalTool("task_id"),
  TaskStop: internalTool("task_id"),
  Skill: skillTool("skill"),
  ToolSearch: internalTool("query"),
  GenerateDroid: byField("description"),
  UpgradeSessionModel: internalToolCalled("model"),
  TodoWrite: checklistTool("todos"),
  AskUser: {
    label: ({ questionnaire }) => firstLineOf(questionnaire),
    views: [textView("questionnaire")],
    ...asksUser,
  },
  ExitSpecMode: { label: ({ title }) => asText(title) ?? "plan", views: [textView("plan", "markdown")], ...asksUser },
};
