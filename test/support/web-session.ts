import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { assistant, call, failure, result, sidechain, thinking, toolUse, user } from "./claude.js";
import { toolreel } from "./cli.js";
import { folderWith } from "./files.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const MESSAGE = { model: "claude-sonnet-4-5", usage: { input_tokens: 100_000, output_tokens: 10_000 } };

export const picture = (type = "image/png", data = PIXEL) => ({
  type: "image",
  source: { type: "base64", media_type: type, data },
});

/** Gives records times, a second apart. */
export const timed = (records, start = Date.parse("2026-03-02T12:00:00Z")) =>
  records.map((record, at) => ({ ...record, timestamp: new Date(start + 1000 * at).toISOString() }));

export const turns = (count, from = 1) =>
  Array.from({ length: count }, (_, at) => from + at).flatMap((n) => [
    user(`Question ${n}.`),
    call(`call-${n}`, "Bash", { command: `step ${n}` }),
    result(`call-${n}`, `1\n2\n3\n4\n5\n6\noutput ${n}.`),
    assistant(`Answer ${n}.`),
  ]);

/** Some of everything that the page draws. It costs $0.90, and an edit breaks its tests. */
export function richSession() {
  const edit = { file_path: "/project/tea.js", old_string: "const price = 1;", new_string: "const price = 2;" };
  const structuredPatch = [
    { oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: ["-const price = 1;", "+const price = 2;"] },
  ];
  const todos = [
    { content: "Boil water", status: "completed" },
    { content: "Pour it", status: "pending" },
  ];
  return timed([
    user([{ type: "text", text: "Raise the price of tea" }, picture()]),
    assistant(
      [
        thinking("Perhaps oolong."),
        "A **bold** plan:\n\n```js\nreturn 42;\n```\n\n| Tea | Price |\n|-|-:|\n| Green | 1 |",
      ],
      { message: MESSAGE },
    ),
    assistant([toolUse("passing", "Bash", { command: "npm test" }), toolUse("todos", "TodoWrite", { todos })]),
    result("passing", "3 passed"),
    result("todos"),
    call("edit", "Edit", edit),
    result("edit", "updated", { toolUseResult: { filePath: edit.file_path, structuredPatch } }),
    call("failing", "Bash", { command: "npm test" }),
    failure("failing", "Exit code 1\n1 failed"),
    user("Find out why"),
    call("task", "Task", { description: "Look around", prompt: "Look at the kettle" }),
    ...sidechain([
      user("Look at the kettle"),
      call("inner", "Grep", { pattern: "kettle" }),
      result("inner", "it whistles"),
    ]),
    result("task", "The kettle is cold"),
    assistant("All done.", { message: MESSAGE }),
  ]);
}

/** As if they had just been written. */
export const now = (records) => timed(records, Date.now() - 1000 * records.length);

/** A folder with a log for each of these lists of records, which is named by its key. */
export const sessions = (logs) =>
  folderWith(
    Object.fromEntries(
      Object.entries(logs).map(([sessionId, records]) => [
        `p/${sessionId}.jsonl`,
        records.map((record) => ({ ...record, sessionId })),
      ]),
    ),
  );

export const library = () => sessions({ tea: richSession(), quiz: now(turns(2)) });

/** A session of one response on that day. With the usual model it costs $0.45. */
export const spending = (day, { model = MESSAGE.model, cwd = "/project" } = {}) =>
  timed(
    [user(`Work on ${day}`, { cwd }), assistant("Done.", { cwd, message: { ...MESSAGE, model } })],
    Date.parse(`${day}T12:00`),
  );

export function exported(log, ...flags) {
  const path = join(dirname(log), "export.html");
  expect(toolreel(["export", log, "-o", path, ...flags]).status).toBe(0);
  return { url: pathToFileURL(path).href, text: readFileSync(path, "utf8") };
}
