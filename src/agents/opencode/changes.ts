// The changes that a successful call made, from its input and its metadata.
import { unifiedDiff } from "../../text/unified-diff.js";
import type { FileChange } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { hunksOfPatch } from "../shared/hunks.js";
import { changesPatchedBy } from "../shared/patch.js";
import type { LoggedCall } from "./call.js";

export const pathIn = (input: Fields) => asText(input.filePath ?? input.path);

export function changesOf(call: LoggedCall, withContents: boolean): FileChange[] | undefined {
  const changes = recordedBy(call);
  return withContents ? changes : changes?.map(({ before: _, after: __, replacements: ___, ...change }) => change);
}

function recordedBy({ name, input, metadata, texts }: LoggedCall): FileChange[] | undefined {
  const fields = asFields(input);
  if (name === "apply_patch" || name === "patch") return patched(fields, asFieldsList(metadata.files));
  const path = asText(metadata.filepath) ?? pathIn(fields);
  if (!path) return undefined;
  if (name === "edit") return [edited(path, fields, metadata)];
  if (name === "multiedit") {
    const results = asFieldsList(metadata.results);
    return asFieldsList(fields.edits).map((edit, at) => edited(path, edit, results[at] ?? {}));
  }
  const { content } = fields;
  if (name !== "write" || typeof content !== "string") return undefined;
  const isNew = metadata.exists === false || texts[0]?.startsWith("Created file");
  return [isNew ? { path, action: "create", content } : { path, action: "update", after: content }];
}

function edited(path: string, { oldString, newString, replaceAll }: Fields, metadata: Fields): FileChange {
  const [file] = asFieldsList(metadata.files);
  const recorded = updateIn(file ?? { diff: metadata.diff, ...asFields(metadata.filediff) });
  // Only version 2's edits have a diff as it is.
  if (file) recorded.fidelity = undefined;
  if (typeof oldString !== "string" || typeof newString !== "string") return { path, action: "update", ...recorded };
  if (oldString === "") {
    const isNew = !recorded.diff || recorded.diff.startsWith("@@ -0,0 ");
    return isNew
      ? { path, action: "create", content: newString }
      : { path, action: "update", ...recorded, after: newString };
  }
  const replacements = [{ old: oldString, new: newString, all: replaceAll === true }];
  return { path, action: "update", ...recorded, replacements };
}

/** The metadata lists the files in the patch's order. */
function patched(input: Fields, files: Fields[]): FileChange[] | undefined {
  const asked = changesPatchedBy(input.patchText);
  return asked?.map((change, at) => {
    const file = files.length === asked.length ? files[at] : undefined;
    if (!file || change.action === "create") return change;
    if (change.action === "update") return { ...change, ...updateIn(file) };
    if (typeof file.before === "string") return { ...change, content: file.before };
    const diff = hunksOfPatch(file.patch ?? file.diff);
    return { ...change, content: diff && removedBy(diff), fidelity: "line-ends" };
  });
}

function updateIn({ before, after, patch, diff }: Fields): Partial<FileChange> {
  if (typeof before === "string" && typeof after === "string")
    return { diff: unifiedDiff(before, after), before, after };
  return { diff: hunksOfPatch(patch ?? diff), fidelity: "dedented" };
}

function removedBy(diff: string): string {
  const lines = diff.split("\n").filter((row) => row.startsWith("-"));
  return lines.map((row) => row.slice(1)).join("\n") + (diff.includes("\n\\ No newline") ? "" : "\n");
}
