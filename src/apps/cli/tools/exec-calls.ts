// The calls on a line of `exec`'s input, in the shapes of Anthropic's API and of OpenAI's two.
import { imagesOf, type ToolResult, type ToolUse, textOf } from "../../../runtime/tools/messages.js";
import { functionCallOutput, toolMessage } from "../../../runtime/tools/openai-results.js";
import { hasTooManyValues, tooManyValues } from "../../../storage/heap.js";
import { asFields, asText, type Fields, isFields, parseJson } from "../../../transcript/values.js";
import { LINE_LIMIT, TOO_LONG } from "./input-lines.js";

export interface Asked {
  /** The call, or the result that says why there is none. */
  use: ToolUse | ToolResult;
  /** Puts its result in the shape of the API that it came in. */
  shape(result: ToolResult): unknown;
}

const NO_IMAGES = "[The result has an image, which a tool message of chat completions cannot hold.]";

export function callsOnLine(line: string | typeof TOO_LONG, lineNumber: number): Asked[] {
  const place = { id: `line-${lineNumber}`, name: `Line ${lineNumber}` };
  const asBlock = (use: Asked["use"]) => [{ use, shape: (result: ToolResult) => result }];
  if (line === TOO_LONG) return asBlock(failure(place.id, `${place.name} is over ${LINE_LIMIT.text}.`));
  if (hasTooManyValues(line)) return asBlock(failure(place.id, `${place.name} ${tooManyValues()}.`));

  const value = parseJson(line);
  const fields = asFields(value);
  if (fields.type === "tool_use") return asBlock(toolUse(value, place));
  if (Array.isArray(fields.tool_calls)) {
    return fields.tool_calls.map((call, position) =>
      chatCall(asFields(call), {
        id: `${place.id}-${position + 1}`,
        name: `Call ${position + 1} on line ${lineNumber}`,
      }),
    );
  }
  if (fields.type === "function" || (isFields(fields.function) && !fields.name)) return [chatCall(fields, place)];
  if (fields.type !== "function_call") return asBlock(toolUse(value, place));
  return [{ use: functionCall(fields, "call_id", fields, place), shape: functionCallOutput }];
}

/** Where a call stands in the input, for one that has no id. */
interface Place {
  id: string;
  name: string;
}

function toolUse(block: unknown, place: Place): Asked["use"] {
  const { type = "tool_use", input } = asFields(block);
  const [id, name] = [asText(asFields(block).id), asText(asFields(block).name)];
  if (type === "tool_use" && id && name) return { id, name, input };

  let problem = id ? 'has no "name"' : 'has no "id"';
  if (type !== "tool_use") problem = 'has a "type" other than "tool_use", "function" or "function_call"';
  if (!isFields(block)) problem = block === undefined ? "is not valid JSON" : "is not a JSON object";
  const expected = 'Expected {"type":"tool_use","id":"…","name":"…","input":{…}} on one line.';
  return failure(id ?? place.id, `${place.name} ${problem}. ${expected}`);
}

function chatCall(call: Fields, place: Place): Asked {
  const shape = (result: ToolResult) => {
    if (imagesOf(result.content).length === 0) return toolMessage(result);
    return toolMessage({ ...result, content: `${textOf(result.content)}\n${NO_IMAGES}`.trimStart() });
  };
  return { use: functionCall(call, "id", asFields(call.function), place), shape };
}

function functionCall(call: Fields, idField: string, called: Fields, place: Place): Asked["use"] {
  const [id, name] = [asText(call[idField]), asText(called.name)];
  if (!id) return failure(place.id, `${place.name} has no "${idField}".`);
  if (!name) return failure(id, `${place.name} has no function's "name".`);
  // Some compatible servers give the arguments as an object, or as no text where there are none.
  let input: unknown = called.arguments ?? {};
  const refusal = (why: string) => failure(id, `The "arguments" of this call of ${name} ${why}. Nothing was run.`);
  if (typeof input === "string") {
    if (hasTooManyValues(input)) return failure(id, `The text in "arguments" ${tooManyValues()}.`);
    try {
      input = JSON.parse(input.trim() || "{}");
    } catch (error) {
      return refusal(`are not valid JSON (${(error as Error).message})`);
    }
  }
  return isFields(input) ? { id, name, input } : refusal("are not a JSON object");
}

function failure(id: string, content: string): ToolResult {
  return { type: "tool_result", tool_use_id: id, content, is_error: true };
}
