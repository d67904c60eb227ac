// Separates the user's words from what Hermes sends in the user's name.
import type { Image } from "../../transcript/blocks.js";
import type { Writer } from "../shared/writer.js";

const SKILL = /^\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"\n]+)" skill/;
const INSTRUCTION = "The user has provided the following instruction alongside the skill invocation: ";
const RUNTIME_NOTE = "\n\n[Runtime note:";
const NEW_MESSAGE = "\n\n[New message]\n";
const OWN_PROMPTS = [
  /^\[(System|SYSTEM|IMPORTANT: (Background process|Watch|MCP servers))[: ]/,
  /^\[(ASYNC DELEGATION|Continuing toward your standing goal\]|Your active task list)/,
  /^You('ve reached the maximum number of tool-calling| just executed tool calls but returned an empty response)/,
  /^You are running as Hermes' background skill/,
  /^Review the conversation above and (update (two things|the skill library)|consider saving)/,
];
/** Before the user's words. That of a cron job has brackets inside it. */
const NOTE =
  /^\[(Note: model was just switched|System note:|(IMPORTANT|SYSTEM): You are running as a scheduled cron job).*?\]\n\n/s;

export function writePrompt(writer: Writer, text: string, id: string, images: Image[] | undefined): void {
  const skill = SKILL.exec(text)?.[1];
  if (skill) {
    const at = text.lastIndexOf(INSTRUCTION);
    const [typed = ""] = at < 0 ? [] : text.slice(at + INSTRUCTION.length).split(RUNTIME_NOTE);
    writer.prompt(`/${skill} ${typed}`.trim(), { id, images });
    writer.block({ kind: "context", source: "skill", skill, text: at < 0 ? text : text.slice(0, at).trimEnd() });
    return;
  }
  const marker = text.indexOf(NEW_MESSAGE);
  const start = marker >= 0 ? marker + NEW_MESSAGE.length : (NOTE.exec(text)?.[0].length ?? 0);
  const typed = text.slice(start);
  if (OWN_PROMPTS.some((pattern) => pattern.test(typed))) writer.injected("hermes", text);
  else {
    writer.prompt(typed, { id, images });
    writer.injected("hermes", text.slice(0, start).trim());
  }
}
