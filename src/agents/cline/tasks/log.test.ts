import { join } from "node:path";
import { expect, test } from "vitest";
import {
  callsWithContents,
  clineDetails,
  headed,
  jsonFiles,
  opening,
  reply,
  START,
  saved,
  say,
  toolError,
  use,
  user,
  xml,
} from "../../../../test/support/cline.js";
import { folderWith } from "../../../../test/support/files.js";
import { read, unknownTypesIn } from "../../../../test/support/read.js";

async function callOf(name, input, result) {
  return (await callsWithContents([opening("Go"), reply(xml(name, input)), user(headed(name, result))]))[0];
}

const taskWith = (history, others) =>
  join(
    folderWith(jsonFiles("17", { api_conversation_history: history, ...others })),
    "17/api_conversation_history.json",
  );

test.for([
  ["Command failed with exit code 2.\nOutput:\nno", { status: "error", exitCode: 2, output: "no" }],
  ["Command executed.\nOutput:\nexit code 1", { status: "ok", exitUnknown: true }],
  ["Command terminated by signal SIGKILL.", { status: "error" }],
  ["Command is still running in the user's terminal.", { status: "ok", inBackground: true }],
  ["The user denied this operation.", { status: "denied" }],
  [toolError("No shell"), { status: "error", output: "No shell" }],
])("a command that ends %j", async ([result, outcome]) => {
  expect(await callOf("execute_command", { command: "make" }, result)).toMatchObject(outcome);
});

test("results go to calls by the tool's name and by order", async () => {
  const { calls } = await read([
    opening("Go"),
    reply(
      use("a", "read_file", { path: "a" }),
      use("b", "list_files", {}),
      use("c", "read_file", { path: "c" }),
      use("d", "list_files", {}),
    ),
    user(
      headed("list_files", "B"),
      headed("read_file", "A"),
      headed("read_file", "C"),
      "Skipping tool [list_files] due to user rejecting a previous tool.",
    ),
  ]);
  expect(calls.map(({ status, result }) => (status === "ok" ? result : status))).toEqual(["A", "B", "C", "cancelled"]);
});

test("only the user's own words are prompts, and an answer to a question is none", async () => {
  const { prompts, calls, ofKind } = await read([
    opening("Go"),
    reply(xml("read_file", { path: "f" })),
    user(headed("read_file", "<feedback>In a file</feedback>"), clineDetails()),
    reply(xml("ask_followup_question", { question: "Which?" })),
    user(headed("ask_followup_question", "<answer>\nThat\n</answer>")),
    reply(xml("attempt_completion", { result: "Did it" })),
    user("[attempt_completion] Result: Done", "The user has provided feedback.", "<feedback>\nMore\n</feedback>"),
    reply(xml("list_files", { path: "." }), "[Response interrupted by user]"),
    user(
      "[TASK RESUMPTION] It was interrupted.",
      "New instructions for task continuation:\n<user_message>\nStop\n</user_message>",
    ),
  ]);
  expect(prompts).toEqual(["Go", "More", "Stop"]);
  expect(calls.map(({ status }) => status)).toEqual(["ok", "ok", "ok", "cancelled"]);
  expect(calls[1].answers).toEqual([{ question: "Which?", answer: "That" }]);
  expect([ofKind("text").map(({ text }) => text), ofKind("interrupt").length]).toEqual([["Did it"], 1]);
});

test("a file's text may have the call's own tags in it", async () => {
  const content = "  <path>x</path>\n<content>y</content>";
  expect((await callOf("write_to_file", { path: "f", content: `\n${content}\n` }, "")).input).toEqual({
    path: "f",
    content,
  });
});

test("an edit has its blocks, and the file as it was saved", async () => {
  const diff = "------- SEARCH\na\n=======\nb\n+++++++ REPLACE\n\n<<<<<<< SEARCH\nc\nd\n=======\n>>>>>>> REPLACE";
  const { changes } = await callOf("replace_in_file", { path: "f", diff }, saved("f", "b;\n"));
  const replacements = [
    { old: "a", new: "b" },
    { old: "c\nd", new: "" },
  ];
  expect(changes).toMatchObject([{ path: "f", action: "update", replacements, after: "b;\n" }]);
});

