// Converters make a user's step of all that an agent sent in the user's name.
import type { Image } from "../../transcript/blocks.js";
import { userBlocks as claudeBlocks } from "../claude-code/user.js";
import { userBlocks as codexBlocks } from "../codex/user.js";
import { writeTask } from "../shared/evaluation-runs.js";
import type { Writer } from "../shared/writer.js";

const INJECTED = new Set(["system-reminder", "session_context"]);
const HANDOFF = "Here are the answers the other agent provided";
/** Claude Code marks this as its own, and the mark is lost. */
const SKILL = "Base directory for this skill: ";

export function writeUser(writer: Writer, author: string | undefined, text: string, images?: Image[]): void {
  if (text.startsWith(HANDOFF)) writer.injected("summary", text);
  else if (text.startsWith(SKILL)) writer.injected("skill", text);
  else if (images || (author !== "claude-code" && author !== "codex"))
    writeTask(writer, writer.withoutElements(text, INJECTED), { images });
  else {
    const blocks = author === "codex" ? codexBlocks({ content: text }) : claudeBlocks([{ type: "text", text }]);
    for (const block of blocks) {
      if (block.kind === "prompt") writer.prompt(block.text);
      else writer.block(block);
    }
  }
}
