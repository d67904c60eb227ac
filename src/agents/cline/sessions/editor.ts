import type { FileChange, Outcome } from "../../../transcript/blocks.js";
import { asFields, asNumber } from "../../../transcript/values.js";
import { pathOf } from "../../shared/call-contents.js";
import { hunkText, insertion } from "../../shared/hunks.js";
import type { Call } from "../../shared/tool-spec.js";

/** One tool creates, inserts and replaces. */
export function editorChanges(call: Call, { result }: Outcome): FileChange[] | undefined {
  const path = pathOf(call);
  const { old_text: old, new_text: text, insert_line } = asFields(call.input);
  if (!path || typeof text !== "string") return undefined;
  if (result.startsWith("File created")) return [{ path, action: "create", content: text }];
  const line = asNumber(insert_line);
  if (line) return [insertion(path, line, text)];
  const replacements = typeof old === "string" ? [{ old, new: text }] : undefined;
  return [{ path, action: "update", replacements, diff: hunkIn(result), fidelity: "line-ends" }];
}

/**
 * The result lists the changed lines as `-7: old` and `+7: new`. Early versions compare the files line by line, so only
 * a list that is whole and has no gaps is a hunk.
 */
function hunkIn(result: string): string | undefined {
  const rows = [...result.matchAll(/^([-+])(\d+): ([^\n]*)/gm)];
  if (rows.length === 0 || result.includes("\n... diff truncated")) return undefined;
  const start = Number(rows[0]?.[2]);
  const [removed = [], added = []] = ["-", "+"].map((side) => rows.filter(([, sign]) => sign === side));
  if ([removed, added].some((side) => side.some(([, , line], at) => Number(line) !== start + at))) return undefined;
  // What follows the file's last line end is no line.
  if (removed.at(-1)?.[3] === "" && added.at(-1)?.[3] === "") for (const side of [removed, added]) side.pop();
  const changed = [...removed, ...added].map(([, sign, , text]) => `${sign}${text}`);
  return hunkText({ oldStart: start, newStart: start, rows: changed });
}
