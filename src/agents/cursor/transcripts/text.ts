// The older transcripts are plain text in which nothing is escaped. This turns them into records like the newer ones.
import { type Fields, parseJson } from "../../../transcript/values.js";

const CALL = /^\[Tool call\] (\S+)$/;
const RESULT = /^\[Tool result\]( \S+)?$/;
const FIELD = /^ {2}([\w-]+):(?: |$)/;

const FILE_TEXTS = ["contents", "old_string", "new_string"];
const LONG_TEXTS = [...FILE_TEXTS, "command", "prompt", "plan", "input", "patch"];
/** A line of a long text can look like a field, so there only these start one. */
const FIELDS_OF = new Map([
  ["Write", ["path", "contents"]],
  ["StrReplace", ["path", "old_string", "new_string", "replace_all"]],
  ["EditNotebook", ["target_notebook", "cell_idx", "is_new_cell", "cell_language", "old_string", "new_string"]],
  ["Shell", ["description", "working_directory", "block_until_ms", "is_background", "required_permissions", "timeout"]],
  ["Task", ["description", "subagent_type", "model", "readonly", "resume", "attachments", "run_in_background"]],
  ["CreatePlan", ["name", "overview", "todos"]],
]);
const PLAIN_TEXTS = new Set([...LONG_TEXTS, "path", "pattern", "glob_pattern", "query", "description", "search_term"]);

interface OpenCall {
  name: string;
  fields: Map<string, string[]>;
  field: string;
}

export class TextTranscript {
  private role: string | undefined;
  private lines: string[] = [];
  private call: OpenCall | undefined;
  /** The tag that is open, inside which no line is a marker. */
  private closingTag: string | undefined;
  private isInResult = false;
  private isAfterBlank = true;
  private endsInReturn: boolean | undefined;

  constructor(private readonly onRecord: (record: Fields) => void) {}

  read(logged: string): void {
    this.endsInReturn ??= logged ? logged.endsWith("\r") : undefined;
    const line = this.endsInReturn ? logged.replace(/\r$/, "") : logged;
    if (this.closingTag) this.addText(line);
    else if (!this.readMarker(line) && !this.isInResult) this.call ? addToCall(this.call, line) : this.addText(line);
    this.isAfterBlank = line === "";
  }

  /** A call waits for its end, as half of an edit would be a wrong one. */
  pause(): void {
    if (!this.call && !this.closingTag && this.role === "assistant") this.flush();
  }

  flush(): void {
    const content = this.call ? [toolUseOf(this.call)] : partsIn(this.lines.join("\n").trim(), this.role);
    if (content.length > 0) this.onRecord({ role: this.role ?? "user", message: { content } });
    this.call = undefined;
    this.lines = [];
  }

  private readMarker(line: string): boolean {
    const isInFile = this.call !== undefined && FILE_TEXTS.includes(this.call.field);
    const role = this.isAfterBlank && !isInFile ? /^(user|assistant|tool):$/.exec(line)?.[1] : undefined;
    const name = this.role === "user" ? undefined : CALL.exec(line)?.[1];
    const isResult = this.role !== "user" && RESULT.test(line);
    if (!role && !name && !isResult) return false;
    // The blank line between two messages belongs to neither.
    if (!name && this.isAfterBlank) this.call?.fields.get(this.call.field)?.pop();
    this.flush();
    if (role) this.role = role === "user" ? role : "assistant";
    if (name) this.call = { name, fields: new Map(), field: "input" };
    this.isInResult = isResult;
    return true;
  }

  private addText(line: string): void {
    this.lines.push(line);
    const opened = /^<(user_query|think)>/.exec(line)?.[1];
    if (opened && (opened === "think") === (this.role === "assistant")) this.closingTag ??= `</${opened}>`;
    if (!this.closingTag || !line.includes(this.closingTag)) return;
    this.closingTag = undefined;
    if (this.role === "user") this.flush();
  }
}

function addToCall(call: OpenCall, line: string): void {
  const { name, fields, field } = call;
  const [start, next = ""] = FIELD.exec(line) ?? [];
  const isInLongText = fields.size > 0 && LONG_TEXTS.includes(field);
  if (start && !fields.has(next) && (!isInLongText || FIELDS_OF.get(name)?.includes(next))) {
    fields.set(next, [line.slice(start.length)]);
    call.field = next;
  } else if (!fields.get(field)?.push(line) && line) {
    fields.set(field, [line.trimStart()]);
  }
}

function toolUseOf({ name, fields }: OpenCall): Fields {
  const entries = [...fields].map(([field, lines]) => {
    const text = lines.join("\n");
    return [field, PLAIN_TEXTS.has(field) ? text : (parseJson(text) ?? text)];
  });
  return { type: "tool_use", name, input: Object.fromEntries(entries) };
}

/** Nothing marks where a thought that starts `[Thinking]` ends and the reply begins, so both stay one reply. */
function partsIn(text: string, role: string | undefined): Fields[] {
  const end = role === "assistant" && text.startsWith("<think>") ? text.indexOf("</think>") : -1;
  if (end < 0) return text ? [{ type: "text", text }] : [];
  const thinking = text.slice("<think>".length, end).trim();
  return [
    { type: "thinking", thinking },
    { type: "text", text: text.slice(end + "</think>".length).trim() },
  ];
}
