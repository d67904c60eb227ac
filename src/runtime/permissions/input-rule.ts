import { escapeRegex } from "../../text/escape-regex.js";
import { isFields } from "../../transcript/values.js";

/** What a deny or ask rule such as `Bash(run_in_background:true)` says of a call's input. */
export interface InputTest {
  tool: string;
  field: string;
  value: RegExp;
}

/** Rules speak of these in their own way, and `Bash(command:*)` is about the program of that name. */
const MAIN_FIELDS = /^(?:command|file_path|notebook_path|path|domain)$/;

export function inputTestOf(tool: string, specifier: string): InputTest | undefined {
  const [, field, value = ""] = /^\s*(-?[\w-]+)\s*:(.*)$/s.exec(specifier) ?? [];
  if (field === undefined || MAIN_FIELDS.test(field)) return undefined;
  // Anything else here is a host that was written wrongly.
  if (tool === "WebFetch" && field !== "prompt" && field !== "url") return undefined;
  const pieces = value.trim().split(/\*+/).map(escapeRegex);
  return { tool, field, value: new RegExp(`^${pieces.join(".*")}$`, "s") };
}

export function matchesInput({ tool, field, value }: InputTest, names: readonly string[], input: unknown): boolean {
  const given = names.includes(tool) && isFields(input) && Object.hasOwn(input, field) ? input[field] : undefined;
  return given !== undefined && value.test(typeof given === "string" ? given.trim() : JSON.stringify(given));
}
