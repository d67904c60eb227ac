import { always, byField, byFileName, checklistView } from "../../render/presenters/parts.js";
import type { InputView } from "../../render/presenters/presenter.js";
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { asksUser, readsPath, todoOf } from "../shared/actions.js";
import { pathOf } from "../shared/call-contents.js";
import {
  editTool,
  fetchTool,
  internalTool,
  internalToolCalled,
  oneEdit,
  questionsTool,
  readTool,
  searchTool,
  shellTool,
  skillTool,
  subagentTool,
  writeTool,
} from "../shared/common-tools.js";
import { numberedRows, textOfRows } from "../shared/numbered-rows.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

const read: ToolSpec = {
  ...readTool("path"),
  reads(call, { result, output = result }) {
    const path = pathOf(call);
    if (!path || asFields(call.input).column_offset) return undefined;
    const rows = numberedRows(output, /^ *(\d+)\t/, (row) => row.length > 2000 || row.endsWith("\\r"));
    const note = result.slice(output.length);
    const total = /Total lines in file: (\d+)/.exec(note)?.[1];
    return textOfRows(path, rows, total ? Number(total) : !rows.rest && note.includes("End of file reached."));
  },
};

const overwrite = writeTool(["path"], "content");
const write: ToolSpec = {
  ...overwrite,
  changes(call, outcome) {
    const [path, { mode, content }] = [pathOf(call), asFields(call.input)];
    if (mode !== "append" || !path || typeof content !== "string") return overwrite.changes?.(call, outcome);
    return [{ path, action: "update", replacements: [{ old: "", new: content, appends: true }] }];
  },
};

const cliEdit = oneEdit("old", "new", "replace_all");
const cliEdits = ({ edit }: Fields) => asFieldsList([edit].flat()).flatMap(cliEdit.replacementsIn);

const todosIn = ({ todos }: Fields) =>
  asFieldsList(todos).map(({ title, status }) => {
    const state = asText(status)?.toLowerCase();
    return { content: title, status: state === "done" ? "completed" : state?.replace(" ", "_") };
  });
const todosView: InputView = {
  fields: ["todos"],
  render: (input) => checklistView("todos").render({ todos: todosIn(input) }),
};
const todos: ToolSpec = {
  ...always("todos", todosView),
  // Without a list it only asks for the present one.
  actions: (input) => [{ type: "internal", todos: input.todos ? todosIn(input).map(todoOf) : undefined }],
};

const search = searchTool(["pattern"], ["path", "directory"]);
const subagent = subagentTool(["description"], ["subagent_type", "subagent_name"]);

/** Where there are two names, the second is Kimi CLI's. */
export const tools: Tools = {
  Bash: shellTool(),
  Shell: shellTool(),
  Read: read,
  ReadFile: read,
  Write: write,
  WriteFile: write,
  Edit: editTool(["path"], oneEdit("old_string", "new_string", "replace_all")),
  StrReplaceFile: editTool(["path"], { fields: ["edit"], replacementsIn: cliEdits }),
  ReadMediaFile: { ...byFileName(["path"]), ...readsPath("path") },
  Glob: search,
  Grep: search,
  FetchURL: fetchTool(),
  WebSearch: byField("query"),
  SearchWeb: byField("query"),
  Skill: skillTool("skill"),

  Agent: subagent,
  Task: subagent,
  AgentSwarm: subagent,
  CreateSubagent: internalTool("name"),
  TaskList: internalToolCalled("tasks"),
  TaskOutput: internalTool("task_id"),
  TaskStop: internalTool("task_id"),
  WaitFor: internalToolCalled("tasks"),

  AskUserQuestion: questionsTool,
  EnterPlanMode: internalToolCalled("plan"),
  ExitPlanMode: { ...always("plan"), ...asksUser },
  TodoList: todos,
  SetTodoList: todos,
  Think: internalTool("thought"),
  SendDMail: internalTool("message"),
  CreateGoal: internalTool("objective"),
  GetGoal: internalToolCalled("goal"),
  UpdateGoal: internalTool("status"),
  SetGoalBudget: internalToolCalled("budget"),
  CronCreate: internalTool("prompt"),
  CronDelete: internalTool("id"),
  CronList: internalToolCalled("jobs"),
};
