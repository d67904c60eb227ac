// `str_replace_editor`, which SWE-agent and OpenHands both took from Anthropic.
import { baseName, contentView } from "../../render/presenters/parts.js";
import type { FileChange } from "../../transcript/blocks.js";
import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import { numberedText } from "../claude-code/call-contents.js";
import { editTool, oneEdit } from "../shared/common-tools.js";
import { insertion } from "../shared/hunks.js";
import type { ToolSpec } from "../shared/tool-spec.js";

/** It has no other sign of failure than that it says none of these. */
export const EDITOR_SUCCESS =
  /^\s*(File created successfully|The file .* has been edited|Last edit to |Here's the |<NOTE>This file is too large)/;

const LISTING = /^Here's the result of running `cat -n` on .*\n/;
const replaced = oneEdit("old_str", "new_str");

function changeOf({ command, path, file_text, old_str, new_str, insert_line }: Fields): FileChange | undefined {
  if (typeof path !== "string" || command === "view") return undefined;
  const text = asText(new_str) ?? "";
  // It refuses to create a file that exists.
  if (command === "create") return { path, action: "create", content: asText(file_text) ?? "" };
  if (command === "str_replace" && typeof old_str === "string")
    return { path, action: "update", replacements: [{ old: old_str, new: text }], fidelity: "line-ends" };
  const line = asNumber(insert_line);
  return command === "insert" && line !== undefined ? insertion(path, line + 1, text) : { path, action: "update" };
}

export const fileEditor: ToolSpec = {
  label: ({ command, path }) => [asText(command), baseName(asText(path))].filter(Boolean).join(" "),
  views: [contentView("file_text"), ...(editTool([], replaced).views ?? [])],
  actions: ({ command, path }) => [
    typeof path === "string" ? { type: command === "view" ? "read" : "write", path } : undefined,
  ],
  changes({ input }) {
    const change = changeOf(asFields(input));
    return change && [change];
  },
  reads(call, { result, output = result }) {
    const heading = LISTING.exec(output)?.[0];
    const listing = heading && output.slice(heading.length).replaceAll("\r\n", "\n");
    return listing ? numberedText(call, { status: "ok", result: listing }) : undefined;
  },
};
