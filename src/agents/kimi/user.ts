import { asFields, asText, type Fields } from "../../transcript/values.js";
import { textIn } from "../shared/message-parts.js";
import { tagContent } from "../shared/tags.js";
import type { Writer } from "../shared/writer.js";
import { imagesOf } from "./content.js";

export const ELEMENTS = new Set(["system-reminder", "system", "git-context"]);

export const ORIGINS =
  `user system_trigger shell_command skill_activation plugin_command injection compaction_summary task
  background_task cron_job cron_missed hook_result hook_additional_context retry`.split(/\s+/);

const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
const unescaped = (text = "") => text.replace(/&(lt|gt|quot|amp);/g, (entity) => ENTITIES[entity] ?? entity).trim();

/** A message in the user's name, whose `origin` says who wrote it. Returns whether an undo counts it as a turn. */
export function writeUserMessage(writer: Writer, message: Fields, id: string): boolean {
  const origin = asFields(message.origin);
  const [kind, text] = [asText(origin.kind) ?? "user", textIn(message.content)];
  if (kind === "user" || (kind === "system_trigger" && origin.name === "subagent")) {
    writer.prompt(writer.withoutElements(text, ELEMENTS), { id, images: imagesOf(message.content) });
    return true;
  }
  if (kind === "shell_command") {
    writeShellEscape(writer, text, origin);
    return false;
  }
  const isTyped = origin.trigger === "user-slash";
  const skill = asText(origin.skillName);
  if (isTyped) {
    const name = skill ? `skill:${skill}` : asText(origin.commandName);
    writer.block({
      kind: "command",
      id,
      text: `/${name} ${asText(origin.skillArgs ?? origin.commandArgs) ?? ""}`.trim(),
    });
  }
  const source = asText(origin.variant) ?? kind;
  if (text.trim()) writer.block({ kind: "context", source, text, skill: isTyped ? skill : undefined });
  return isTyped;
}

function writeShellEscape(writer: Writer, text: string, { phase, isError }: Fields): void {
  const inTag = (name: string) => unescaped(tagContent(text, name));
  const output = [inTag("bash-stdout"), inTag("bash-stderr")].filter(Boolean).join("\n");
  if (phase === "input") writer.block({ kind: "command", text: `!${inTag("bash-input")}` });
  else if (output || isError)
    writer.block({ kind: "command_output", text: output, failed: isError === true || undefined });
}