test.for([
  ["a\nb", { text: "a\nb", reachesEnd: true }],
  ["1 | a\n2 | b\n\n(File has 2 lines total.)", { text: "a\nb\n", reachesEnd: true }],
  ["1 | a\n\n(Showing lines 1-1 of 2 total.)", { text: "a\n", reachesEnd: false }],
])("a read that gives %j", async ([result, shown]) => {
  expect((await callOf("read_file", { path: "f" }, result)).reads).toMatchObject([shown]);
});

test("the panel gives each request's time and tokens, and which files were new", async () => {
  const request = (ts, conversationHistoryIndex, details) =>
    say(ts, "api_req_started", details, { conversationHistoryIndex });
  const log = taskWith(
    [
      opening("Go"),
      reply(xml("write_to_file", { path: "/app/f", content: "x" })),
      user(headed("write_to_file", saved("f", "x\n"))),
      reply("Done"),
    ],
    {
      task_metadata: { model_usage: [{ ts: START, model_id: "gpt-5", model_provider_id: "openai" }] },
      ui_messages: [
        request(0, -1, { tokensIn: 100, tokensOut: 1, cacheReads: 30, cost: 0.5 }),
        say(500, "tool", { tool: "newFileCreated", path: "f" }),
        request(1000, 1, { streamingFailedMessage: '{"message":"Overloaded"}' }),
        request(2000, 1, { tokensIn: 200, tokensOut: 2 }),
        say(3000, "subagent_usage", { tokensIn: 900, tokensOut: 9 }),
      ],
    },
  );
  const { usage, calls, ofKind, session } = await read(log);
  expect(session).toMatchObject({ id: "17", cwd: "/app" });
  expect(usage).toMatchObject([
    { model: "gpt-5", inputTokens: 70, cacheReadTokens: 30, recordedCost: 0.5, responseId: calls[0].responseId },
    { inputTokens: 200 },
    { inputTokens: 900, sum: {} },
  ]);
  expect([Date.parse(calls[0].time) - START, ofKind("api_error")[0].text]).toEqual([500, "Overloaded"]);
  expect(calls[0].changes).toEqual([{ path: "/app/f", action: "create", content: "x\n" }]);
  expect((await read(log.replace("api_conversation_history", "ui_messages"))).usage).toEqual(usage);
});

test("without the panel, the time is the one that the model was told, and no tokens are made up", async () => {
  const { blocks, usage } = await read([opening("Go"), reply("Yes")]);
  expect([blocks[0].time, usage]).toEqual(["2026-02-13T04:22:08.000Z", []]);
});

test("a task that goes on in another folder has its later calls there", async () => {
  const list = reply(xml("list_files", { path: "." }));
  const { calls, session } = await read([
    opening("Go"),
    list,
    user(headed("list_files", "f"), clineDetails("/other")),
    list,
  ]);
  expect([session.cwd, ...calls.map(({ cwd }) => cwd)]).toEqual(["/app", undefined, "/other"]);
});

test("what the user said in refusing a call is not its result, though it comes first", async () => {
  const { calls, prompts } = await read([
    opening("Go"),
    reply(use("a", "execute_command", { command: "make" })),
    user(
      "The user provided the following feedback:\n<feedback>\nNot yet\n</feedback>",
      headed("execute_command", "The user denied this operation."),
    ),
  ]);
  expect([calls[0].status, prompts]).toEqual(["denied", ["Go", "Not yet"]]);
});

test.for([
  ["is refused before its end", "", { name: "list_files", input: { path: "src" }, status: "error" }],
  ["follows the one that was answered", xml("read_file", { path: "f" }), { name: "read_file", status: "error" }],
])("a call in XML that %s", async ([, before, call]) => {
  const { calls } = await read([
    opening("Go"),
    reply(`${before}\n<list_files>\n<path>src\n\n[Response interrupted by a tool use result]`),
    user(headed(call.name, toolError("Not allowed"))),
  ]);
  expect(calls).toMatchObject([call]);
});

test("a message with an unknown role is reported when the task is opened by its panel too", async () => {
  const history = taskWith([opening("Go"), { ...reply("Done"), role: "model" }], {
    ui_messages: [say(0, "text", "Go", { conversationHistoryIndex: -1 })],
  });
  for (const path of [history, join(history, "../ui_messages.json")])
    expect(await unknownTypesIn(path)).toEqual({ model: 1 });
});
