// Separates a message to OpenClaw from what its gateway puts around it.
import type { BlockDraft } from "../../transcript/events.js";

export interface SplitPrompt {
  typed: string;
  contexts: Omit<Extract<BlockDraft, { kind: "context" }>, "kind">[];
}

type Patterns = [source: string, pattern: RegExp][];

/** Each at the start of what is left. */
const PREFIXES: Patterns = [
  ["system", /^(System( \(untrusted\))?: [^\n]*\n)+\n/],
  ["metadata", /^[^\n]{1,100}(\(untrusted[^\n)]*\):|⟦openclaw:ctx⟧)\n(```json\n.*?\n```|.*?(?=\n\n))\n*/s],
  ["runtime", /^<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\n*/s],
  ["channel", /^\[[A-Z][^\]\n]{0,200} \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\] /],
  ["cron", /^\[cron:[^\]\n]{1,200}\] /],
  ["subagent", /^\[Subagent Context\] .{0,2000}?\[Subagent Task\]:?\s*/s],
];
const MAX_PREFIXES = 20;
const DATE_PREFIX = /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\] /;
const MESSAGE_ID = /\n\[message_id: [^\]\n]{1,200}\]$/;
/** What follows the text, by the prefix that it goes with. */
const ENDINGS: Partial<Record<string, string>> = {
  cron: "\nCurrent time: ",
  subagent: "\n\nBegin. Execute the assigned task",
};

const OWN_PROMPTS: Patterns = [
  ["heartbeat", /^(Read HEARTBEAT\.md if it exists|\[OpenClaw heartbeat poll\])/],
  ["new session", /^A new session was started via \/new or \/reset/],
  ["memory flush", /^Pre-compaction memory flush/],
  ["cron", /^A scheduled (reminder has been|cron event was) triggered/],
  ["system", /^(\[System\] |An async command (you ran earlier has completed|completion event was triggered))/],
];

export function withoutEnvelope(text: string): SplitPrompt {
  const contexts: SplitPrompt["contexts"] = [];
  let rest = text.replace(DATE_PREFIX, "").replace(MESSAGE_ID, "");
  while (contexts.length < MAX_PREFIXES) {
    const [source, pattern] = PREFIXES.find(([, pattern]) => pattern.test(rest)) ?? [];
    const prefix = pattern?.exec(rest)?.[0];
    if (!source || !prefix) break;
    rest = rest.slice(prefix.length).replace(DATE_PREFIX, "");
    const ending = ENDINGS[source];
    const end = ending && rest.includes(ending) ? rest.lastIndexOf(ending) : rest.length;
    contexts.push({ source, text: prefix.trim() + rest.slice(end) });
    rest = rest.slice(0, end);
  }
  const [source] = OWN_PROMPTS.find(([, pattern]) => pattern.test(rest)) ?? [];
  return source ? { typed: "", contexts: [...contexts, { source, text: rest }] } : { typed: rest, contexts };
}
