import type { Outcome } from "../../transcript/blocks.js";
import type { FileText } from "../../transcript/facts.js";
import { pathOf } from "../shared/call-contents.js";
import { numberedRows } from "../shared/numbered-rows.js";
import type { Call } from "../shared/tool-spec.js";

const ROW = /^ *(\d+)\|/;
const CUT = "... [truncated]";

/** The lines that `read_file` showed, as `7|text`. Whether the last of them has a line end does not show. */
export function textRead(call: Call, { output = "" }: Outcome): FileText | undefined {
  const path = pathOf(call);
  const { firstLine, lines } = numberedRows(output, ROW, (row) => row.endsWith(CUT));
  const text = lines
    .slice(0, -1)
    .map((line) => `${line}\n`)
    .join("");
  return path && text && firstLine >= 1
    ? { path, text, firstLine, reachesEnd: false, fidelity: "line-ends" }
    : undefined;
}
