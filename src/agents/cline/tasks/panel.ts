// The panel's entries are often shared without the history. They hold nearly all of it, so messages are made from them.
import { entryOf } from "../../../text/groups.js";
import { asFields, asFieldsList, asText, type Fields, parseJson } from "../../../transcript/values.js";
import type { ReaderContext } from "../../shared/format.js";
import { checkKnown } from "../../shared/unknown-values.js";
import { ENVIRONMENT } from "./makers.js";
import { requestOf } from "./requests.js";

/** By the panel's name for a call: the tool's own, and the field of its input that the panel calls `content`. */
const TOOLS = new Map<unknown, [name: string, content?: string]>([
  ["readFile", ["read_file"]],
  ["newFileCreated", ["write_to_file", "content"]],
  ["editedExistingFile", ["write_to_file", "content"]],
  ["appliedDiff", ["apply_diff"]],
  ["listFilesTopLevel", ["list_files"]],
  ["listFilesRecursive", ["list_files"]],
  ["searchFiles", ["search_files"]],
  ["newTask", ["new_task", "message"]],
  ["summarizeTask", ["summarize_task", "context"]],
]);

/** The entries that give a message or a part of one. */
const READ = `task text reasoning user_feedback api_req_started tool command completion_result followup plan_mode_respond
  load_mcp_documentation browser_action_launch browser_action use_mcp_server condense_context sliding_window_truncation`;
/** Those that the next request repeats, or that are only for the user's eyes. */
const PASSED_OVER = `api_req_finished api_req_failed api_req_retried api_req_retry_delayed api_req_rate_limited
  api_req_deleted deleted_api_reqs error error_retry diff_error clineignore_error rooignore_error info task_progress
  command_output command_permission_denied shell_integration_warning shell_integration_warning_with_suggestion
  browser_action_result browser_session_status mcp_server_request_started mcp_server_response mcp_notification
  codebase_search_result subtask_result subagent subagent_usage user_feedback_diff user_edit_todos checkpoint_created
  checkpoint_saved hook_status hook_output_stream conditional_rules_applied resume_task resume_completed_task
  mistake_limit_reached auto_approval_max_req_reached api_req_rate_limit_wait too_many_tools_warning
  condense_context_error image`;
const KINDS = `${READ} ${PASSED_OVER}`.split(/\s+/);

const HEADING = String.raw`\[[a-z_]+(?:\]| for [^\0]{0,4000}?\]) Result:`;
const RESUMPTION = String.raw`\[TASK RESUMPTION\]|New instructions for task continuation:`;
/** The panel has the parts of a message as one text. */
const NEXT_PART = new RegExp(
  String.raw`\n\n(?=${HEADING}|${ENVIRONMENT}\n|\s{0,20}(?:# (?:task_progress|Todo List|TODO LIST)|${RESUMPTION}))`,
);

const FILE_WRITE = /^\{"tool":"(newFileCreated|editedExistingFile)","path":("(?:[^"\\]|\\.){1,1000}")/;

const textPart = (text: unknown) => ({ type: "text", text });
const call = (name: string, input: Fields) => ({ type: "tool_use", name, input });

type Message = { role: string; ts: unknown; content: Fields[] };

