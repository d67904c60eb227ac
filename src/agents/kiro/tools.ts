import { baseName, byField, byFileName, contentView, firstLineOf, firstOf } from "../../render/presenters/parts.js";
import type { FileChange } from "../../transcript/blocks.js";
import type { Action, Todo } from "../../transcript/facts.js";
import { asFields, asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import { writesPath } from "../shared/actions.js";
import { pathOf } from "../shared/call-contents.js";
import {
  editTool,
  fetchTool,
  internalTool,
  internalToolCalled,
  oneEdit,
  searchTool,
  shellTool,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

const PURPOSE = "__tool_use_purpose";

const shell: ToolSpec = { ...shellTool({ folder: "working_dir" }), label: firstOf(PURPOSE, "summary", "command") };

/** One call can read several files and folders. */
function readsIn(input: Fields): (Action & { path: string })[] {
  return (input.operations ? asFieldsList(input.operations) : [input]).flatMap(
    ({ mode, path, image_paths: images }) => {
      const type = mode === "Directory" || mode === "Search" ? "search" : "read";
      return [path, ...asList(images)].flatMap((each) => (asText(each) ? { type, path: String(each) } : []));
    },
  );
}

const read: ToolSpec = {
  label: (input) =>
    readsIn(input)
      .map(({ path }) => baseName(path))
      .join(", "),
  actions: readsIn,
};

const EDITS = [oneEdit("oldStr", "newStr", "replaceAll"), oneEdit("old_str", "new_str", "replace_all")];

/** `command` says whether it creates, replaces, inserts or appends. The classic tool ends each file with a line end. */
function writing(content: string, addsLineEnd: boolean): ToolSpec {
  const whole = contentView(content);
  return {
    ...byFileName(["path"], ...EDITS.flatMap((edit) => editTool([], edit).views ?? []), {
      ...whole,
      render: (input) => (input.command === "create" ? whole.render(input) : undefined),
    }),
    ...writesPath("path"),
    changes(call): FileChange[] | undefined {
      const [path, input] = [pathOf(call), asFields(call.input)];
      if (!path) return undefined;
      if (input.command === "create") {
        const text = firstOf(content, "new_str")(input) ?? "";
        const ending = addsLineEnd && !text.endsWith("\n") ? "\n" : "";
        return [{ path, action: "create", content: text + ending, mayHaveExisted: true }];
      }
      const replacements = EDITS.flatMap(({ replacementsIn }) => replacementsIn(input));
      return [{ path, action: "update", replacements: replacements.length > 0 ? replacements : undefined }];
    },
  };
}

/** Tasks are numbered from 1 as they are created. */
function todosIn({ command, tasks, completed_task_ids: done }: Fields): Todo[] | undefined {
  if (command === "complete" && done) return asList(done).map((id) => ({ id: asText(id), status: "done" }));
  if (command !== "create") return undefined;
  return asList(tasks).map((task, at) => ({
    id: `${at + 1}`,
    text: asText(task) ?? asText(asFields(task).task_description),
    status: "pending",
  }));
}

const todos: ToolSpec = {
  label: firstOf("task_list_description", "todo_list_description", "command"),
  actions: (input) => [{ type: "internal", todos: todosIn(input) }],
};

const subagent: ToolSpec = {
  label: (input) =>
    firstOf(PURPOSE)(input) ??
    firstLineOf(input.task ?? asFieldsList(asFields(input.content).subagents)[0]?.query ?? input.command),
  returns: "markdown",
  actions: () => [{ type: "agent", name: "general" }],
};

const aws: ToolSpec = {
  label: ({ service_name: service, operation_name: operation }) => [service, operation].map(asText).join(" "),
};

/** The classic interface has the longer names. */
export const tools: Tools = {
  shell,
  execute_bash: shell,
  execute_cmd: shell,
  read,
  fs_read: read,
  write: writing("content", false),
  fs_write: writing("file_text", true),
  glob: searchTool(["pattern"], ["path"]),
  grep: searchTool(["pattern"], ["path"]),
  code: byField("symbol_name", "pattern", "operation"),
  web_search: byField("query"),
  web_fetch: fetchTool(),
  aws,
  use_aws: aws,
  subagent,
  use_subagent: subagent,
  delegate: subagent,
  summary: internalTool("taskDescription", PURPOSE),
  todo_list: todos,
  todo: todos,
  knowledge: byField("query", "command"),
  introspect: internalTool("query", "doc_path"),
  thinking: internalToolCalled("thought"),
  report_issue: byField("title"),
};
