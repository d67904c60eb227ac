import { jsonLine } from "../../../text/json.js";
import { outputErrorOf } from "../output.js";

/** Not synchronous, since timeouts must go on working while a slow reader is waited for. */
export function printText(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => (error ? reject(outputErrorOf(error)) : resolve()));
  });
}

export function printJson(value: unknown): Promise<void> {
  return printText(jsonLine(value));
}
