import {
  baseName,
  byField,
  byFileName,
  commandView,
  contentView,
  firstLineOf,
  firstOf,
  firstQuestion,
  questionsView,
  replacementsView,
  replacementView,
  textView,
} from "../../render/presenters/parts.js";
import type { InputView } from "../../render/presenters/presenter.js";
import { asFields, asFieldsList, asNumber, asText } from "../../transcript/values.js";
import {
  asksUser,
  internal,
  loadsSkill,
  readsPath,
  searchesPath,
  shellAction,
  todoOf,
  writesPath,
} from "../shared/actions.js";
import { replacedTexts, writtenWhole } from "../shared/call-contents.js";
import { fetchTool, internalTool, internalToolCalled, searchTool, todoTool } from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";
import { mendingDiffs, numberedText } from "./call-contents.js";

const shell = { label: firstOf("description", "command"), views: [commandView("command")] };
const subagent: ToolSpec = {
  ...byField("description"),
  returns: "markdown",
  actions: (input) => [{ type: "agent", name: asText(input.subagent_type) ?? "general-purpose" }],
};
const backgroundTask = internalTool("task_id", "bash_id", "shell_id");
const readNotebook = { ...byFileName(["notebook_path"]), ...readsPath("notebook_path") };
const search = searchTool(["pattern"], ["path"]);
const edit = (view: InputView, changes: NonNullable<ToolSpec["changes"]> = replacedTexts): ToolSpec => ({
  ...byFileName(["file_path"], view),
  ...writesPath("file_path"),
  ...mendingDiffs(changes),
});

export const tools: Tools = {
  Bash: {
    ...shell,
    actions({ command }) {
      const action = shellAction(command);
      return [action && { ...action, keepsLineEnds: true }];
    },
  },
  PowerShell: {
    ...shell,
    actions: ({ command }) => [{ type: "shell", command: asText(command) ?? "", isPowerShell: true }],
  },
  Monitor: shell,
  BashOutput: backgroundTask,
  KillBash: backgroundTask,
  KillShell: backgroundTask,
  TaskOutput: backgroundTask,
  TaskStop: backgroundTask,

  Read: { ...byFileName(["file_path"]), ...readsPath("file_path", "path"), returns: "file", reads: numberedText },
  View: { ...byFileName(["file_path"]), ...readsPath("file_path") },
  Write: edit(contentView("content"), writtenWhole(/^File created/)),
  Edit: edit(replacementView),
  MultiEdit: edit(replacementsView),
  ReadNotebook: readNotebook,
  NotebookRead: readNotebook,
  NotebookEdit: {
    ...byFileName(["notebook_path"], contentView("new_source")),
    ...writesPath("notebook_path"),
    changes: replacedTexts,
  },
  LS: { label: ({ path = "." }) => baseName(asText(path)), ...searchesPath("path") },
  Glob: search,
  Grep: search,

  WebSearch: byField("query"),
  WebFetch: fetchTool(),
  ToolSearch: internalTool("query"),
  Skill: { ...byField("skill", "command"), ...loadsSkill("skill", "command") },
  SlashCommand: { ...byField("command"), ...loadsSkill("command") },

  Batch: {
    ...internal,
    label: (input) =>
      firstOf("description")(input) ??
      asFieldsList(input.invocations)
        .map((call) => asText(call.tool_name))
        .join(", "),
  },
  Task: subagent,
  Agent: subagent,
  SendMessage: internalTool("summary", "to", "recipient"),
  ScheduleWakeup: internalTool("reason"),
  Workflow: {
    label: (input) =>
      firstOf("name", "scriptPath")(input) ?? /\bname:\s*["'`](.+?)["'`]/.exec(asText(input.script) ?? "")?.[1],
  },

  TodoWrite: todoTool(),
  TodoRead: internalToolCalled("todos"),
  TaskList: internalToolCalled("tasks"),
  TaskCreate: {
    ...internalTool("subject"),
    ended({ input }, outcome) {
      const id = /^Task #(\S+) created/.exec(outcome.result)?.[1];
      if (id) outcome.actions = [{ type: "internal", todos: [{ ...todoOf(asFields(input)), id }] }];
    },
  },
  TaskGet: { label: ({ taskId }) => asText(taskId) && `#${taskId}`, ...internal },
  TaskUpdate: {
    label: ({ taskId, status }) => asText(taskId) && `#${taskId} ${asText(status) ?? ""}`,
    actions: ({ taskId, subject, status }) => [
      { type: "internal", todos: [{ ...todoOf({ subject, status }), id: `${asText(taskId) ?? asNumber(taskId)}` }] },
    ],
  },

  AskUserQuestion: { label: firstQuestion, views: [questionsView], ...asksUser },
  EnterPlanMode: internalToolCalled("plan"),
  ExitPlanMode: {
    label: ({ plan }) => firstLineOf(plan) ?? "plan",
    views: [textView("plan", "markdown")],
    ...asksUser,
  },
  exit_plan_mode: { label: ({ plan }) => firstLineOf(plan) ?? "plan", ...asksUser },
};
