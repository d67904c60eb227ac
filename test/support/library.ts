import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { assistant } from "./claude.js";
import { parseLines, toolreel } from "./cli.js";
import { folderWith } from "./files.js";

export const ID = (digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`;
export const logOf = (digit, project = "p") => `.claude/projects/${project}/${ID(digit)}.jsonl`;

/** Records of one session, with ids as long as real ones. */
export const inSession = (digit, records, fields) =>
  records.map((record) => ({
    ...record,
    uuid: `${record.uuid}`.padEnd(20, "-"),
    sessionId: ID(digit),
    timestamp: "2026-03-10T12:00:00Z",
    ...fields,
    ...record.own,
  }));

/** A response that costs $3 for each million of `input`. */
export const reply = (content, input = 100_000, fields = {}) =>
  assistant(content, {
    ...fields,
    message: {
      model: "claude-3-7-sonnet-20250219",
      usage: { input_tokens: input, output_tokens: 0 },
      ...fields.message,
    },
  });

/** A home folder with these files, and the command as it runs there. */
export function homeWith(files) {
  const home = folderWith(files);
  mkdirSync(join(home, ".claude/projects"), { recursive: true });
  const env = { HOME: home, TZ: "UTC" };
  const run = (...args) => toolreel(args, { env, cwd: home });
  const json = (...args) => {
    const { status, stdout, stderr } = run(...args, "--json");
    expect(status, stderr).toBe(0);
    return parseLines(stdout);
  };
  return {
    home,
    env,
    run,
    json,
    at: (name) => join(home, name),
    totals: (...args) => json("stats", ...args)[0].totals,
  };
}
