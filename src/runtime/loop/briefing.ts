// What a model is told before the conversation, and how a resumed one learns that this has changed.
import { hash } from "node:crypto";
import { stringify } from "../../text/json.js";
import type { History } from "./history.js";
import type { Preamble, ToolSpec } from "./providers/provider.js";
import { describeChanges, SECTION_NAMES, type Sections, systemPrompt } from "./system-prompt.js";

/** The system prompt and the tools that a new conversation would get now. */
export class Briefing {
  readonly preamble: Preamble;
  /** A hash of each section, by which the log knows what the model was told without a second copy of it. */
  readonly digests: Record<string, string>;

  constructor(
    private readonly sections: Sections,
    tools: ToolSpec[],
  ) {
    this.preamble = { system: systemPrompt(sections), tools };
    this.digests = Object.fromEntries(SECTION_NAMES.map((name) => [name, hash("sha1", sections[name]).slice(0, 12)]));
  }

  /** False also for a log that does not say which tools were offered. */
  hasToolsOf({ preamble }: History): boolean {
    return preamble !== undefined && stringify(preamble.tools) === stringify(this.preamble.tools);
  }

  /** Whether the conversation starts with another system prompt, or has had to be told of changes. */
  isNewerThan({ preamble, hasUpdates }: History): boolean {
    return preamble !== undefined && (hasUpdates || preamble.system !== this.preamble.system);
  }

  /** A message that brings the conversation up to date. Nothing if it is. */
  updateFor({ digests }: History): string | undefined {
    const changed = SECTION_NAMES.filter((name) => digests[name] !== this.digests[name]);
    return changed.length > 0 ? describeChanges(changed, this.sections) : undefined;
  }
}
