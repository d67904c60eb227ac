import { diffLines } from "diff/lib/diff/line.js";
import { sanitize } from "../text/sanitize.js";
import type { FileChange } from "../transcript/blocks.js";
import { type Line, line, type Style } from "./line.js";

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MAX_EDIT_LENGTH = 1000;

const STYLES: Record<string, Style> = { "+": "added", "-": "removed", "@": "hunk", "*": "strong", "\\": "dim" };

function prefixed(prefix: string, text: string): Line[] {
  if (!text) return [];
  return sanitize(text)
    .replace(/\n$/, "")
    .split("\n")
    .map((each) => line(prefix + each, STYLES[prefix || each.charAt(0)]));
}

/** A unified diff's hunks, or a Codex patch. */
export function patchLines(patch: string): Line[] {
  return prefixed("", patch);
}

export function replacementLines(before: string, after: string): Line[] {
  const parts = diffLines(before, after, { maxEditLength: MAX_EDIT_LENGTH, ignoreNewlineAtEof: true });
  if (!parts) return [...prefixed("-", before), ...prefixed("+", after)];
  return parts.flatMap((part) => prefixed(part.added ? "+" : part.removed ? "-" : " ", part.value));
}

export function changeLines({ path, action, diff, content, movedTo }: FileChange): Line[] {
  const verb = { create: "Created", update: "Changed", delete: "Deleted" }[action];
  const heading = line(`${verb} ${path}${movedTo ? ` → ${movedTo}` : ""}`.replaceAll("\n", " "), "dim");
  return [heading, ...(diff ? patchLines(diff) : prefixed(action === "delete" ? "-" : "+", content ?? ""))];
}
