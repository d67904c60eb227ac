import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import type { Delegations, Member } from "../shared/family.js";
import type { ReaderContext } from "../shared/format.js";
import { imagesIn, textIn } from "../shared/message-parts.js";
import { checkKnown, reportOtherParts } from "../shared/unknown-values.js";
import { isoTime, type Writer } from "../shared/writer.js";
import { errorText, outcomeOf } from "./outcome.js";
import { Usage } from "./usage.js";

const OWN_ELEMENTS = new Set(["info-msg", "turn-context"]);
const COMPACTED = /^(Your context was compacted\.|The previous message contains a summary)/;
const API_ERROR = /^Ran into this error( trying to compact)?: /;
const DELEGATING = new Set(["delegate", "subagent"]);
const SILENT_PARTS = new Set<unknown>([
  "image",
  "document",
  "redactedThinking",
  "toolConfirmationRequest",
  "actionRequired",
]);

/** The messages of one session. */
export class Thread implements Member {
  private readonly usage: Usage;
  /** By the log's id. */
  private readonly open = new Map<string | undefined, { id: string; name: string }>();
  private replies = 0;
  private responseId: string | undefined;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly delegations: Delegations,
  ) {
    this.usage = new Usage(writer);
  }

  describe(session: Fields, ledger: Fields[]): void {
    this.usage.describe(session, ledger);
    if (this.writer.parentId !== undefined) return;
    const name = asText(session.name) ?? asText(session.description);
    const title = name && !/^(CLI Session|New Chat|New session( \d+)?)$/.test(name) ? name : undefined;
    // SQLite writes UTC without saying so.
    const created = isoTime(asText(session.created_at)?.replace(/^(\S+) ([\d:.]+)$/, "$1T$2Z"));
    this.writer.session({ id: asText(session.id), title, cwd: asText(session.working_dir), created });
  }

  read(message: Fields): void {
    const { writer } = this;
    const { userVisible, usage } = asFields(message.metadata);
    const parts = joinPieces(asFieldsList(message.content));
    const isReply = message.role === "assistant";
    writer.time = isoTime(message.created) ?? writer.time;
    checkKnown(this.context, "role", message.role, ["user", "assistant"]);
    if (!Array.isArray(message.content)) this.context.unknown("message/no content", "conversation");

    // Goose splits a response into a message for each call, and only the first has its usage.
    const goesOn = !usage && this.usage.isOnReplies && parts.some(({ type }) => type === "toolRequest");
    if (isReply && !(goesOn && this.responseId)) this.responseId = `${writer.parentId ?? "reply"}-${++this.replies}`;
    writer.responseId = isReply ? this.responseId : undefined;

    if (userVisible === false) this.readHidden(textIn(parts.filter(isText)));
    else if (!isReply) this.readPrompt(parts);
    for (const part of parts) this.readPart(part, isReply && userVisible !== false);
    this.usage.read(message);
  }

  end(): void {
    this.usage.end();
  }

  /** A compaction adds a summary, a note to the model, and the last prompt again. */
  private readHidden(text: string): void {
    if (COMPACTED.test(text)) this.writer.block({ kind: "compaction" });
    else this.writer.injected("goose", text);
  }

  private readPrompt(parts: Fields[]): void {
    const typed = this.writer.withoutElements(textIn(parts.filter(isText)), OWN_ELEMENTS);
    if (typed.trim()) this.responseId = undefined;
    this.writer.prompt(typed, { images: imagesIn(parts) });
  }

  private readPart(part: Fields, isShownReply: boolean): void {
    const { writer } = this;
    const { type } = part;
    if (type === "text") {
      const text = isShownReply ? (asText(part.text) ?? "") : "";
      if (API_ERROR.test(text)) writer.block({ kind: "api_error", text });
      else writer.reply("text", text);
    } else if (type === "thinking" || type === "reasoning") writer.reply("thinking", part.thinking ?? part.text);
    else if (type === "toolRequest" || type === "frontendToolRequest")
      this.readCall(asText(part.id), asFields(part.toolCall));
    else if (type === "toolResponse") this.readResult(asText(part.id), asFields(part.toolResult));
    else if (type === "error" || type === "contextLengthExceeded")
      writer.block({ kind: "api_error", text: errorText(part.message ?? part.msg) });
    else if (type === "conversationCompacted" || type === "summarizationRequested")
      writer.block({ kind: "compaction" });
    else if (type === "systemNotification") this.readNotification(part);
    else if (!SILENT_PARTS.has(type)) this.context.unknown(`content/${asText(type)}`, "conversation");
  }

  private readNotification({ notificationType: type, msg }: Fields): void {
    const text = asText(msg);
    if (text && type === "inlineMessage") this.writer.block({ kind: "notice", level: "info", text });
    if (text && type === "creditsExhausted") this.writer.block({ kind: "api_error", text });
  }

  private readCall(loggedId: string | undefined, { status, value, error }: Fields): void {
    // Goose could not make a call of what the model wrote.
    const { name: logged, arguments: input } =
      status === "error" ? { name: "invalid", arguments: { error } } : asFields(value);
    const name = asText(logged) ?? "unknown";
    const delegates = DELEGATING.has(name) || undefined;
    const id = this.writer.call(name, input, { id: loggedId, delegates });
    this.open.set(loggedId, { id, name });
    const task = asText(asFields(input).instructions);
    if (delegates) this.delegations.started(id, task ? [task] : []);
  }

  private readResult(loggedId: string | undefined, toolResult: Fields): void {
    const call = this.open.get(loggedId);
    this.open.delete(loggedId);
    if (call) this.delegations.ended(call.id);
    const { status, value } = toolResult;
    const outcome = outcomeOf(toolResult, call?.name);
    if (!checkKnown(this.context, "status", status, ["success", "error"])) outcome.exitUnknown = true;
    reportOtherParts(this.context, asFields(value).content ?? value);
    this.writer.result(loggedId, outcome);
  }
}

const isText = ({ type }: Fields) => type === "text";

/** Thinking is saved as it was streamed, a token in each part. */
function joinPieces(parts: Fields[]): Fields[] {
  const joined: Fields[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (part.type !== "thinking" || last?.type !== "thinking") joined.push(part);
    else
      joined[joined.length - 1] = {
        type: "thinking",
        thinking: (asText(last.thinking) ?? "") + (asText(part.thinking) ?? ""),
      };
  }
  return joined;
}
