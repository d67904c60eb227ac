// No id joins a subagent's transcript to the call that started it. Its first query is that call's prompt.
import type { CompanionPath, Companions } from "../../../sources/companions.js";
import { entryOf } from "../../../text/groups.js";
import { asFields, asText } from "../../../transcript/values.js";
import { textIn } from "../../shared/message-parts.js";
import { queryIn } from "./user.js";

export interface SubagentLog {
  name: string;
  file: CompanionPath;
  brief: string;
}

export class SubagentLogs {
  private readonly seen = new Set<string>();
  /** Those that no call has taken, by their briefs. */
  private readonly waiting = new Map<string, SubagentLog[]>();

  constructor(
    private readonly companions: Companions,
    private readonly folder: CompanionPath,
  ) {}

  /** Takes in the files that have appeared. */
  look(): void {
    for (const file of this.companions.list(this.folder)) {
      const name = /^(.+)\.(jsonl|txt)$/.exec(file.at(-1) ?? "")?.[1];
      const brief = name && !this.seen.has(name) ? this.briefIn(file) : undefined;
      if (!name || brief === undefined) continue;
      this.seen.add(name);
      entryOf(this.waiting, brief, () => []).push({ name, file, brief });
    }
  }

  takeFor(input: unknown): SubagentLog | undefined {
    return this.waiting.get(asText(asFields(input).prompt)?.trim() ?? "")?.shift();
  }

  takeRest(): SubagentLog[] {
    return [...this.waiting.values()].flatMap((logs) => logs.splice(0));
  }

  private briefIn(file: CompanionPath): string | undefined {
    if (file.at(-1)?.endsWith(".txt")) {
      const [first] = this.companions.readText(file)?.split(/\n\nassistant:\n/, 1) ?? [];
      return first ? queryIn(first.replace(/^user:/, "")) : undefined;
    }
    const first = this.companions.firstRecord(file);
    return first && queryIn(textIn(asFields(first.message).content));
  }
}
