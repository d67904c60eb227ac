import fc from "fast-check";
import { expect, test } from "vitest";
import { collapseToolRuns, paragraphsToText, renderBlocks, renderTranscript } from "../index.js";

const call = (name, status = "ok", parentId = undefined) => ({
  kind: "tool_call",
  name,
  input: {},
  status,
  result: "",
  parentId,
});
const text = { kind: "text", text: "Hi" };
const thinking = { kind: "thinking", text: "" };
const numbered = (blocks) =>
  Object.freeze(blocks.map((block, index) => Object.freeze({ ...block, index, id: `${index}` })));
const isThinking = ({ kind }) => kind === "thinking";

test("a run becomes one summary at its first call's index, and all else keeps its own", () => {
  const blocks = numbered([text, call("Read"), call("Bash", "error"), call("Bash"), text, call("Edit")]);
  expect(collapseToolRuns(blocks, false)).toEqual([
    { index: 0, block: blocks[0] },
    {
      index: 1,
      block: { kind: "tool_summary", toolCounts: { Read: 1, Bash: 2 }, total: 3, failed: 1, firstBlockIndex: 1 },
    },
    { index: 4, block: blocks[4] },
    { index: 5, block: { kind: "tool_summary", toolCounts: { Edit: 1 }, total: 1, failed: 0, firstBlockIndex: 5 } },
  ]);
});

test("hidden blocks and subagents' blocks stay in the list, and do not break a run", () => {
  const blocks = numbered([call("Agent"), call("Read", "ok", "0"), thinking, call("Bash")]);
  const shape = (entries) => entries.map(({ index, block }) => `${index} ${block.total ?? block.kind}`);
  expect(shape(collapseToolRuns(blocks, false, isThinking))).toEqual(["0 2", "1 tool_call", "2 thinking"]);
  expect(shape(collapseToolRuns(blocks, false))).toEqual(["0 1", "1 tool_call", "2 thinking", "3 1"]);
});

test("the summary is drawn although tools are hidden, and counts every kind of failure", () => {
  const blocks = numbered([
    call("__proto__", "denied"),
    thinking,
    call("Bash", "cancelled"),
    call("Bash", "unanswered"),
  ]);
  const drawn = renderBlocks(collapseToolRuns(blocks, false, isThinking), { tools: "summary" });
  expect(paragraphsToText(drawn)).toBe("  [used 3 tools: __proto__ 1x, Bash 2x] ✗ 2 failed\n");
});

const transcripts = fc
  .array(fc.constantFrom(text, thinking, call("Bash"), call("Read"), call("Bash", "error")))
  .map(numbered);

test("with tools on, nothing changes", () =>
  fc.assert(
    fc.property(transcripts, (blocks) => {
      expect(collapseToolRuns(blocks, true, isThinking)).toEqual(blocks.map((block, index) => ({ index, block })));
    }),
  ));

test("indices rise, no call goes uncounted, and the streaming printer draws the same", () =>
  fc.assert(
    fc.property(transcripts, (blocks) => {
      const entries = collapseToolRuns(blocks, false, isThinking);
      const indices = entries.map(({ index }) => index);
      expect(indices).toEqual([...new Set(indices)].sort((a, b) => a - b));
      expect(entries.reduce((sum, { block }) => sum + (block.total ?? 1), 0)).toBe(blocks.length);
      const options = { tools: "summary" };
      expect(renderTranscript(blocks, options)).toBe(paragraphsToText(renderBlocks(entries, options)));
    }),
  ));
