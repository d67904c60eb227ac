import { baseName, byField, commandView, firstLineOf, textView } from "../../render/presenters/parts.js";
import { asFields, asText } from "../../transcript/values.js";
import { internal, shellAction } from "../shared/actions.js";
import { editTool, internalToolCalled, oneEdit, questionTool, skillTool, toolsNamed } from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";
import { editorChanges } from "./sessions/editor.js";
import { commandsIn, filesIn, listOf } from "./sessions/inputs.js";
import { taskTools } from "./tasks/tools.js";

const delegating = (name: string): ToolSpec => ({
  label: ({ task }) => firstLineOf(task),
  views: [textView("task")],
  returns: "markdown",
  actions: ({ agentId }) => [{ type: "agent", name: asText(agentId) ?? name }],
});

const TEAM_TOOLS = `spawn_teammate shutdown_teammate status task cancel_run list_runs await_runs send_message broadcast
  read_mailbox mission_log cleanup create_outcome attach_outcome_fragment review_outcome_fragment finalize_outcome list_outcomes`;

const teamTool: ToolSpec = {
  label: (input) => byField("subject", "title", "summary", "agentId", "action", "runId").label(input) ?? "team",
  ...internal,
};

const urlsIn = (requests: unknown) => listOf(requests).flatMap((each) => asText(asFields(each).url) ?? []);

export const tools: Tools = {
  ...taskTools,

  run_commands: {
    label: (input) => commandsIn(input).join("; "),
    views: [commandView("commands", (commands) => commandsIn({ commands }).join("\n"))],
    actions: (input) => commandsIn(input).map((command) => shellAction(command)),
  },
  read_files: {
    label: (input) => [...new Set(filesIn(input).map(({ path }) => baseName(path)))].join(", "),
    actions: (input) => filesIn(input).map(({ path }) => ({ type: "read", path })),
    returns: "file",
  },
  search_codebase: {
    label: ({ queries, input }) =>
      listOf(queries ?? input)
        .filter(asText)
        .join(", "),
    actions: () => [{ type: "search", path: "." }],
  },
  editor: { ...editTool(["path"], oneEdit("old_text", "new_text")), changes: editorChanges },
  fetch_web_content: {
    label: ({ requests }) => urlsIn(requests).join(", "),
    actions: ({ requests }) => urlsIn(requests).map((url) => ({ type: "fetch", url })),
    returns: "markdown",
  },
  skills: skillTool("skill"),
  ask_question: questionTool("question"),
  submit_and_exit: internalToolCalled("task"),

  spawn_agent: delegating("general"),
  ux_verifier: delegating("ux_verifier"),
  team_run_task: delegating("teammate"),
  ...toolsNamed(TEAM_TOOLS, teamTool, "team_"),
};
