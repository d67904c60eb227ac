import { entryOf } from "../../text/groups.js";
import { isLastingId } from "../../transcript/usage.js";
import { asFields, asFieldsList, asText, type Fields, parseJson } from "../../transcript/values.js";
import { digest } from "../shared/evaluation-runs.js";
import type { Delegations, Member } from "../shared/family.js";
import type { ReaderContext } from "../shared/format.js";
import { imagesIn, parseArguments, textIn } from "../shared/message-parts.js";
import { reportOtherParts } from "../shared/unknown-values.js";
import { isoTime, type Writer } from "../shared/writer.js";
import { outcomeOf } from "./outcome.js";
import { writePrompt } from "./prompt.js";
import { goalsIn } from "./tools.js";
import { writeTotals } from "./usage.js";

const SUMMARY = /^\[CONTEXT (COMPACTION|SUMMARY)/;
const SUMMARY_END = /\n--- END OF CONTEXT SUMMARY[^\n]*/;
/** Marks a list of parts in a column of text. */
const JSON_MARK = "\0json:";

export function contentOf({ content }: Fields): unknown {
  return typeof content === "string" && content.startsWith(JSON_MARK)
    ? parseJson(content.slice(JSON_MARK.length))
    : content;
}

/** The rows of one session. */
export class Thread implements Member {
  private session: Fields = {};
  private usage: Fields[] = [];
  /** By the log's id. */
  private readonly open = new Map<string | undefined, { id: string; name: string | undefined; input: Fields }[]>();
  /** A compaction writes the messages that it keeps again. */
  private readonly seen = new Set<string>();
  private readonly answered = new Set<string | undefined>();
  /** The first prompt that is no longer active, and was not summarised. */
  private undone: string | undefined;
  private count = 0;

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
    private readonly delegations: Delegations,
  ) {}

  describe(session: Fields, usage: Fields[]): void {
    [this.session, this.usage] = [session, usage];
    if (this.writer.parentId !== undefined) return;
    const { id, title, cwd, git_branch: branch, started_at: start } = session;
    this.writer.session({
      id: asText(id),
      title: asText(title),
      cwd: asText(cwd),
      branch: asText(branch),
      created: isoTime(start),
    });
  }

  read(row: Fields): void {
    const { writer } = this;
    const { role } = row;
    const content = contentOf(row);
    const [text, calls] = [textIn(content), asFieldsList(parseArguments(row.tool_calls))];
    const isSummary = role !== "tool" && SUMMARY.test(text);
    const isCopy = this.isCopy(row, text, calls);
    // The originals of what a compaction keeps are marked as those that the user undid.
    if (isCopy || isSummary) this.undone = undefined;
    if (isCopy) return;
    reportOtherParts(this.context, content);
    if (row.active !== 0 || row.compacted) this.showRewind();
    writer.time = isoTime(row.timestamp) ?? writer.time;
    const id = `${writer.parentId ?? "message"}-${++this.count}`;
    writer.responseId = role === "assistant" ? id : undefined;

    const said = isSummary ? this.readSummary(text) : text;
    if (role === "assistant") this.readReply(row, said, calls);
    else if (role === "tool") this.readResult(row, said, content);
    else if (role === "user" && !row.display_kind) {
      writePrompt(writer, said, id, imagesIn(content));
      if (row.active === 0 && !row.compacted && !isSummary) this.undone ??= id;
    } else if (role === "user" || role === "system") writer.injected(asText(row.display_kind) ?? "hermes", said);
    else if (role !== "session_meta") this.context.unknown(`message/${asText(role)}`);
  }

  end(): void {
    this.showRewind();
    writeTotals(this.writer, this.session, this.usage);
  }

  private isCopy({ role, timestamp, tool_call_id: callId }: Fields, text: string, calls: Fields[]): boolean {
    if (role === "tool") return !this.open.has(asText(callId)) && this.answered.has(asText(callId));
    // Early versions give a copy a new time. Ids that a local server only counts up come round again.
    const lastingIds = calls.flatMap(({ id }) => (isLastingId(asText(id) ?? "") ? [id] : []));
    if (lastingIds.length === 0 && !timestamp) return false;
    const key = lastingIds.length > 0 ? digest(lastingIds) : digest(role, timestamp, text, calls);
    return this.seen.size === this.seen.add(key).size;
  }

  private showRewind(): void {
    if (this.undone && !this.writer.parentId) this.writer.block({ kind: "rewind", targetId: this.undone });
    this.undone = undefined;
  }

  /** Returns the message that the summary was put in front of, if any. */
  private readSummary(text: string): string {
    const mark = SUMMARY_END.exec(text);
    const end = mark ? mark.index + mark[0].length : text.length;
    this.writer.block({ kind: "compaction" });
    this.writer.injected("summary", text.slice(0, end));
    return text.slice(end).trim();
  }

  private readReply(row: Fields, text: string, calls: Fields[]): void {
    this.writer.reply("thinking", asText(row.reasoning) ?? row.reasoning_content);
    this.writer.reply("text", text);
    for (const call of calls) {
      const { name, arguments: logged } = asFields(call.function ?? call);
      const [loggedId, input] = [asText(call.id), parseArguments(logged)];
      const delegates = name === "delegate_task" || undefined;
      const id = this.writer.call(name, input, { id: loggedId, delegates });
      entryOf(this.open, loggedId, () => []).push({ id, name: asText(name), input: asFields(input) });
      if (delegates) this.delegations.started(id, goalsIn(asFields(input)));
    }
  }

  private readResult(row: Fields, text: string, content: unknown): void {
    // Early versions of the command line saved calls without their ids.
    const loggedId =
      this.open.has(asText(row.tool_call_id)) || !this.open.has(undefined) ? asText(row.tool_call_id) : undefined;
    const waiting = this.open.get(loggedId);
    const call = waiting?.shift();
    if (waiting?.length === 0) this.open.delete(loggedId);
    this.answered.add(loggedId);
    if (call) this.delegations.ended(call.id);
    const outcome = outcomeOf(text, call?.name ?? asText(row.tool_name), call?.input ?? {});
    this.writer.result(loggedId, { ...outcome, images: imagesIn(content) });
  }
}
