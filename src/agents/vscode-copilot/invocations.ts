// A response's parts show its calls to the user, under other names and often other ids, and without their arguments.
import { groupBy } from "../../text/groups.js";
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { parseArguments } from "../shared/message-parts.js";

/** The model's names for tools, by the editor's less `copilot_`. */
const NAMES = new Map(
  Object.entries({
    applyPatch: "apply_patch",
    createDirectory: "create_directory",
    createFile: "create_file",
    createNewJupyterNotebook: "create_new_jupyter_notebook",
    createNewWorkspace: "create_new_workspace",
    editNotebook: "edit_notebook_file",
    fetchWebPage: "fetch_webpage",
    findFiles: "file_search",
    findTestFiles: "test_search",
    findTextInFiles: "grep_search",
    getChangedFiles: "get_changed_files",
    getErrors: "get_errors",
    getTerminalOutput: "get_terminal_output",
    githubRepo: "github_repo",
    insertEdit: "insert_edit_into_file",
    listCodeUsages: "list_code_usages",
    listDirectory: "list_dir",
    memory: "memory",
    multiReplaceString: "multi_replace_string_in_file",
    readFile: "read_file",
    readNotebookCellOutput: "read_notebook_cell_output",
    replaceString: "replace_string_in_file",
    runInTerminal: "run_in_terminal",
    runNotebookCell: "run_notebook_cell",
    searchCodebase: "semantic_search",
    searchWorkspaceSymbols: "search_workspace_symbols",
    viewImage: "view_image",
  }),
);

/** The window also hosts Copilot CLI and Claude, whose calls it names for the user. These are the nearest of its own. */
const HOSTED_NAMES = new Map(
  Object.entries({
    "Apply Patch": "apply_patch",
    "Ask User": "ask_questions",
    "Create File": "create_file",
    "Delegate Task": "runSubagent",
    "Edit File": "edit_file",
    "Fetch Web Content": "fetch_webpage",
    Glob: "file_search",
    Grep: "grep_search",
    LS: "list_dir",
    Read: "read_file",
    "Read Terminal": "get_terminal_output",
    Search: "grep_search",
    "Show File": "read_file",
    "Stop Terminal Session": "kill_terminal",
    Task: "runSubagent",
    "Task Complete": "task_complete",
    "Write to Bash": "send_to_terminal",
    "Write to PowerShell": "send_to_terminal",
  }),
);

export const isHosted = ({ toolId }: Fields) => HOSTED_NAMES.has(asText(toolId) ?? "");

/** One tool calls these to do its work, or to ask for permission. */
const INTERNAL = /_internal$|^vscode_get_\w*confirmation/;

export const isInvocation = ({ kind, toolId }: Fields) =>
  kind === "toolInvocationSerialized" && !INTERNAL.test(asText(toolId) ?? "");

export const isDelegating = (name: string) => name === "runSubagent" || name.endsWith("_subagent");

/** Without the editor's suffix, it is the id in the transcript too. */
export const callIdOf = (id: unknown) => asText(asText(id)?.split("__vscode-")[0]);

export function nameOf({ toolId, toolSpecificData }: Fields): string {
  if (asFields(toolSpecificData).kind === "terminal") return "run_in_terminal";
  const id = asText(toolId) ?? "unknown";
  return NAMES.get(id.replace(/^copilot_/, "")) ?? HOSTED_NAMES.get(id) ?? id;
}

export function commandOf({ toolSpecificData }: Fields): string | undefined {
  const { commandLine, command } = asFields(toolSpecificData);
  return asText(asFields(commandLine).original ?? command);
}

const keyOfPart = (part: Fields) =>
  `${nameOf(part)} ${(commandOf(part) ?? asText(asFields(part.toolSpecificData).prompt) ?? "").trim()}`;

function keyOfCall({ name, arguments: logged }: Fields): string {
  const isTold = name === "run_in_terminal" || name === "runSubagent";
  const { command, prompt } = asFields(isTold ? parseArguments(logged) : undefined);
  return `${asText(name)} ${(asText(command ?? prompt) ?? "").trim()}`;
}

/** Finds the part that shows each call of a turn's rounds. */
export class Invocations {
  private readonly byCall = new Map<Fields, Fields | undefined>();
  private readonly bySubagent: Map<unknown, Fields[]>;

  constructor(parts: Fields[], rounds: Fields[] = []) {
    const all = parts.filter(isInvocation);
    this.bySubagent = groupBy(all, (part) => asText(part.subAgentInvocationId));
    const own = (this.bySubagent.get(undefined) ?? []).filter(({ fromSubAgent }) => !fromSubAgent);
    const byId = new Map(own.map((part) => [callIdOf(part.toolCallId), part]));
    const byKey = groupBy(own, keyOfPart);
    const calls = rounds.flatMap(({ toolCalls }) => asFieldsList(toolCalls));
    for (const [key, alike] of groupBy(calls, keyOfCall)) {
      // A call whose input was refused has no part, and then the order does not tell which is whose.
      const inOrder = byKey.get(key)?.length === alike.length ? byKey.get(key) : undefined;
      for (const [at, call] of alike.entries()) this.byCall.set(call, inOrder?.[at] ?? byId.get(callIdOf(call.id)));
    }
  }

  of(call: Fields): Fields {
    return this.byCall.get(call) ?? {};
  }

  /** The calls of the subagent that this one started. They are given once. */
  below({ toolCallId }: Fields): Fields[] {
    const parts = typeof toolCallId === "string" ? this.bySubagent.get(toolCallId) : undefined;
    if (parts) this.bySubagent.delete(toolCallId);
    return parts ?? [];
  }
}
