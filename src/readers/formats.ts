import { blockLines } from "./blocks/lines.js";
import { claudeLog } from "./claude/log.js";
import { claudeStream } from "./claude/stream.js";
import { codexRollout } from "./codex/rollout.js";
import { codexStream } from "./codex/stream.js";
import type { LogFormat } from "./format.js";
import { geminiChat } from "./gemini/chat.js";
import { geminiStream } from "./gemini/stream.js";
import { toolreelRun } from "./toolreel/run.js";
import { eventStream } from "./traffic/event-stream.js";
import { har } from "./traffic/har.js";
import { recording } from "./traffic/recording.js";

/** The first to recognise a record reads the log. Claude Code's log comes last, as its test is the loosest. */
export const FORMATS: readonly LogFormat[] = [
  toolreelRun,
  blockLines,
  recording,
  har,
  eventStream,
  codexRollout,
  codexStream,
  geminiChat,
  geminiStream,
  claudeStream,
  claudeLog,
];
