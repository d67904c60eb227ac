import { stringify } from "../../text/json.js";
import type { Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asText, type Fields, isFields } from "../../transcript/values.js";
import { partsOf, textsOf } from "../gemini/parts.js";
import type { ReaderContext } from "../shared/format.js";
import type { Writer } from "../shared/writer.js";
import { outcomeInTelemetry, outcomeOf } from "./outcome.js";
import type { Usage } from "./usage.js";
import { textOfMessage, writeNotification, writePrompt } from "./user.js";

export const DELEGATING = new Set<unknown>(["agent", "task"]);
const TYPED = new Set<unknown>([undefined, "mid_turn_user_message", "realtime_message"]);
const BOOKKEEPING =
  /^(at_command|background_task_completed|branch_checkpoint|omni_recall|parent_session|turn_result|user_text_elements|(agent|goal|session|managed_session)_\w+|\w+_snapshot)$/;

/** What a thread tells of the subagents that it starts. */
interface SubagentListener {
  started(loggedId: string | undefined, input: Fields, writer: Writer): void;
  returned(loggedId: string | undefined, display: Fields): void;
  notified(taskId: string | undefined): void;
}

/** The conversation in a chat, or in a subagent's log. */
export class Thread {
  /** By the `parentUuid` of each, which is where a rewind to it goes on from. */
  private readonly prompts = new Map<unknown, string | undefined>();
  private awaitsExpansion = false;
  private unanswered: Fields[] = [];
  /** Telemetry of calls that did not succeed. One that the user cancels may get no other record. */
  private readonly failures: Fields[] = [];

  /** `usageOf` gives what the request for a reply used. */
  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly subagents: SubagentListener,
    private readonly usageOf: (reply: Fields) => Usage | undefined,
  ) {}

  read(record: Fields): void {
    if (record.type === "assistant" || record.type === "user") this.settleFailures();
    this.writer.time = asText(record.timestamp);
    if (record.type === "user") this.readUser(record);
    else if (record.type === "assistant") this.readReply(record);
    else if (record.type === "tool_result") this.readResults(record);
    else if (record.type === "system") this.readSystem(record, asFields(record.systemPayload));
    else this.context.unknown(record.type);
  }

  failed(event: Fields, time: string | undefined): void {
    this.failures.push({ ...event, time });
  }

  /** Only once the conversation has moved on, as a result can follow its telemetry. Early versions name no call there. */
  settleFailures(): void {
    for (const event of this.failures.splice(0)) {
      const call = this.unanswered.find(({ id, name, args }) =>
        event.call_id
          ? id === event.call_id
          : name === event.function_name && stringify(args) === stringify(event.function_args),
      );
      if (call) this.answer(asText(call.id), { ...outcomeInTelemetry(event), endTime: asText(event.time) });
    }
  }

  private answer(id: string | undefined, outcome: Outcome, display?: unknown): void {
    this.unanswered = this.unanswered.filter((call) => call.id !== id);
    this.subagents.returned(id, asFields(display));
    this.writer.result(id, outcome);
  }

  private readUser(record: Fields): void {
    const { writer, awaitsExpansion } = this;
    this.awaitsExpansion = false;
    if (record.subtype === "notification") this.subagents.notified(writeNotification(writer, record));
    else if (!TYPED.has(record.subtype)) writer.injected(asText(record.subtype) ?? "system", textOfMessage(record));
    else if (awaitsExpansion) writer.injected("command", textOfMessage(record));
    else {
      writePrompt(writer, record);
      this.prompts.set(record.parentUuid, asText(record.uuid));
    }
  }

  private readReply(record: Fields): void {
    const { writer } = this;
    this.awaitsExpansion = false;
    // A subagent's calls follow their reply in records of their own.
    const isRest = record.isSidechain === true && !("agentRound" in record || "usageMetadata" in record);
    if (!isRest || !writer.responseId) writer.responseId = asText(record.uuid);
    const parts = partsOf(asFields(record.message).parts);
    const thoughts = parts.flatMap((part) => (part.thought ? (asText(part.text) ?? []) : []));
    writer.reply("thinking", thoughts.join(""));
    writer.reply("text", textsOf(parts).join(""));
    for (const { name, args, id } of parts.map((part) => part.functionCall).filter(isFields)) {
      const delegates = DELEGATING.has(name) || undefined;
      const callId = writer.call(name, args, { id: asText(id), cwd: asText(record.cwd), delegates });
      this.unanswered.push({ id, name, args });
      if (delegates) this.subagents.started(asText(id), asFields(args), writer.below(callId));
    }
    const usage = isRest ? undefined : this.usageOf(record);
    if (usage) writer.usage(usage);
  }

  private readResults(record: Fields): void {
    const details = asFields(record.toolCallResult);
    const parts = partsOf(asFields(record.message).parts).filter((part) => isFields(part.functionResponse));
    for (const part of parts) {
      const id = asText(asFields(part.functionResponse).id) ?? asText(details.callId);
      const own = parts.length === 1 || id === details.callId ? details : {};
      this.answer(id, outcomeOf(part, own), own.resultDisplay);
    }
  }

  private readSystem({ subtype, parentUuid }: Fields, payload: Fields): void {
    const { writer } = this;
    if (subtype === "slash_command") this.readCommand(payload);
    else if (subtype === "chat_compression") writeCompaction(writer, payload);
    else if (subtype === "rewind") writer.block({ kind: "rewind", targetId: this.prompts.get(parentUuid) });
    else if (!BOOKKEEPING.test(asText(subtype) ?? "")) this.context.unknown(`system/${asText(subtype)}`);
  }

  private readCommand({ phase, rawCommand, sentToModel, outputHistoryItems }: Fields): void {
    if (phase === "invocation") {
      this.writer.block({ kind: "command", text: asText(rawCommand) ?? "" });
      this.awaitsExpansion = sentToModel === true;
    }
    for (const item of asFieldsList(outputHistoryItems)) {
      const text = item.type === "user" ? undefined : asText(item.text);
      if (text) this.writer.block({ kind: "command_output", text, failed: item.type === "error" || undefined });
    }
  }
}

function writeCompaction(writer: Writer, { info, compressedHistory }: Fields): void {
  const { originalTokenCount: before, triggerReason } = asFields(info);
  const tokensBefore = typeof before === "number" ? before : undefined;
  writer.block({ kind: "compaction", trigger: asText(triggerReason), tokensBefore });
  writer.injected("summary", textsOf(asFieldsList(compressedHistory)[0]?.parts).join("\n"));
}
