import { diffLines } from "diff/lib/diff/line.js";
import { sanitize } from "../text/sanitize.js";
import type { FileChange } from "../transcript/blocks.js";
import { type Paragraph, paragraph, type Style } from "./paragraph.js";

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MAX_EDIT_LENGTH = 1000;

const STYLES: Record<string, Style> = { "+": "added", "-": "removed", "@": "hunk", "*": "strong", "\\": "dim" };

function prefixed(prefix: string, text: string): Paragraph[] {
  if (!text) return [];
  return sanitize(text)
    .replace(/\n$/, "")
    .split("\n")
    .map((each) => paragraph(prefix + each, STYLES[prefix || each.charAt(0)]));
}

/** A unified diff's hunks, or a Codex patch. */
export function drawPatch(patch: string): Paragraph[] {
  return prefixed("", patch);
}

export function drawReplacement(before: string, after: string): Paragraph[] {
  const parts = diffLines(before, after, { maxEditLength: MAX_EDIT_LENGTH, ignoreNewlineAtEof: true });
  if (!parts) return [...prefixed("-", before), ...prefixed("+", after)];
  return parts.flatMap((part) => prefixed(part.added ? "+" : part.removed ? "-" : " ", part.value));
}

export function drawChange({ path, action, diff, content, movedTo }: FileChange, isDone = true): Paragraph[] {
  const verb = { create: "Create", update: "Change", delete: "Delete" }[action];
  const heading = paragraph(
    `${verb}${isDone ? "d" : ""} ${path}${movedTo ? ` → ${movedTo}` : ""}`.replaceAll("\n", " "),
    "dim",
  );
  return [heading, ...(diff ? drawPatch(diff) : prefixed(action === "delete" ? "-" : "+", content ?? ""))];
}
