import { readFileSync, statSync } from "node:fs";
import { PolicyError } from "./errors.js";

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined only if there is no such file. Any other trouble is an error, because it might hide a deny rule. */
export function readJsonObject(path: string): JsonObject | undefined {
  let value: unknown;
  try {
    if (!statSync(path).isFile()) throw new Error("it is not a regular file");
    value = JSON.parse(decode(readFileSync(path)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    const trouble = error instanceof SyntaxError ? "is not valid JSON" : "cannot be read";
    throw new PolicyError(`${path} ${trouble}: ${message}. Mend or remove it.`);
  }
  if (!isObject(value)) throw new PolicyError(`${path} must hold a JSON object. Mend or remove it.`);
  return value;
}

/** JSON starts with an ASCII character, so the place of a zero byte tells UTF-16 even without a byte-order mark. */
function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if (first === 0xfe || first === 0) return new TextDecoder("utf-16be").decode(bytes);
  return new TextDecoder(first === 0xff || second === 0 ? "utf-16le" : "utf-8").decode(bytes);
}
