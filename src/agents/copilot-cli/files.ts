// What calls changed and saw of files. Both come with a diff, in `detailedContent`.
import { inputFields } from "../../render/presenters/table.js";
import type { FileChange, Outcome } from "../../transcript/blocks.js";
import type { FileText } from "../../transcript/facts.js";
import { asFields, asList, asText, type Fields } from "../../transcript/values.js";
import type { Hunk } from "../shared/hunks.js";
import type { LoggedCall } from "./calls.js";
import { hunksByFile, unifiedHunks } from "./diff.js";
import { tools } from "./tools.js";

const hunksIn = (end: Fields) => hunksByFile(asText(asFields(end.result).detailedContent) ?? "");

/** The changes that the call asked for, with the hunks that say where they were made. */
export function changesOf({ name, input }: LoggedCall, end: Fields, outcome: Outcome): FileChange[] | undefined {
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!tool?.changes) return undefined;
  const actions = tool.actions?.(inputFields(input)).filter((action) => action !== undefined);
  const files = [...hunksIn(end)];
  return tool.changes({ name, input, actions }, outcome)?.map((change) => {
    const hunks = change.action === "update" && hunksOf(change.movedTo ?? change.path, files);
    return hunks && hunks.length > 0 ? { ...change, diff: unifiedHunks(hunks), fidelity: "line-ends" } : change;
  });
}

/** A call's path may be relative. Where it fits several files, it is not known which. */
function hunksOf(path: string, files: [string, Hunk[]][]): Hunk[] | undefined {
  const rooted = (each: string) => `/${each.replaceAll("\\", "/").replace(/^\.?\//, "")}`;
  const fitting = files.filter(([name]) => rooted(name).endsWith(rooted(path)));
  return fitting.length === 1 ? fitting[0]?.[1] : undefined;
}

/** A `view` may also give a listing or a refusal. It gave the file where its text agrees with its diff. */
export function readBy({ name, input }: LoggedCall, end: Fields): FileText[] | undefined {
  const { path, view_range: range } = asFields(input);
  if (name !== "view" || typeof path !== "string") return undefined;
  const hunk = [...hunksIn(end).values()][0]?.[0];
  const shown = (asText(asFields(end.result).content) ?? "").split("\n");
  if (hunk?.rows.length !== shown.length) return undefined;

  const firstLine = Math.max(1, hunk.newStart);
  const agrees = (lines: string[]) => lines.every((line, at) => ` ${line.replace(/\r$/, "")}` === hunk.rows[at]);
  const isPlain = agrees(shown);
  const lines = isPlain ? shown : shown.map((line, at) => line.slice(`${firstLine + at}. `.length));
  if (!agrees(lines)) return undefined;
  const text = lines.join("\n");
  const reachesEnd = range === undefined || asList(range)[1] === -1;
  if (reachesEnd) return [{ path, text, firstLine, reachesEnd, fidelity: isPlain ? undefined : "line-ends" }];
  return [{ path, text: lines.at(-1) ? `${text}\n` : text, firstLine, reachesEnd, fidelity: "last-line-end" }];
}
