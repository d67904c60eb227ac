// SWE-agent's `.traj`: one document for a run.
import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { digest, writeTask } from "../shared/evaluation-runs.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { tokensFrom } from "../shared/litellm-usage.js";
import { parseArguments, textIn } from "../shared/message-parts.js";
import { under } from "../shared/patch.js";
import { checkKnown } from "../shared/unknown-values.js";
import { Writer } from "../shared/writer.js";
import { callOf } from "./action.js";
import { outcomeOf } from "./outcome.js";
import { runId, writeExit } from "./run.js";
import { type Window, windowIn } from "./window.js";
import { changeOfEdit } from "./window-edits.js";

const ON_OPEN_FILE = new Set(["goto", "scroll_up", "scroll_down", "set_cursors", "edit", "insert"]);

export function createReader(context: ReaderContext): Reader {
  const writer = new Writer(context);
  let isNamed = false;
  return {
    read(record) {
      // After retries, the best attempt is repeated at the top.
      const attempts = Array.isArray(record.attempts) ? asFieldsList(record.attempts) : [record];
      if (!attempts.some(({ trajectory, history }) => Array.isArray(trajectory ?? history)))
        return context.unknown(record.type);
      attempts.forEach((each, at) => {
        const attempt = new Attempt(each, writer, context);
        if (!isNamed)
          writer.session({ agent: "swe-agent", id: runId(record, context.address, attempt.key), cwd: attempt.cwd });
        isNamed = true;
        if (at > 0) writer.block({ kind: "notice", level: "info", text: `Attempt ${at + 1}` });
        attempt.write();
      });
    },
  };
}

/** The state of the shell, which older versions keep as JSON in a string. */
const stateOf = (step: Fields | undefined) => asFields(parseArguments(step?.state));

class Attempt {
  readonly key: string;
  cwd: string | undefined;
  private readonly history: Fields[];
  private readonly steps: Fields[];
  private window: Window | undefined;

  constructor(
    private readonly record: Fields,
    private readonly writer: Writer,
    private readonly context: ReaderContext,
  ) {
    this.history = asFieldsList(record.history);
    this.steps = Array.isArray(record.trajectory) ? asFieldsList(record.trajectory) : stepsIn(this.history);
    const [first] = this.steps;
    // How long a step took is as good as a random number, and stays the same while the file grows.
    this.key = digest(first?.execution_time ? first : [this.steps, record.info]);
    this.cwd = asText(stateOf(first).working_dir);
  }

  write(): void {
    const { writer, context, key } = this;
    for (const { role } of this.history) checkKnown(context, "role", role, ["system", "user", "assistant", "tool"]);
    for (const { role, content, is_demo } of this.history) {
      if (is_demo) writer.injected("demonstration", textIn(content));
      else if (role === "system") writer.injected("system prompt", textIn(content));
      else if (role === "user") writeTask(writer, textIn(content));
      else break;
    }
    this.steps.forEach((step, at) => {
      context.attribute?.(step);
      writer.responseId = `${key}-${at + 1}`;
      this.writeStep(step, writer.responseId);
    });
    context.attribute?.(this.record);
    writer.responseId = undefined;
    const info = asFields(this.record.info);
    writeExit(writer, info.exit_status);
    this.writeUsage(asFields(info.model_stats));
  }

  private writeStep(step: Fields, id: string): void {
    const { writer, window: before } = this;
    const action = asText(step.action)?.trim();
    const said = (asText(step.thought) ?? (action ? undefined : asText(step.response)))?.trim();
    const call = action ? callOf(action) : undefined;
    if (call?.name !== "submit") writer.reply("text", said);
    if (!call) return;
    const { name, input } = call;
    const observation = asText(step.observation) ?? "";
    const outcome = outcomeOf(name, observation);
    const after = outcome.status === "ok" && name !== "bash" ? windowIn(observation) : undefined;
    const path = ON_OPEN_FILE.has(name) ? (after ?? before)?.path : undefined;
    writer.call(name, path ? { path, ...input } : input, { id, cwd: this.cwd });
    if (after) {
      after.path = under(this.cwd, after.path);
      if (name === "edit" || name === "insert") outcome.changes = [changeOfEdit(input, observation, after, before)];
      // Older versions open a file that exists.
      if (name === "create" && after.total <= 1 && !after.lines[0])
        outcome.changes = [{ path: after.path, action: "create", content: "\n".repeat(after.lines.length) }];
      this.window = after;
    }
    writer.result(id, outcome);
    // Its last words come last, or the run would seem to stop in mid-work.
    if (name === "submit") writer.reply("text", said);
    this.cwd = asText(stateOf(step).working_dir) ?? this.cwd;
  }

  private writeUsage(stats: Fields): void {
    const tokens = tokensFrom({ prompt: stats.tokens_sent, output: stats.tokens_received });
    if (!tokens) return;
    const config = asFields(parseArguments(this.record.replay_config));
    const model = asText(asFields(asFields(config.agent).model).name);
    const recordedCost = asNumber(stats.instance_cost) || undefined;
    this.writer.usage({ id: `swe-agent ${this.key}`, model, ...tokens, recordedCost, sum: { hidesCache: true } });
  }
}

/** A demonstration may have only the messages. */
function stepsIn(history: Fields[]): Fields[] {
  return history.flatMap(({ role, is_demo, thought, action }, at) =>
    role === "assistant" && !is_demo ? { thought, action, observation: textIn(history[at + 1]?.content) } : [],
  );
}