export function messagesIn(entries: Fields[], context: ReaderContext): Fields[] {
  const messages: Message[] = [];
  /** By the message that they follow. They are kept apart, as one can come between a request and its reply. */
  const compactions = new Map<Message | undefined, Fields[]>();
  /** What the user said since the last request, for one that does not repeat it. */
  let said: Fields[] = [];
  for (const entry of entries) {
    const { ts, say, text } = entry;
    checkKnown(context, "entry", say ?? entry.ask, KINDS);
    const request = say === "api_req_started" ? requestOf(entry) : undefined;
    if (request) {
      const sent = asText(request.details.request)?.replace(/\] Result:\n\n/g, "] Result:\n");
      const content = sent?.split(NEXT_PART).map(textPart) ?? said;
      // A request that is tried again sends the same message.
      const isRetry = messages.at(-1)?.role === "user" && said.length === 0;
      if (!isRetry) messages.push({ role: "user", ts, content });
      said = [];
    } else if (entry.contextCondense || entry.contextTruncation) {
      const content = asText(asFields(entry.contextCondense).summary) ?? "";
      entryOf(compactions, messages.at(-1), () => []).push({ role: "assistant", ts, content, isSummary: true });
    } else if (say === "user_feedback" || (messages.length === 0 && (say === "task" || say === "text"))) {
      if (asText(text)) said.push(textPart(`<user_message>\n${text}\n</user_message>`));
    } else {
      // A command that comes with the answer is a field of that call.
      const isOfAnswer =
        (say ?? entry.ask) === "command" && messages.at(-1)?.content.at(-1)?.name === "attempt_completion";
      const part = isOfAnswer ? undefined : partOf(entry);
      if (part && messages.at(-1)?.role === "user") messages.push({ role: "assistant", ts, content: [] });
      if (part) messages.at(-1)?.content.push(part);
    }
  }
  if (said.length > 0) messages.push({ role: "user", ts: entries.at(-1)?.ts, content: said });
  return messages.flatMap((message) => [message, ...(compactions.get(message) ?? [])]);
}

function partOf({ say, ask, text, partial }: Fields): Fields | undefined {
  const kind = say ?? ask;
  if (kind === "text") return asText(text) ? textPart(text) : undefined;
  if (kind === "reasoning") return { type: "reasoning", text };
  if (partial === true) return undefined;
  const details = asFields(asText(text)?.startsWith("{") ? parseJson(String(text)) : undefined);
  switch (kind) {
    case "tool":
      return details.tool === "finishTask" ? undefined : toolCall(details);
    case "command":
      return call("execute_command", { command: asText(text)?.replace(/REQ_APP$/, "") });
    case "completion_result":
      return say ? call("attempt_completion", { result: text }) : undefined;
    case "followup":
      return call("ask_followup_question", { question: details.question ?? text });
    case "plan_mode_respond":
      return call(kind, { response: details.response ?? text });
    case "load_mcp_documentation":
      return call(kind, {});
    case "browser_action_launch":
      return call("browser_action", { action: "launch", url: text });
    case "browser_action":
      return call(kind, details);
    case "use_mcp_server": {
      const { type, serverName, toolName, uri } = details;
      return call(asText(type) ?? "use_mcp_tool", {
        server_name: serverName,
        tool_name: toolName,
        uri,
        arguments: details.arguments,
      });
    }
    default:
      return undefined;
  }
}

function toolCall({ tool, path, content, diff, regex, query, todos, mode, batchFiles }: Fields): Fields {
  const edit = asText(diff ?? content) ?? "";
  if (tool === "editedExistingFile" && /^[-<]{3,} SEARCH/m.test(edit))
    return call("replace_in_file", { path, diff: edit });
  const isWrite = tool === "editedExistingFile" || tool === "newFileCreated";
  if (isWrite && edit.includes("*** Begin Patch"))
    return call("apply_patch", { input: edit.slice(edit.indexOf("*** Begin Patch")) });
  const [name, field] = TOOLS.get(tool) ?? [
    (asText(tool) ?? "unknown").replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
  ];
  const files = batchFiles ? asFieldsList(batchFiles).map((file) => ({ path: file.path })) : undefined;
  const place = name === "web_fetch" ? { url: path } : { path };
  return call(name, { ...place, files, diff, regex, query, todos, mode, ...(field && { [field]: content }) });
}

/** By path: whether the first call that wrote a file made it. The history does not say. */
export function newFilesIn(entries: Fields[]): Map<string, boolean> {
  const files = new Map<string, boolean>();
  for (const { text, partial } of entries) {
    const [, tool, quoted = ""] = (partial !== true && FILE_WRITE.exec(asText(text) ?? "")) || [];
    const path = asText(parseJson(quoted));
    if (path && !files.has(path)) files.set(path, tool === "newFileCreated");
  }
  return files;
}
