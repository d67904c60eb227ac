// What Kimi Code and Kimi CLI spell alike.
import type { Image, Outcome } from "../../transcript/blocks.js";
import { isLastingId } from "../../transcript/usage.js";
import { asText, type Fields } from "../../transcript/values.js";
import type { ReaderContext } from "../shared/format.js";
import { imagesIn, partsOf } from "../shared/message-parts.js";
import { reportOtherParts } from "../shared/unknown-values.js";
import type { Writer } from "../shared/writer.js";

export const DELEGATING = new Set<unknown>(["Agent", "AgentSwarm", "Task"]);
const SHELLS = new Set<unknown>(["Bash", "Shell"]);

const DENIED =
  /^(Tool "[^"]*" was (denied by permission|not run because the user rejected)|The tool call is rejected by the user)/;
const CANCELLED = /^(The user manually interrupted|Tool "[^"]*" was not run because)|(^|\n)Interrupted by user\.?$/;
const EXIT =
  /(?:^|\n)Command failed with exit code: (-?\d+)\.(?: Output is truncated[^\n]*)?(?:\n\ntask_id: .{0,400})?$/s;
const SUMMARY = /^agent_id: .*?\n\[summary\]\n(.*?)(?:\n\nresume_hint: [^\n]*)?$/s;

export function imagesOf(content: unknown): Image[] | undefined {
  return imagesIn(partsOf(content).map((part) => ({ ...part, image_url: part.image_url ?? part.imageUrl })));
}

export function writePart(writer: Writer, part: Fields, context: ReaderContext): void {
  reportOtherParts(context, [part], "think");
  writer.reply("thinking", part.think);
  writer.reply("text", part.text);
}

/** `note` is what the agent added to the tool's own `output`. */
export function outcomeOf(tool: unknown, output: string, note: string | undefined, isError: boolean): Outcome {
  const result = [output, note].filter(Boolean).join("\n");
  const outcome: Outcome = { status: isError ? "error" : "ok", result, output: (!isError && output) || undefined };
  if (isError && DENIED.test(result)) return { status: "denied", result };
  if (isError && CANCELLED.test(result)) return { status: "cancelled", result };
  if (result.startsWith("Tool output exceeded ")) outcome.truncated = true;
  if (DELEGATING.has(tool)) outcome.output = SUMMARY.exec(output)?.[1];
  if (!SHELLS.has(tool)) return outcome;

  const exit = isError ? EXIT.exec(result) : undefined;
  if (exit) return { ...outcome, exitCode: Number(exit[1]), output: result.slice(0, exit.index) };
  if (isError) return outcome;
  const taskId = /^task_id: (\S+)\n/.exec(output)?.[1];
  if (taskId) return { ...outcome, taskId, inBackground: true, exitUnknown: true };
  return { ...outcome, exitCode: 0, output: output === "Command executed successfully." ? "" : output };
}

/** The subagents that a delegating call's result names. */
export const agentsNamedIn = (result: string) =>
  [...result.matchAll(/^agent_id: ([\w-]+)$|<subagent [^<>]*?agent_id="([\w-]+)"/gm)].flatMap(
    ([, one, ofSwarm]) => one ?? ofSwarm ?? [],
  );

/** The calls of one conversation that await their results. */
export class Calls {
  private readonly open = new Map<unknown, { id: string | undefined; name: unknown }>();

  constructor(private readonly writer: Writer) {}

  /** Returns the call's id in the transcript. */
  start(loggedId: unknown, name: unknown, input: unknown): string {
    const { writer } = this;
    let id = asText(loggedId);
    // Kimi's API counts its ids up in each session, and a long one would pass for another session's call.
    if (id && isLastingId(id) && /^[A-Za-z][\w.-]*[_:]\d{1,5}$/.test(id))
      id += `-${Date.parse(writer.time ?? "") || 0}`;
    this.open.set(loggedId, { id, name });
    return writer.call(name, input, { id, delegates: DELEGATING.has(name) || undefined });
  }

  toolOf = (loggedId: unknown) => this.open.get(loggedId)?.name;

  end(loggedId: unknown, outcome: Outcome): void {
    this.writer.result(this.open.get(loggedId)?.id ?? asText(loggedId), outcome);
    this.open.delete(loggedId);
  }

  cancelAll(): void {
    for (const loggedId of this.open.keys()) this.end(loggedId, { status: "cancelled", result: "" });
  }
}
