// The changes that a successful `edit` recorded. Those of other tools follow from their input.
import { unifiedDiff } from "../../text/unified-diff.js";
import type { FileChange } from "../../transcript/blocks.js";
import { asFieldsList, asText, type Fields } from "../../transcript/values.js";
import { hunksOfPatch } from "../shared/hunks.js";
import { hunksFromNumbered } from "./numbered-diff.js";
import { edits } from "./tools.js";

/** oh-my-pi cuts a very long text when it saves it. */
const CUT = "[Session persistence truncated large content]";

const wholeText = (value: unknown) => (typeof value === "string" && !value.endsWith(CUT) ? value : undefined);

export function editedBy(input: Fields, details: Fields, withContents: boolean): FileChange[] | undefined {
  const files = asFieldsList(details.perFileResults);
  const changes =
    files.length > 0
      ? files.flatMap((file) => (file.isError ? [] : (changeIn({}, file, withContents) ?? [])))
      : [changeIn(input, details, withContents)].filter((change) => change !== undefined);
  return changes.length > 0 ? changes : undefined;
}

function changeIn(input: Fields, file: Fields, withContents: boolean): FileChange | undefined {
  const path = asText(file.sourcePath) ?? asText(file.path) ?? asText(input.path ?? input.file_path);
  if (!path) return undefined;
  const [before, after, movedTo] = [wholeText(file.oldText), wholeText(file.newText), asText(file.move)];
  if (file.op === "create") return { path, action: "create", content: after };
  if (file.op === "delete") return { path, action: "delete", content: before };
  if (before !== undefined && after !== undefined)
    return {
      path,
      action: "update",
      movedTo,
      diff: unifiedDiff(before, after),
      ...(withContents && { before, after }),
    };

  const diff =
    hunksOfPatch(wholeText(file.patch)) ??
    hunksFromNumbered(wholeText(file.diff) ?? "") ??
    hunksOfPatch(wholeText(file.diff));
  const found = edits.replacementsIn(input);
  const replacements = found.length > 0 && (withContents || !diff) ? found : undefined;
  return { path, action: "update", movedTo, diff, replacements, fidelity: "line-ends" };
}
