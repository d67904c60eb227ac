// A conversation of the classic interface: rows of data.sqlite3, or what `/save` wrote.
import { asFields, asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { isoTime, Writer } from "../shared/writer.js";
import { CONVERSATION_RECORD, ENTRY_RECORD, isSaved, recordsIn } from "./database.js";
import { imagesOf, outcomeOf, writeReply } from "./outcome.js";

/** What Kiro says in the user's name. */
const OWN_PROMPT =
  /^(I deny this tool request\.|The user interrupted the tool execution\.|You took too long to respond|\[SYSTEM NOTE:)/;

export const createReader = (context: ReaderContext): Reader => new ConversationReader(context);

class ConversationReader implements Reader {
  private readonly writer: Writer;
  private summary: string | undefined;
  private hasFolder = false;

  constructor(private readonly context: ReaderContext) {
    this.writer = new Writer(context);
    this.writer.session({ agent: "kiro" });
  }

  read(record: Fields): void {
    if (record.type === ENTRY_RECORD) this.readEntry(record);
    else if (record.type === CONVERSATION_RECORD) this.readStart(record);
    else if (isSaved(record)) for (const each of recordsIn(record)) this.read(each);
    else this.context.unknown(record.type);
  }

  private readStart(record: Fields): void {
    this.writer.session({ id: asText(record.id) });
    this.nameFolder(record.cwd);
    const summary = asText(record.summary);
    if (!summary || summary === this.summary) return;
    this.summary = summary;
    this.writer.block({ kind: "compaction" });
    this.writer.injected("summary", summary);
  }

  private nameFolder(cwd: unknown): void {
    if (this.hasFolder || !asText(cwd)) return;
    this.hasFolder = true;
    this.writer.session({ cwd: asText(cwd) });
  }

  /** Each of the two sides is a union, with its kind as its one key. */
  private readEntry({ user, assistant, start, end }: Fields): void {
    const { writer } = this;
    const { content, timestamp, images, env_context: environment } = asFields(user);
    this.nameFolder(asFields(asFields(environment).env_state).current_working_directory);
    writer.time = isoTime(timestamp ?? start);
    const said = asFields(Object.values(asFields(content))[0]);
    const prompt = asText(said.prompt) ?? "";
    for (const result of asFieldsList(said.tool_use_results)) {
      const outcome = outcomeOf(result, this.context);
      if (prompt.startsWith("I deny this tool request.")) outcome.status = "denied";
      writer.result(asText(result.tool_use_id), outcome);
    }
    if (OWN_PROMPT.test(prompt)) writer.injected("kiro", prompt);
    else writer.prompt(prompt, { images: prompt ? imagesOf(asList(images)) : undefined });

    const reply = asFields(Object.values(asFields(assistant))[0]);
    writer.time = isoTime(end) ?? writer.time;
    writer.responseId = asText(reply.message_id);
    writeReply(writer, reply.content);
    for (const { id, name, args } of asFieldsList(reply.tool_uses)) writer.call(name, args, { id: asText(id) });
  }
}
