// Writes a made-up session as Claude Code would log it.
import { createHash } from "node:crypto";
import { basename } from "node:path";

const SECONDS_PER_STEP = 6;
const STARTING_TOKENS = 18_000;

export const asks = (prompt) => ({ prompt });
export const says = (reply) => ({ reply });
/** Without a `result`, the call has not ended. */
export const calls = (name, input, result, more) => ({ name, input, result, ...more });
export const runs = (command, output, exitCode = 0) =>
  calls("Bash", { command }, exitCode ? `Exit code ${exitCode}\n${output}` : output, { fails: exitCode > 0 });
export const writes = (filePath, content) =>
  calls("Write", { file_path: filePath, content }, `File created successfully: ${basename(filePath)}`, {
    details: { type: "create", filePath, content, structuredPatch: [] },
  });

/** The same at every run, so that an id which one command prints works in the next. */
export const idOf = (name) =>
  createHash("sha256")
    .update(name)
    .digest("hex")
    .replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

export function logOf({ title, cwd, branch = "main", end }, steps) {
  const sessionId = idOf(title);
  const records = [];
  const add = (type, message, more) => {
    const [parentUuid, uuid] = [records.at(-1)?.uuid ?? null, idOf(`${title} ${records.length}`)];
    records.push({
      parentUuid,
      type,
      message: { role: type, ...message },
      uuid,
      cwd,
      sessionId,
      gitBranch: branch,
      ...more,
    });
  };
  let [cached, fresh] = [0, STARTING_TOKENS];
  const respond = (name, block) => {
    // Without the folder, whose name is another at each run.
    const text = JSON.stringify(block).replaceAll(JSON.stringify(cwd).slice(1, -1), "");
    const output_tokens = 60 + Math.ceil(text.length / 4);
    const usage = {
      input_tokens: 4,
      cache_creation_input_tokens: fresh,
      cache_read_input_tokens: cached,
      output_tokens,
    };
    const stop_reason = block.type === "text" ? "end_turn" : "tool_use";
    add("assistant", { id: `msg_example_${name}`, model: "claude-sonnet-4-6", content: [block], stop_reason, usage });
    [cached, fresh] = [cached + fresh, output_tokens];
  };
  for (const [at, { prompt, reply, name, input, result, fails, details }] of steps.entries()) {
    const step = `${sessionId.slice(0, 8)}_${at}`;
    if (prompt) add("user", { content: prompt });
    if (reply) respond(step, { type: "text", text: reply });
    if (name) respond(step, { type: "tool_use", id: `toolu_${step}`, name, input });
    if (result === undefined) continue;
    const block = { type: "tool_result", tool_use_id: `toolu_${step}`, content: result, is_error: fails };
    add("user", { content: [block] }, { toolUseResult: details });
    fresh += Math.ceil(result.length / 4);
  }
  const timed = records.map((record, at) => ({
    ...record,
    timestamp: new Date(end - (records.length - 1 - at) * SECONDS_PER_STEP * 1000).toISOString(),
  }));
  const lines = [{ type: "custom-title", customTitle: title, sessionId }, ...timed];
  return lines.map((record) => `${JSON.stringify(record)}\n`).join("");
}
