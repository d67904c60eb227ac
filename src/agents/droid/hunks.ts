import { asFields, asFieldsList, asNumber, parseJson } from "../../transcript/values.js";
import { hunkText, NumberedHunks } from "../shared/hunks.js";

const SIGNS = new Map<unknown, string>([
  ["unchanged", " "],
  ["removed", "-"],
  ["added", "+"],
]);

/** From the numbered `diffLines` of an edit's result. A row without a number stands for lines that are left out. */
export function hunksIn(result: string): string | undefined {
  const diff = new NumberedHunks();
  for (const { type, content, lineNumber } of asFieldsList(asFields(parseJson(result)).diffLines)) {
    const sign = SIGNS.get(type);
    const number = asNumber(asFields(lineNumber)[sign === "+" ? "new" : "old"]);
    if (!number && sign === " ") continue;
    if (!number || !sign || typeof content !== "string" || diff.oldLineOf(sign, number) < 1) return undefined;
    diff.add(sign, number, content);
  }
  return diff.hunks.map(hunkText).join("") || undefined;
}
