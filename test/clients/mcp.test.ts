import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BIN, environment } from "../support/cli.js";
import { folderWith } from "../support/files.js";
import { modelServer } from "../support/model/server.js";
import { CLAUDE } from "./install.js";

test("Claude Code lists the tools, calls them, and is held to the rules", async () => {
  const cwd = folderWith({ "a.txt": "one\n", ".env": "SECRET=1\n" });
  const calls = [
    { name: "mcp__toolreel__Edit", input: { file_path: "a.txt", old_string: "one", new_string: "two" } },
    { name: "mcp__toolreel__Bash", input: { command: "cat a.txt" } },
    { name: "mcp__toolreel__Read", input: { file_path: ".env" } },
  ];
  const resultsIn = ({ messages }) =>
    messages.flatMap(({ content }) => content).filter((block) => block.type === "tool_result");
  const { url, requests, rejections } = await modelServer((request) =>
    request.tools?.length && resultsIn(request).length === 0 ? { calls } : { text: "All done." },
  );
  const args = [BIN, "mcp", "--mode", "acceptEdits", "--deny", "Read(.env)"];
  const config = JSON.stringify({ mcpServers: { toolreel: { command: process.execPath, args } } });
  const running = promisify(execFile)(
    CLAUDE,
    ["-p", "Go", "--mcp-config", config, "--strict-mcp-config", "--allowedTools", "mcp__toolreel"],
    {
      cwd,
      env: environment({
        ANTHROPIC_API_KEY: "test-key",
        ANTHROPIC_BASE_URL: url,
        ENABLE_TOOL_SEARCH: "false",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      }),
    },
  );
  running.child.stdin.end();

  expect((await running).stdout).toContain("All done.");
  expect(rejections).toEqual([]);
  const last = requests.findLast((request) => resultsIn(request).length > 0);
  expect(last.tools.filter(({ name }) => name.startsWith("mcp__toolreel__"))).toHaveLength(15);
  expect(resultsIn(last).map(({ content, is_error: failed = false }) => [failed, JSON.stringify(content)])).toEqual([
    [false, expect.stringContaining("a.txt")],
    [false, expect.stringContaining("two")],
    [true, expect.stringContaining("Read(.env)")],
  ]);
  expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("two\n");
});
