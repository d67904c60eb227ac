// What other files know of a conversation: its folder, and its subagents' or parent's logs.
import { join } from "node:path";
import type { CompanionPath, Companions } from "../../sources/companions.js";
import { asFields, asText, parseJson } from "../../transcript/values.js";
import { statsOf } from "../shared/folders.js";
import { fullestIn, LOGS } from "./folders.js";

/** From a log's folder to `brain`, and to the agent's own. */
const [TO_BRAIN, TO_HOME] = [3, 4];
const HISTORY = "history.jsonl";

/** An index asks about every conversation, so the list of prompts is read once for all. */
let history: { state: string; workspaces: Map<unknown, string | undefined> } | undefined;

export class Relatives {
  readonly brain: Companions;

  constructor(private readonly companions: Companions) {
    this.brain = companions.above(TO_BRAIN);
  }

  /** Only the command line keeps that list. */
  workspaceOf(id: string): string | undefined {
    const home = this.companions.above(TO_HOME);
    if (!home.has([HISTORY])) return undefined;
    const stats = statsOf(join(home.folder, HISTORY));
    const state = `${home.folder} ${stats?.size} ${stats?.mtimeMs}`;
    if (history?.state !== state) {
      const entries = (home.readText([HISTORY]) ?? "").split("\n").map((line) => asFields(parseJson(line)));
      history = {
        state,
        workspaces: new Map(entries.reverse().map((each) => [each.conversationId, asText(each.workspace)])),
      };
    }
    return history.workspaces.get(id);
  }

  logOf(id: string): CompanionPath | undefined {
    const name = /^[\w-]+$/.test(id) ? fullestIn(join(this.brain.folder, id, ...LOGS)) : undefined;
    return name ? [id, ...LOGS, name] : undefined;
  }

  hasStarted(parentId: string, childId: string): boolean {
    const log = this.logOf(parentId);
    const lines = (log && this.brain.readText(log))?.split("\n") ?? [];
    return lines.some(
      (line) => line.includes(childId) && childrenIn(asText(asFields(parseJson(line)).content) ?? "").includes(childId),
    );
  }
}

/** The conversations that the result of `invoke_subagent` names. */
export function childrenIn(text: string): string[] {
  const ids = text.slice(0, 200).includes("Created the following subagent")
    ? text.matchAll(/"conversationId":\s*"([\w-]+)"/g)
    : [];
  return Array.from(ids, ([, id = ""]) => id);
}
