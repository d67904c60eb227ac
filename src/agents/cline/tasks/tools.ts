import { always, baseName, byField, firstLineOf, firstOf, textView } from "../../../render/presenters/parts.js";
import { asText, type Fields } from "../../../transcript/values.js";
import { asksUser, internal } from "../../shared/actions.js";
import { checklistTool } from "../../shared/checklist-text.js";
import {
  editTool,
  fetchTool,
  internalToolCalled,
  listTool,
  patchTool,
  questionTool,
  searchTool,
  shellTool,
  skillTool,
  writeTool,
} from "../../shared/common-tools.js";
import type { ToolSpec, Tools } from "../../shared/tool-spec.js";
import { asSaved, filesIn, textsRead } from "./file-texts.js";
import { blocksIn } from "./search-replace.js";

const PATH = ["path", "absolutePath"];

const fileNames = (input: Fields) => [...new Set(filesIn(input).map(({ path }) => baseName(path)))].join(", ");

const applyDiff = asSaved({
  ...editTool(PATH, {
    fields: ["diff", "args"],
    replacementsIn: (input) => filesIn(input).flatMap(({ diff }) => blocksIn(diff)),
  }),
  label: fileNames,
  actions: (input) => filesIn(input).map(({ path }) => ({ type: "write", path })),
  changes: ({ input }) =>
    filesIn(Object(input)).map(({ path, diff }) => {
      const replacements = blocksIn(diff);
      return {
        path,
        action: "update",
        replacements: replacements.length > 0 ? replacements : undefined,
        fidelity: "line-ends",
      };
    }),
});

const write = asSaved(writeTool(PATH, "content"));

const mcp = (field: string): ToolSpec => ({
  label: (input) => [input.server_name, input[field]].filter(asText).join(": "),
  actions: ({ server_name }) => [typeof server_name === "string" ? { type: "mcp", server: server_name } : undefined],
});

/** Those of Cline's tasks. Roo Code began as a fork of it, and its first tasks pass for Cline's. */
export const taskTools: Tools = {
  execute_command: shellTool(),
  read_file: {
    label: fileNames,
    actions: (input) => filesIn(input).map(({ path }) => ({ type: "read", path })),
    returns: "file",
    ended(call, outcome, { withContents }) {
      const texts = withContents && outcome.status === "ok" && !outcome.images ? textsRead(call, outcome) : [];
      if (texts.length > 0) outcome.reads = texts;
    },
  },
  write_to_file: write,
  new_rule: write,
  replace_in_file: applyDiff,
  apply_diff: applyDiff,
  apply_patch: asSaved(patchTool()),
  list_files: listTool("path"),
  list_code_definition_names: listTool("path"),
  search_files: searchTool(["regex"], ["path"]),

  browser_action: {
    label: (input) => [input.action, firstOf("url", "text", "coordinate")(input)].filter(asText).join(" "),
  },
  web_fetch: fetchTool(),
  web_search: byField("query"),
  use_mcp_tool: mcp("tool_name"),
  access_mcp_resource: mcp("uri"),
  load_mcp_documentation: internalToolCalled("MCP"),
  use_skill: skillTool("skill_name"),
  use_subagents: {
    label: ({ prompt_1 }) => firstLineOf(prompt_1),
    returns: "markdown",
    actions: () => [{ type: "agent", name: "general" }],
  },

  ask_followup_question: questionTool("question"),
  // It waits for the user, as does the end of a task.
  plan_mode_respond: { ...always("plan"), ...asksUser },
  plan_mode_response: { ...always("plan"), ...asksUser },
  attempt_completion: internalToolCalled("task"),
  act_mode_respond: internalToolCalled("progress"),
  focus_chain: checklistTool("task_progress"),
  new_task: { label: ({ context }) => firstLineOf(context), views: [textView("context")], ...internal },
  condense: internalToolCalled("conversation"),
  summarize_task: internalToolCalled("conversation"),
  report_bug: byField("title"),
  generate_explanation: byField("title"),
};
