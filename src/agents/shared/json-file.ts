import type { CompanionPath, Companions } from "../../sources/companions.js";
import { asFields, type Fields, parseJson } from "../../transcript/values.js";

/** The fields of a JSON file beside a log. None if the file is missing or damaged. */
export const readFields = (files: Companions | undefined, path: CompanionPath): Fields =>
  asFields(parseJson(files?.readText(path) ?? ""));
