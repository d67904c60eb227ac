import { readTextFile } from "../../storage/text-file.js";
import { type Fields, isFields } from "../../transcript/values.js";
import { PolicyError } from "./errors.js";

/** Undefined only if there is no such file. Any other trouble is an error, because it might hide a deny rule. */
export function readJsonObject(path: string): Fields | undefined {
  let value: unknown;
  try {
    const text = readTextFile(path);
    if (text === undefined) return undefined;
    value = JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const trouble = error instanceof SyntaxError ? "is not valid JSON" : "cannot be read";
    throw new PolicyError(`${path} ${trouble}: ${message}. Mend or remove it.`);
  }
  if (!isFields(value)) throw new PolicyError(`${path} must hold a JSON object. Mend or remove it.`);
  return value;
}
