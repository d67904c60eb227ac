import { expect, test } from "vitest";
import { logFile } from "../../../test/support/files.js";
import { readTranscript } from "../reading/read-transcript.js";
import { todoOf } from "./actions.js";

test.for([
  ["completed", "done"],
  ["cancelled", "done"],
  ["in_progress", "in_progress"],
  ["in-progress", "in_progress"],
  ["blocked", "pending"],
  ["incomplete", "pending"],
  [undefined, undefined],
])("a todo that is %s counts as %s", ([status, counted]) => {
  expect(todoOf({ content: "Test it", status }).status).toBe(counted);
});

test("an exported call with a status that we do not know keeps its result, and is no success", async () => {
  const call = { kind: "tool_call", id: "a", index: 0, turn: 1, name: "Bash", input: {}, result: "Out of time" };
  const { blocks } = await readTranscript(logFile([{ ...call, status: "timed_out" }]));
  expect(blocks).toMatchObject([{ status: "unanswered", result: "Out of time" }]);
});
