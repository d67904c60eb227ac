import {
  always,
  byField,
  byFileName,
  commandView,
  contentView,
  firstOf,
  firstQuestion,
  questionsView,
  replacementView,
} from "../../render/presenters/parts.js";
import { asList, asText } from "../../transcript/values.js";
import { asksUser, loadsSkill, readsPath, searchesPath, shellAction, writesPath } from "../shared/actions.js";
import { replacedTexts, writtenWhole } from "../shared/call-contents.js";
import { internalTool, searchTool, todoTool } from "../shared/common-tools.js";
import type { Tools } from "../shared/tool-spec.js";

const search = searchTool(["pattern"], ["dir_path", "path"]);

export const tools: Tools = {
  run_shell_command: {
    label: firstOf("description", "command"),
    views: [commandView("command")],
    actions: (input) => [shellAction(input.command, input.dir_path ?? input.directory)],
  },
  read_file: {
    ...byFileName(["file_path", "absolute_path"]),
    ...readsPath("file_path", "absolute_path", "path"),
    returns: "file",
  },
  read_many_files: {
    label: ({ include, paths }) =>
      asList(include ?? paths)
        .filter(asText)
        .join(", "),
  },
  write_file: {
    ...byFileName(["file_path"], contentView("content")),
    ...writesPath("file_path"),
    changes: writtenWhole(/^Successfully created/),
  },
  replace: { ...byFileName(["file_path"], replacementView), ...writesPath("file_path"), changes: replacedTexts },
  list_directory: { ...byFileName(["dir_path", "path"]), ...searchesPath("dir_path", "path") },
  glob: search,
  grep_search: search,
  search_file_content: search,
  google_web_search: byField("query"),
  web_fetch: {
    ...byField("url", "prompt"),
    actions: ({ url, prompt }) =>
      (asText(url ?? prompt)?.match(/https?:\/\/\S+/g) ?? []).map((url) => ({ type: "fetch", url })),
  },
  save_memory: byField("fact"),
  activate_skill: { ...byField("name"), ...loadsSkill("name") },
  invoke_agent: {
    ...byField("agent_name"),
    actions: (input) => [{ type: "agent", name: asText(input.agent_name) ?? "" }],
  },
  codebase_investigator: { ...byField("objective"), actions: () => [{ type: "agent", name: "codebase_investigator" }] },
  update_topic: internalTool("title", "summary", "strategic_intent"),
  write_todos: todoTool(),
  ask_user: { label: firstQuestion, views: [questionsView], ...asksUser },
  exit_plan_mode: { ...always("plan"), ...asksUser },
};
