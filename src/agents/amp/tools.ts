import { baseName, byField, byFileName, commandView, firstLineOf, firstOf } from "../../render/presenters/parts.js";
import type { FileChange, Outcome } from "../../transcript/blocks.js";
import type { FileText } from "../../transcript/facts.js";
import { asFields, asList, asNumber, asText } from "../../transcript/values.js";
import { searchesPath, shellAction, writesPath } from "../shared/actions.js";
import { pathOf } from "../shared/call-contents.js";
import {
  deleteTool,
  editTool,
  fetchTool,
  internalTool,
  internalToolCalled,
  listTool,
  oneEdit,
  patchTool,
  readTool,
  searchTool,
  skillTool,
  subagentTool,
  todoTool,
  toolsNamed,
  writeTool,
} from "../shared/common-tools.js";
import { numberedRows, textOfRows } from "../shared/numbered-rows.js";
import type { Call, ToolSpec, Tools } from "../shared/tool-spec.js";

/** Unless it is given a range, it shows at most this many. */
const LINES_READ = 500;

function textRead(call: Call, { result }: Outcome): FileText | undefined {
  const path = pathOf(call);
  const rows = numberedRows(result, /^(\d+): ?/, (row) => /…\[\+\d+KB\]\r?$/.test(row));
  if (!path) return undefined;
  const last = asNumber(asList(asFields(call.input).read_range)[1]) ?? LINES_READ;
  return textOfRows(path, rows, !rows.rest && rows.firstLine + rows.lines.length <= last);
}

/** The result is a unified diff, in a fence. */
function hunksIn(result: string): string | undefined {
  const start = result.startsWith("```diff\n") ? result.indexOf("\n@@ ") : -1;
  return start < 0 ? undefined : `${result.slice(start + 1).replace(/\n?```\s*$/, "")}\n`;
}

function withHunks(tool: ToolSpec): ToolSpec {
  const changes = (call: Call, outcome: Outcome): FileChange[] | undefined => {
    const [path, diff] = [pathOf(call), hunksIn(outcome.result)];
    const [asked] = tool.changes?.(call, outcome) ?? [];
    return path ? [{ ...asked, path, action: "update", diff, fidelity: "line-ends" }] : undefined;
  };
  return { ...tool, changes };
}

const shell: ToolSpec = {
  label: firstOf("cmd", "command"),
  views: [commandView("cmd"), commandView("command")],
  actions: ({ cmd, command, cwd, workdir }) => [shellAction(cmd ?? command, cwd ?? workdir)],
};

const read = { ...readTool("path"), reads: textRead };
const rewrite = withHunks({ ...byFileName(["path"]), ...writesPath("path") });
const glob = { ...byField("filePattern"), ...searchesPath() };

const namedSubagent = (name: string): ToolSpec => ({
  label: (input) => firstLineOf(firstOf("task", "query", "objective", "diff_description")(input)),
  returns: "markdown",
  actions: () => [{ type: "agent", name }],
});

const ON_GITHUB = "read_github search_github glob_github list_directory_github list_repositories commit_search diff";

export const tools: Tools = {
  Bash: shell,
  shell_command: shell,
  run_terminal_command: shell,
  Read: read,
  read_file: read,
  create_file: writeTool(["path"], "content", { replaced: /^Successfully overwrote/ }),
  edit_file: withHunks(editTool(["path"], oneEdit("old_str", "new_str", "replace_all"))),
  undo_edit: rewrite,
  format_file: rewrite,
  delete_file: deleteTool("path"),
  apply_patch: patchTool("patchText"),
  list_directory: listTool("path"),
  glob,
  Glob: glob,
  Grep: searchTool(["pattern"], ["path"]),
  get_diagnostics: { label: ({ path }) => baseName(asText(path)) },
  look_at: readTool("path"),

  read_web_page: fetchTool(),
  web_search: byField("objective", "query"),
  ...toolsNamed(ON_GITHUB, byField("path", "pattern", "filePattern", "query", "repository")),
  read_mcp_resource: { ...byField("uri"), actions: ({ server }) => [{ type: "mcp", server: asText(server) ?? "" }] },
  read_thread: byField("goal", "threadID"),
  find_thread: byField("query"),

  Task: subagentTool(["description"]),
  oracle: namedSubagent("oracle"),
  finder: namedSubagent("finder"),
  codebase_search_agent: namedSubagent("finder"),
  librarian: namedSubagent("librarian"),
  code_review: namedSubagent("code_review"),
  skill: skillTool("name"),
  handoff: internalTool("goal"),
  painter: byField("prompt"),
  mermaid: internalToolCalled("diagram"),
  todo_write: todoTool(),
  todo_read: internalToolCalled("todos"),
  task_list: internalTool("title", "action"),
};
