import { homedir } from "node:os";
import { expect, onTestFinished } from "vitest";
import { readTranscript, renderTranscript } from "../../src/index.js";
import { runAgent } from "../../src/runtime/loop/index.js";
import { createPolicy } from "../../src/runtime/tools/index.js";
import { folderWith } from "./files.js";
import { modelServer } from "./model/server.js";

export const MODEL = "claude-sonnet-4-5";

export const call = (name, input) => ({ calls: [{ name, input }] });
export const bash = (command) => call("Bash", { command });

/** A scripted model that must have had nothing to refuse by the end of the test. */
export async function strictModel(script, options) {
  const server = await modelServer(script, options);
  onTestFinished(() => expect(server.rejections).toEqual([]));
  return server;
}

/** The same, with the rules for our own loop. */
export const modelForRun = (script) => strictModel(script, { forRun: true });

/** The options that choose each API. */
export const APIS = {
  messages: { provider: "anthropic" },
  chat: { provider: "openai" },
  responses: { provider: "openai", api: "responses" },
};

/** A folder, a scripted model, and `run` to set the one to work in the other. */
export async function scripted(script, { files, rules = { mode: "bypassPermissions" }, ...options } = {}) {
  const { url, requests, rejections } = await modelForRun(script);
  const cwd = folderWith(files);
  const policy = createPolicy({ cwd, home: homedir(), ...rules });
  const baseUrl = options.provider === "openai" ? `${url}/v1` : url;
  async function run(more) {
    const result = await runAgent({
      task: "Go",
      model: MODEL,
      apiKey: "test-key",
      baseUrl,
      policy,
      ...options,
      ...more,
    });
    const { blocks, warnings } = await readTranscript(result.logPath);
    const calls = blocks.filter(({ kind }) => kind === "tool_call");
    return { ...result, blocks, warnings, calls, shown: renderTranscript(blocks) };
  }
  const sent = (position = -1) => JSON.stringify(requests.at(position).messages ?? requests.at(position).input);
  return { cwd, requests, rejections, run, sent };
}
