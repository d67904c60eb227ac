// The steps that are neither the model's nor a tool's.
import { asText } from "../../transcript/values.js";
import { tagContent } from "../shared/tags.js";
import type { Writer } from "../shared/writer.js";
import { commandOutcome } from "./outcome.js";

const [OPEN, CLOSE] = ["<USER_REQUEST>", "</USER_REQUEST>"];
const MESSAGE = /^\[Message\] \S+ sender=(\S+) \S+ content=/;
const TASK_END = /^Task id "([^"]+)" (finished|failed|was canceled) with result:\s*/;
const MAX_TITLE_LENGTH = 80;

export const hasRequest = (content: string) => content.includes(OPEN);

/** What stands before the request is the user's too: comments on a plan, or its approval. */
export function writeInput(writer: Writer, id: string | undefined, content: string): void {
  const [start, close] = [content.indexOf(OPEN), content.lastIndexOf(CLOSE)];
  const end = close > start ? close : content.length;
  const parts = start < 0 ? [content] : [content.slice(0, start), content.slice(start + OPEN.length, end)];
  writer.prompt(parts.flatMap((part) => asText(part.trim()) ?? []).join("\n\n"), { id });
  if (start >= 0) writer.injected("metadata", content.slice(end + CLOSE.length).trim());
}

/** From a task, a subagent or a parent. The sentence before it names the tag too. */
export function messageIn(content: string): { sender?: string; body: string } {
  const tagged = content.slice(content.indexOf("\n<SYSTEM_MESSAGE>\n") + 1);
  const message = (tagContent(tagged, "SYSTEM_MESSAGE") ?? content).trim();
  const [heading = "", sender] = MESSAGE.exec(message) ?? [];
  return { sender, body: message.slice(heading.length) };
}

export function writeMessage(writer: Writer, body: string): void {
  const [opening, taskId = "", verb] = TASK_END.exec(body) ?? [];
  if (!opening) {
    writer.injected("system_message", body);
    return;
  }
  const { exitCode, output } = commandOutcome(body.slice(opening.length).replace(/\s*Log: file:\S+$/, ""));
  const ending = exitCode ? `failed with exit code ${exitCode}` : verb;
  writer.block({
    kind: "notice",
    level: exitCode || verb === "failed" ? "error" : "info",
    text: `Background ${taskId.split("/").at(-1)} ${ending}`,
    detail: asText(output),
    endedTask: exitCode === undefined ? undefined : { taskId, exitCode },
  });
}

/** The first checkpoint comes at the start of every conversation, drops nothing, and names it. */
export function writeCheckpoint(writer: Writer, content: string): void {
  const isFirst = content.startsWith("{{ CHECKPOINT 0 }}");
  const title = isFirst ? /^# USER Objective:\n(.+)/m.exec(content)?.[1] : undefined;
  if (title && title.length <= MAX_TITLE_LENGTH && writer.parentId === undefined) writer.session({ title });
  if (!isFirst) writer.block({ kind: "compaction" });
  writer.injected("checkpoint", content);
}
