import { join } from "node:path";
import { expect, test } from "vitest";
import {
  answer,
  callsWithContents,
  jsonFiles,
  opening,
  ROO_DETAILS,
  reply,
  START,
  say,
  timed,
  use,
  user,
  xml,
} from "../../../test/support/cline.js";
import { folderWith } from "../../../test/support/files.js";
import { read, unknownTypesIn } from "../../../test/support/read.js";

const begin = (words) => user(`<user_message>\n${words}\n</user_message>`, ROO_DETAILS);
const callOf = async (name, input, result) =>
  (await callsWithContents([begin("Go"), reply(use("a", name, input)), user(answer("a", result))]))[0];
const readTask = (files) => read(join(folderWith(files), "p/api_conversation_history.json"));

const MODIFIED = '{"path":"f","operation":"modified"}';
const BLOCK = "<<<<<<< SEARCH\n:start_line:1\n-------\na\n\\=======\n=======\nb\n>>>>>>> REPLACE";

test.for([
  [
    "Command executed in terminal within working directory '/app'. Exit code: 0\nOutput:\nok",
    { status: "ok", exitCode: 0 },
  ],
  [
    "Command executed in '/app'. Command execution was not successful, inspect it.\nExit code: 4\nOutput:\n",
    { exitCode: 4 },
  ],
  ["Command executed in '/app'. Exit code: <undefined, notify user>\nOutput:\n", { exitUnknown: true }],
  ['{"status":"denied","feedback":"No"}', { status: "denied" }],
  ['{"status":"error","message":"The tool execution failed","error":"Why"}', { status: "error", output: "Why" }],
  [`{"status":"approved","feedback":"Do"}\n\nCommand executed in '/app'. Exit code: 1\nOutput:\n`, { status: "error" }],
])("a command that ends %j", async ([result, outcome]) => {
  expect(await callOf("execute_command", { command: "make" }, result)).toMatchObject(outcome);
});

test.for([
  ["apply_diff", { path: "f", diff: BLOCK }, MODIFIED, { replacements: [{ old: "a\n=======", new: "b" }] }],
  [
    "apply_diff",
    { args: `<file><path>f</path><diff><content>${BLOCK}</content></diff></file>` },
    MODIFIED,
    { replacements: [{ new: "b" }] },
  ],
  [
    "edit",
    { file_path: "f", old_string: "a", new_string: "b", replace_all: true },
    MODIFIED,
    { replacements: [{ all: true }] },
  ],
  ["write_to_file", { path: "f", content: "x" }, MODIFIED, { action: "update", after: "x" }],
  ["insert_content", { path: "f", line: "2", content: "x" }, MODIFIED, { diff: "@@ -1,0 +2,1 @@\n+x\n" }],
])("what %s changes", async ([name, input, result, change]) => {
  expect((await callOf(name, input, result)).changes).toMatchObject([{ path: "f", ...change }]);
});

test.for([`But unable to apply all diff parts to file: f.\n${MODIFIED}`, '{"operation":"modified","user_edits":"-b"}'])(
  "after %j the file's text is unknown",
  async (result) => {
    expect((await callOf("apply_diff", { path: "f", diff: BLOCK }, result)).changes).toEqual([
      { path: "f", action: "update" },
    ]);
  },
);

test("a read of several files gives each one's lines", async () => {
  const args = "<file><path>f</path></file><file><path>g</path></file>";
  const file = (path, rest) =>
    `<file><path>${path}</path>\n<content lines="1-1">\n1 | ${path}\n</content>\n${rest}</file>\n`;
  const { reads } = await callOf(
    "read_file",
    { args },
    `<files>\n${file("f", "")}${file("g", "<notice>Showing only 1</notice>\n")}</files>`,
  );
  expect(reads).toMatchObject([
    { path: "f", text: "f\n", reachesEnd: true },
    { path: "g", reachesEnd: false },
  ]);
});

test("what the user said while approving a call is a prompt, and not its result", async () => {
  const heading = "[list_files for '.'] Result:";
  const approval =
    "The user approved this operation and provided the following context:\n<feedback>\nAlso tests\n</feedback>";
  const { calls, prompts } = await read([
    opening("Go", ROO_DETAILS),
    reply(xml("list_files", { path: "." })),
    user(heading, approval, heading, "f"),
  ]);
  expect([calls[0].result, prompts]).toEqual(["f", ["Go", "Also tests"]]);
});

test("requests count though a summary has replaced their messages, and their input is without the cache", async () => {
  const request = (ts, apiProtocol) =>
    say(ts, "api_req_started", { apiProtocol, tokensIn: 100, tokensOut: 1, cacheReads: 30 });
  const history = [
    ...timed([begin("Go")]),
    ...timed([{ ...reply("So far"), isSummary: true }, user("On"), reply("Done")], START + 9000),
  ];
  const early = { ...request(0, "anthropic"), ts: Date.parse("2025-09-01") };
  const ui_messages = [early, request(10, "openai"), request(10_000, "anthropic")];
  const { usage, ofKind } = await readTask(jsonFiles("p", { api_conversation_history: history, ui_messages }));
  expect(usage.map(({ inputTokens, model }) => `${inputTokens} ${model}`)).toEqual(
    [100, 70, 70].map((count) => `${count} claude-sonnet-4-5`),
  );
  expect(ofKind("compaction")).toHaveLength(1);
});

test("a subtask stands under its call, even if it names its parent as a child", async () => {
  const delegate = (id, message) => reply(use(id, "new_task", { mode: "ask", message }));
  const { blocks } = await readTask({
    ...jsonFiles("p", {
      api_conversation_history: [begin("Go"), delegate("a", "Look")],
      history_item: { childIds: ["c"] },
    }),
    ...jsonFiles("c", {
      api_conversation_history: [begin("Look"), delegate("b", "Go")],
      history_item: { parentTaskId: "p", childIds: ["p"] },
    }),
  });
  const below = blocks.filter(({ parentId, kind }) => parentId && kind !== "context");
  expect(below.map(({ kind, parentId }) => `${parentId} ${kind}`)).toEqual(["a brief", "a tool_call"]);
});

test("a read is shown without its XML, and its lines are the file's", async () => {
  const result =
    '<files>\n<file><path>f</path>\n<content lines="1-2">\n1 | a\n2 | </file>\n</content>\n</file>\n</files>';
  expect(await callOf("read_file", { path: "f" }, result)).toMatchObject({
    output: "1 | a\n2 | </file>\n",
    reads: [{ text: "a\n</file>\n" }],
  });
});

test("a panel alone has its compactions, and its warnings are no unknown records", async () => {
  const request = (ts) => say(ts, "api_req_started", { apiProtocol: "anthropic", tokensIn: 7, tokensOut: 2 });
  const ui_messages = [
    say(0, "text", "Go"),
    say(1, "too_many_tools_warning", { toolCount: 70 }),
    request(2),
    say(3, "condense_context", undefined, { contextCondense: { summary: "So far" } }),
    say(4, "text", "One"),
    say(5, "sliding_window_truncation", undefined, { contextTruncation: { messagesRemoved: 2 } }),
    say(6, "user_feedback", "More"),
    say(7, "api_req_rate_limit_wait", { seconds: 1 }),
    request(8),
    say(9, "text", "Two"),
  ];
  const path = join(folderWith(jsonFiles("p", { ui_messages })), "p/ui_messages.json");
  const { blocks, usage } = await read(path);
  expect(blocks.map(({ kind, text }) => text ?? kind).join()).toBe("Go,compaction,So far,One,compaction,More,Two");
  expect([usage.length, await unknownTypesIn(path)]).toEqual([2, {}]);
});
