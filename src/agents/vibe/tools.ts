import { always, byField, firstLineOf } from "../../render/presenters/parts.js";
import type { Outcome } from "../../transcript/blocks.js";
import type { FileText, Replacement } from "../../transcript/facts.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { asksUser } from "../shared/actions.js";
import { pathOf } from "../shared/call-contents.js";
import {
  editTool,
  fetchTool,
  oneEdit,
  questionsTool,
  readTool,
  searchTool,
  shellTool,
  skillTool,
  subagentTool,
  todoTool,
  writeTool,
} from "../shared/common-tools.js";
import { numberedRows, textOfRows } from "../shared/numbered-rows.js";
import type { Call, ToolSpec, Tools } from "../shared/tool-spec.js";

const PATH = ["file_path", "path"];

function textRead(call: Call, { result, output }: Outcome): FileText | undefined {
  const path = pathOf(call);
  if (!path || !output) return undefined;
  const fields = result.slice(result.lastIndexOf(output) + output.length);
  const { offset, limit } = asFields(call.input);
  const isWhole = !offset && !limit && fields.includes("\nwas_truncated: False");
  if (fields.startsWith("\nlines_read: "))
    return isWhole ? { path, text: output, firstLine: 1, reachesEnd: true, fidelity: "line-ends" } : undefined;
  const totalLines = Number(/\ntotal_lines: (\d+)/.exec(fields)?.[1]);
  return textOfRows(path, numberedRows(output, /^ *(\d+)→/), totalLines);
}

function searchBlocks({ content }: Fields): Replacement[] {
  return (asText(content) ?? "")
    .split(/^<{5,} SEARCH\r?$/m)
    .slice(1)
    .flatMap((block) => {
      const [old, rest] = block.split(/\r?\n={5,}(?=\r?\n)/, 2);
      const end = rest?.search(/\r?\n>{5,} REPLACE/) ?? -1;
      const [before, after] = [old, rest?.slice(0, end)].map((text = "") => text.replace(/^\r?\n/, ""));
      return before && end >= 0 ? { old: before, new: after ?? "" } : [];
    });
}

const read: ToolSpec = { ...readTool(...PATH), reads: textRead };
const todos = todoTool();

export const tools: Tools = {
  bash: shellTool(),
  read,
  read_file: read,
  // Since it stopped saying whether the file existed, it only makes new ones.
  write_file: writeTool(PATH, "content", {
    created: /^\w+: .*\nbytes_written: \d+\n(file_existed: False|content: )/,
    replaced: /^\w+: .*\nbytes_written: \d+\nfile_existed: True/,
  }),
  edit: editTool(PATH, oneEdit("old_string", "new_string", "replace_all")),
  search_replace: editTool(PATH, { fields: ["content"], replacementsIn: searchBlocks }),
  grep: searchTool(["pattern"], ["path"]),
  web_fetch: fetchTool(),
  web_search: byField("query"),
  skill: skillTool("name"),
  task: { ...subagentTool([], ["agent"]), label: ({ task }) => firstLineOf(task) },
  todo: { ...todos, actions: (input) => (input.todos ? (todos.actions?.(input) ?? []) : [{ type: "internal" }]) },
  ask_user_question: questionsTool,
  exit_plan_mode: { ...always("plan"), ...asksUser },
};
