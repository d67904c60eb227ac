// The logs of a small team. test/stored has what they push, so what is here must not change.
import { failure, result, toolUse, user } from "./claude.js";
import * as codex from "./codex.js";
import { ID, inSession, logOf, reply } from "./library.js";

export const SECRET = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

/** A response with ids that follow from its name alone. Each 100,000 of `input` costs $0.30. */
export const answer = (name, content, input = 100_000, output = 10) =>
  reply(content, input, {
    response: `${name}-of-the-team-logs`,
    uuid: `${name}-${output}`,
    message: { usage: { input_tokens: input, output_tokens: output } },
  });

/** Records of one session, a second apart from `start`. */
export const session = (digit, start, records, fields = {}) =>
  inSession(digit, records, { cwd: "/home/dev/shop", gitBranch: "main", ...fields }).map((record, at) => ({
    ...record,
    uuid: `${digit}-${Date.parse(start) + 1000 * at}`.padEnd(20, "-"),
    parentUuid: at === 0 ? null : `${digit}-${Date.parse(start) + 1000 * (at - 1)}`.padEnd(20, "-"),
    timestamp: new Date(Date.parse(start) + 1000 * at).toISOString(),
  }));

const edit = { file_path: "/home/dev/shop/src/total.js", old_string: "floor", new_string: "round" };
const structuredPatch = [{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: ["-floor", "+round"] }];

/** It goes on past the end of a month. Its fourth response takes two lines. */
export const LONG = session("a", "2026-03-31T23:59:56Z", [
  user("Mend the checkout, prompt-words"),
  answer("a1", toolUse("toolu_team_call_0001", "Bash", { command: `TOKEN=${SECRET} npm test -- command-words` })),
  failure("toolu_team_call_0001", `Exit code 1\nFAIL total.test.js > output-words ${SECRET}`),
  answer("a2", toolUse("toolu_team_call_0002", "Edit", edit)),
  result("toolu_team_call_0002", "Edited", { toolUseResult: { filePath: edit.file_path, structuredPatch } }),
  answer("a3", toolUse("toolu_team_call_0003", "mcp__vault__open", { password: "hunter2" })),
  result("toolu_team_call_0003", "Opened"),
  answer("a4", "It rounds", 100_000, 5),
  answer("a4", "now, reply-words", 100_000, 50),
]);

export const SHORT = session("b", "2026-04-10T08:00:00Z", [user("Hello"), answer("b1", "Hi", 200_000)], {
  cwd: "/Users/dev/blog",
});

/** A fork of the first three records of `LONG`. */
const FORK = [
  ...LONG.slice(0, 3).map((record) => ({ ...record, sessionId: ID("c") })),
  ...session("c", "2026-04-02T10:00:00Z", [user("Another way"), answer("c1", "Done", 300_000)]),
];

/** A gateway gave these two one id. */
const behindGateway = (digit, start, input) => session(digit, start, [user("Count"), answer("same", "One", input)]);

/** The files of three homes. They hold 9 responses, once the copies are left out. */
export const TEAM = [
  { [logOf("a")]: LONG.slice(0, 8), [logOf("d")]: behindGateway("d", "2026-04-03T10:00:00Z", 1000) },
  { [logOf("a")]: LONG, [logOf("b")]: SHORT },
  {
    [logOf("b")]: SHORT,
    [logOf("c")]: FORK,
    [logOf("e")]: behindGateway("e", "2026-04-04T10:00:00Z", 2000),
    ".codex/sessions/2026/04/05/rollout-1.jsonl": [
      codex.meta(ID("f")),
      codex.other("turn_context", { model: "local-llm" }),
      codex.message("user", "Hello"),
      codex.tokenCount(codex.tokens(500, 400, 7)),
    ].map((record) => ({ ...record, timestamp: "2026-04-05T10:00:00Z" })),
  },
];
