import { join } from "node:path";
import { expect, test } from "vitest";
import {
  answer,
  callsWithContents,
  done,
  failed,
  headed,
  jsonFiles,
  opening,
  reply,
  sessionFile,
  use,
  user,
} from "../../../../test/support/cline.js";
import { folderWith } from "../../../../test/support/files.js";
import { read, unknownTypesIn } from "../../../../test/support/read.js";

async function callOf(name, input, content, fields) {
  const [call] = await callsWithContents([
    sessionFile("s", [reply(use("a", name, input)), user(answer("a", content, fields))]),
  ]);
  return call;
}

const readFolder = (files) => read(join(folderWith(jsonFiles("s", files)), "s/s.messages.json"));

test("the user's words are apart from what Cline adds", async () => {
  const { prompts, ofKind } = await read([
    sessionFile("s", [
      user('<user_input mode="act"><mode_notice>Switched</mode_notice>\nFix it</user_input>', {
        type: "file",
        path: "f",
        content: "x",
      }),
      { ...user("Go on working"), metadata: { userRunSpan: 0 } },
    ]),
  ]);
  expect(prompts).toEqual(["Fix it"]);
  expect(ofKind("context").map(({ source }) => source)).toEqual(["mode_notice", "file f", "system"]);
});

test("each command of a call has its own exit code", async () => {
  const results = [
    done("ls", "f\n"),
    failed("npm test", "Command exited with code 3", "[Command exited with code 3]\nno"),
  ];
  const call = await callOf("run_commands", { commands: ["ls", { command: "npm", args: ["test"] }] }, results);
  expect(call).toMatchObject({ status: "error", exitCode: 3, checks: [{ command: "npm test", outcome: "failed" }] });
  expect(call.actions.map(({ exitCode }) => exitCode)).toEqual([0, 3]);
});

test.for([
  ['Tool "editor" was not approved', "denied"],
  ["Tool execution was interrupted before a result was produced.", "cancelled"],
  ["Invalid input", "error"],
])("a call that ends with %s is %s", async ([error, status]) => {
  expect(await callOf("editor", {}, JSON.stringify({ error }), { is_error: true })).toMatchObject({
    status,
    output: error,
  });
});

test.for([
  ["-2: b\n+2: B\n+3: C", "@@ -2,1 +2,2 @@\n-b\n+B\n+C\n"],
  ["-2: b\n+2: B\n-3: c\n+3: C", "@@ -2,2 +2,2 @@\n-b\n-c\n+B\n+C\n"],
  ["-2: \n+2: B\n+3: ", "@@ -1,0 +2,1 @@\n+B\n"],
  ["-2: b\n+2: B\n-4: d\n+4: D", undefined],
  ["-2: b\n+2: B\n... diff truncated ...", undefined],
])("an edit's lines %j are a hunk only if they are whole", async ([lines, diff]) => {
  const result = JSON.stringify(done("edit:f", `Edited f\n\`\`\`diff\n${lines}\n\`\`\``));
  const { changes } = await callOf("editor", { path: "f", old_text: "b", new_text: "B" }, result);
  expect(changes[0].diff).toBe(diff);
});

test("a read of a range does not show where the file ends", async () => {
  const files = [{ path: "f" }, { path: "g", start_line: 9, end_line: 10 }];
  const { reads } = await callOf("read_files", { files }, [done("f", "1 | a"), done("g:9-10", " 9 | i\n10 | j")]);
  expect(reads).toMatchObject([
    { path: "f", text: "a\n", firstLine: 1, reachesEnd: true },
    { path: "g", text: "i\nj\n", firstLine: 9, reachesEnd: false },
  ]);
});

test("a subagent stands under the call that gave it its task, or else by itself", async () => {
  const child = (name, task, agent) => sessionFile(`s__${name}`, [user(task), reply(`Did: ${task}`)], { agent });
  const { ofKind, usage } = await readFolder({
    "s.messages": sessionFile("s", [user("Go"), reply(use("a", "spawn_agent", { task: "Look" }))]),
    "one.messages": child("one", "Look", "subagent"),
    "two.messages": child("two", "Other", "teammate"),
  });
  expect(ofKind("text").map(({ parentId, text }) => `${parentId} ${text}`)).toEqual(["a Did: Look", "two Did: Other"]);
  expect(usage.map(({ inputTokens }) => inputTokens)).toEqual([70, 70, 70]);
});

test("a subagent's message with an unknown role is reported", async () => {
  const files = jsonFiles("s", {
    "s.messages": sessionFile("s", [user("Go"), reply(use("a", "spawn_agent", { task: "Look" }))]),
    "one.messages": sessionFile("s__one", [user("Look"), { ...reply("Looked"), role: "model" }], { agent: "subagent" }),
  });
  expect(await unknownTypesIn(join(folderWith(files), "s/s.messages.json"))).toEqual({ "role/model": 1 });
});

test("the manifest names the session, and a compaction stands where it was made", async () => {
  const summary = { ...user("So far"), metadata: { kind: "compaction_summary", tokensBefore: 9 } };
  const { session, blocks } = await readFolder({
    s: { cwd: "/app", metadata: { title: "Tea" } },
    "s.compaction": { source_message_count: 2, messages: [summary] },
    "s.messages": sessionFile("s", [user("One"), reply("Yes"), user("Two")]),
  });
  expect(session).toMatchObject({ cwd: "/app", title: "Tea" });
  expect(blocks.map(({ kind }) => kind)).toEqual(["prompt", "text", "compaction", "context", "prompt"]);
});

test("the copy of a task that a session starts with is read as one, without its tokens", async () => {
  const { prompts, calls, usage } = await read([
    sessionFile("s", [
      opening("Old"),
      reply(use("a", "list_files", { path: "." })),
      user(headed("list_files", "f")),
      user("Warning: this is a legacy conversation, which means…"),
      user("New"),
      reply("Yes"),
    ]),
  ]);
  expect([prompts, calls[0].result, usage.length]).toEqual([["Old", "New"], "f", 1]);
});
